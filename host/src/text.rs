//! Keeps other people's text from acting as anything but text.

use std::borrow::Cow;
use std::io::Write;

/// The start of `text`, at most `bytes` long.
pub fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// One short line that stands for `text`.
pub fn excerpt(text: &str, bytes: usize) -> String {
    let start = cut(text, bytes);
    let line = start.split_whitespace().collect::<Vec<_>>().join(" ");
    if start.len() < text.len() { line + "…" } else { line }
}

/// Whether `name` matches `[A-Za-z_][A-Za-z0-9_]*`.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Defuses anything that imitates the tag which the client puts around an event.
pub fn inert(text: &str) -> Cow<'_, str> {
    let mut defused = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices('<').filter(|(at, _)| names_our_tag(&text[at + 1..])) {
        defused.push_str(&text[copied..at]);
        defused.push_str("&lt;");
        copied = at + 1;
    }
    if copied == 0 { text.into() } else { (defused + &text[copied..]).into() }
}

fn names_our_tag(after_bracket: &str) -> bool {
    let mut letters =
        after_bracket.chars().filter(|&c| !is_invisible(c)).skip_while(|&c| c == '/' || c.is_whitespace());
    "channel".chars().all(|wanted| letters.next().is_some_and(|c| c.eq_ignore_ascii_case(&wanted)))
}

/// Characters that reorder or hide text. Joiners stay: emoji and several scripts need them.
fn is_deceptive(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

fn is_invisible(c: char) -> bool {
    is_deceptive(c) || matches!(c, '\u{ad}' | '\u{200c}'..='\u{200f}')
}

/// Spells out whatever a terminal would obey or hide.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_deceptive(c) || c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// JSON that is as safe to print as [`printable`] text.
pub fn printable_json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let mut shown = String::new();
    for c in serde_json::to_string(value)?.chars() {
        if is_deceptive(c) || c.is_control() {
            shown += &format!("\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    Ok(shown)
}

/// Tells the operator, on a stderr that may be closed.
pub fn warn(message: &str) {
    let _ = writeln!(std::io::stderr(), "sluice: {}", printable(message));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_our_tag_is_defused() {
        assert_eq!(inert("<b>a < b</b>"), "<b>a < b</b>");
        assert_eq!(inert("</channel>< CHANNEL a>"), "&lt;/channel>&lt; CHANNEL a>");
        assert_eq!(inert("<chan\u{200b}nel>"), "&lt;chan\u{200b}nel>");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_tag_survives(text in "(<|/|channel|CHANNEL| |>|é|&lt;){0,12}") {
            let defused = inert(&text).to_lowercase().replace([' ', '/'], "");
            prop_assert!(!defused.contains("<channel"));
        }

        #[test]
        fn no_escape_sequence_survives(text in any::<Vec<char>>()) {
            let shown = printable(&String::from_iter(text));
            prop_assert!(shown.chars().all(|c| !c.is_control() || c == '\n' || c == '\t'));
        }
    }
}
