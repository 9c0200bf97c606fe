//! JSON's escapes. Patterns take any number of backslashes, since JSON is often nested in JSON.

use std::ops::Range;

/// A pattern for `/`.
pub const SLASH: &str = r"(?:\\*/)";
/// A pattern for one character of base64. Some encoders escape `/`, `+` or `=`.
pub const BASE64: &str = r"(?:[A-Za-z0-9+=]|\\*/|\\+u00(?i:2b|2f|3d))";

const LONGEST_ESCAPE: usize = r"\u0000".len();

/// Grows a range to hold all of any escape that it cuts, as half of one would spoil the JSON.
pub fn widen(text: &str, range: Range<usize>) -> Range<usize> {
    let text = text.as_bytes();
    let start = escape_across(text, range.start).map_or(range.start, |escape| escape.start);
    let end = escape_across(text, range.end).map_or(range.end, |escape| escape.end);
    start..end
}

fn escape_across(text: &[u8], cut: usize) -> Option<Range<usize>> {
    let start = (cut.saturating_sub(LONGEST_ESCAPE - 1)..cut).rfind(|&at| text[at] == b'\\')?;
    let end = match &text[start + 1..] {
        [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => start + 2,
        [b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => start + LONGEST_ESCAPE,
        _ => return None,
    };
    let backslashes_before = text[..start].iter().rev().take_while(|&&byte| byte == b'\\');
    (cut < end && backslashes_before.count() % 2 == 0).then_some(start..end)
}
