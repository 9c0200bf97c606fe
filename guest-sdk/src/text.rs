//! Fitting other people's text into a short message.

/// At most `chars` characters of `text`, trimmed, with `…` if there was more.
pub fn clip(text: &str, chars: usize) -> String {
    let text = text.trim();
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.into(),
    }
}

/// The same on one line, so that it cannot pass for a line of the adapter's own.
pub fn one_line(text: &str, chars: usize) -> String {
    let clipped = clip(text, chars);
    let words = clipped.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}
