//! A Sluice filter that shortens long messages and drops empty ones.

use serde::Deserialize;
use sluice_guest::{Decision, Message, Result};

const DEFAULT_MAX_CHARS: usize = 2000;

/// This guest's `config` table in sluice.toml.
#[derive(Deserialize)]
struct Settings {
    max_chars: Option<usize>,
}

fn shorten(mut message: Message) -> Result<Decision> {
    let settings: Settings = sluice_guest::config()?;
    let max_chars = settings.max_chars.unwrap_or(DEFAULT_MAX_CHARS);
    if max_chars == 0 {
        return Err("max_chars must be a whole number above 0".into());
    }
    if message.content.is_empty() {
        return Ok(Decision::Drop("empty".into()));
    }
    let Some((end, _)) = message.content.char_indices().nth(max_chars) else {
        return Ok(Decision::Pass);
    };
    message.content.replace_range(end.., "…");
    message.set_meta("shortened", "true");
    Ok(Decision::Replace(message))
}

// Each other role has a macro too, such as `reply_filter!`, `replier!` and `tools!`.
sluice_guest::filter!(shorten);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_is_shortened() -> Result<()> {
        sluice_guest::set_config(r#"{ "max_chars": 4 }"#);

        let Decision::Replace(message) = shorten(Message::new("café closed"))? else {
            panic!("expected a replacement");
        };

        assert_eq!(message.content, "café…");
        Ok(())
    }
}
