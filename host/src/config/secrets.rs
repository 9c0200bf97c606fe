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
        text += &line_for(name, secret)?;
        home::replace_file(&home.secrets(), text.as_bytes())
    }
}

/// Quoted only if it would otherwise load as something else.
fn line_for(name: &str, Secret(value): &Secret) -> Result<String> {
    let mut forms = ["", "'", "\""].into_iter().map(|quote| format!("{quote}{value}{quote}"));
    let form = forms.find(|form| unquote(form) == value);
    Ok(format!("{name}={}\n", form.context("secrets.env cannot hold a value with # after both kinds of quote")?))
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    Secrets::check_name(name.trim()).ok()?;
    Some((name.trim(), unquote(value)))
}

/// Takes off a trailing comment, and a pair of quotes.
fn unquote(value: &str) -> &str {
    let is_end = |rest: &str| rest.trim_start().chars().next().is_none_or(|next| next == '#');
    let quoted = ['"', '\''].into_iter().find_map(|quote| {
        let rest = value.trim_start().strip_prefix(quote)?;
        rest.match_indices(quote).find_map(|(at, _)| is_end(&rest[at + 1..]).then_some(&rest[..at]))
    });
    let mut before_hashes = value.match_indices('#').map(|(at, _)| &value[..at]);
    quoted.unwrap_or_else(|| before_hashes.find(|before| before.ends_with([' ', '\t'])).unwrap_or(value).trim())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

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

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_secret_loads_as_it_was_stored(typed in "(['\"# =a\\\\\u{a0}]|\\PC){1,8}") {
            let Ok(secret) = Secret::typed(&typed) else { return Ok(()) };
            match line_for("A", &secret) {
                Ok(line) => prop_assert_eq!(Secrets::parse(&line).get("A").unwrap().0, secret.0),
                Err(_) => prop_assert!(typed.contains('"') && typed.contains('\'') && typed.contains('#')),
            }
        }

        #[test]
        fn a_comment_is_no_part_of_a_secret(value in "[a-z]{0,2}|'[a-z]{0,2}'", comment in "[ \t]{1,2}#[a-z '#]{0,6}") {
            let load = |line: String| Secrets::parse(&line).values.remove("A").map(|secret| secret.0);
            prop_assert_eq!(load(format!("A={value}{comment}")), load(format!("A={value}")));
        }

        #[test]
        fn no_text_spoils_the_next_line(text in "(export |B|[='\"# \r\n]|.){0,20}") {
            let secret = Secrets::parse(&format!("{text}\nA=b")).get("A").unwrap();
            prop_assert_eq!(secret.expose(), "b");
        }
    }
}
