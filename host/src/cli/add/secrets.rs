//! The secrets that a new guest and its source need.

use anyhow::Result;

use crate::cli::secret;
use crate::cli::terminal::say;
use crate::config::{FoundIn, Secret, Secrets, SourceConfig};
use crate::home::Home;

/// Asks for one secret. With `may_replace`, also if it is stored already, since it may have been mistyped.
pub fn ask(home: &Home, name: &str, source: Option<&SourceConfig>, may_replace: bool) -> Result<()> {
    let found = Secrets::load(home).find(name).ok().map(|(_, place)| place);
    let is_ours_to_make = source.is_some_and(|source| source.tokens.values().any(|token| token == name));
    let if_empty = match found {
        Some(FoundIn::File) if !may_replace => return Ok(()),
        Some(_) => "keep it",
        None if is_ours_to_make => "have one made",
        None => "set it later",
    };
    match (secret::ask(name, if_empty)?, found) {
        (Some(value), _) => Secrets::store(home, name, &value)?,
        (None, Some(FoundIn::File)) => {}
        (None, Some(FoundIn::Environment)) => say!("{name} is read from the environment."),
        (None, None) if is_ours_to_make => {
            Secrets::store(home, name, &Secret::generate()?)?;
            say!("Made a token for the sender: it is {name} in {}.", home.secrets().display());
        }
        (None, None) => say!("It cannot work until you run `sluice secret set {name}`."),
    }
    Ok(())
}
