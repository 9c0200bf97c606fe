//! secrets.env: `NAME=value` lines, taken literally.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, ensure};
use subtle::ConstantTimeEq;

use crate::home::{self, Home};
use crate::text;

/// Longer than any sensible name, and shorter than most tokens pasted in place of one.
const LONGEST_NAME: usize = 64;

/// A value that never prints.
#[derive(Clone, PartialEq)]
pub struct Secret(String);

impl Secret {
    pub fn generate() -> Result<Self> {
        let mut random = [0; 24];
        getrandom::fill(&mut random)?;
        Ok(Self(format!("sluice_{}", hex::encode(random))))
    }

    pub fn typed(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim();
        ensure!(!text.is_empty() && !text.contains(char::is_control), "a secret must be one line of text");
        Ok(Self(text.into()))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, given: &[u8]) -> bool {
        self.0.as_bytes().ct_eq(given).into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("[secret]")
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum FoundIn {
    File,
    Environment,
}

#[derive(Default)]
pub struct Secrets {
    values: BTreeMap<String, Secret>,
    /// What could not be read. The rest still works.
    pub problems: Vec<String>,
}

impl Secrets {
    pub fn load(home: &Home) -> Self {
        match home::read_text(&home.secrets()) {
            Ok(text) => Self::parse(&text.unwrap_or_default()),
            Err(error) => Self { problems: vec![format!("{error:#}")], ..Self::default() },
        }
    }

    fn parse(text: &str) -> Self {
        let mut secrets = Self::default();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if let Some((name, value)) = assignment(line) {
                secrets.values.insert(name.into(), Secret(value.into()));
            } else if !line.is_empty() && !line.starts_with('#') {
                secrets.problems.push(format!("secrets.env: line {number} is not NAME=value"));
            }
        }
        secrets
    }

    /// The file wins, so that a stale value in some shell does not.
    pub fn find(&self, name: &str) -> Result<(Secret, FoundIn)> {
        let from_file = self.values.get(name).map(|secret| (secret.clone(), FoundIn::File));
        from_file
            .or_else(|| Some((Secret(std::env::var(name).ok()?.trim().into()), FoundIn::Environment)))
            .filter(|(secret, _)| !secret.0.is_empty())
            .with_context(|| {
                format!("the secret {name} is not set: run `sluice secret set {name}`, or add it to secrets.env")
            })
    }

    pub fn get(&self, name: &str) -> Result<Secret> {
        Ok(self.find(name)?.0)
    }

    pub fn in_file(&self, name: &str) -> bool {
        matches!(self.find(name), Ok((_, FoundIn::File)))
    }

    /// Does not repeat the name, which may be the secret itself.
    pub fn check_name(name: &str) -> Result<()> {
        ensure!(
            name.len() <= LONGEST_NAME && !name.starts_with("sluice_") && text::is_identifier(name),
            "expected the name of a secret, such as DEV_TOKEN; its value belongs in secrets.env"
        );
        Ok(())
    }

    /// Writes one secret, leaving the other lines as they are.
    pub fn store(home: &Home, name: &str, secret: &Secret) -> Result<()> {
        Self::check_name(name)?;
        let old = home::read_text(&home.secrets())?.unwrap_or_default();
        let others = old.lines().filter(|line| assignment(line.trim()).is_none_or(|(other, _)| other != name));
        let mut text: String = others.flat_map(|line| [line, "\n"]).collect();
        let value = secret.expose();
        let quote = if unquote(value) == value { "" } else { "'" };
        text += &format!("{name}={quote}{value}{quote}\n");
        home::replace_file(&home.secrets(), text.as_bytes())
    }
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    Secrets::check_name(name.trim()).ok()?;
    Some((name.trim(), unquote(value.trim())))
}

/// Takes off a pair of quotes, or else a trailing comment.
fn unquote(value: &str) -> &str {
    let quoted = ['"', '\''].into_iter().find_map(|quote| {
        let (inside, after) = value.strip_prefix(quote)?.rsplit_once(quote)?;
        (after.is_empty() || after.trim_start().starts_with('#')).then_some(inside)
    });
    quoted.unwrap_or_else(|| value.split_once(" #").map_or(value, |(before, _)| before.trim_end()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_load_as_people_write_them() {
        for line in ["A=b$c#d", " A = b$c#d \r", "export A=\"b$c#d\"", "A='b$c#d' # mine", "A=b$c#d # mine"] {
            assert_eq!(Secrets::parse(line).get("A").unwrap().expose(), "b$c#d", "{line}");
        }
    }

    #[test]
    fn a_bad_line_is_named_but_not_shown() {
        let secrets = Secrets::parse("# note\nhunter2\nA=b\n");
        assert_eq!(secrets.problems, ["secrets.env: line 2 is not NAME=value"]);
        assert!(secrets.in_file("A"));
    }
}
