//! Cuts a document into messages that fit, at the best places.

use unicode_segmentation::UnicodeSegmentation;

use super::Part;
use super::dialect::{Dialect, write};
use super::document::Document;

/// In bytes. The search for a cut doubles this, so that its work grows with the part and not with the whole text.
const FIRST_TRY: usize = 512;

pub fn split(document: &Document, dialect: &dyn Dialect) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut rest = document.text.trim_start_matches('\n');
    while !rest.is_empty() {
        let start = document.text.len() - rest.len();
        let shown = |length: usize| rest[..length].trim_end_matches('\n');
        let part = |length: usize| write(&document.slice(start..start + shown(length).len()), dialect);
        let length = cut(rest, |length| dialect.fits(&part(length)));
        if !shown(length).trim().is_empty() {
            parts.push(part(length));
        }
        rest = rest[length..].trim_start_matches('\n');
    }
    parts
}

/// How many bytes of `text` go into the next message.
fn cut(text: &str, fits: impl Fn(usize) -> bool) -> usize {
    let mut window = &text[..text.floor_char_boundary(FIRST_TRY)];
    while fits(window.len()) {
        if window.len() == text.len() {
            return text.len();
        }
        window = &text[..text.floor_char_boundary(2 * window.len())];
    }
    let graphemes: Vec<usize> = window.grapheme_indices(true).skip(1).map(|(start, _)| start).collect();
    let fitting = &graphemes[..graphemes.partition_point(|&end| fits(end))];
    let latter_half = &fitting[fitting.len() / 2..];
    // Escapes depend on their neighbours, so a shorter text is not certain to fit.
    let last_after = |gap| latter_half.iter().rev().copied().find(|&end| text[..end].ends_with(gap) && fits(end));
    ["\n\n", "\n", " ", ""].into_iter().find_map(last_after).unwrap_or_else(|| {
        // A single grapheme is longer than a message.
        let characters: Vec<usize> = window.char_indices().map(|(start, c)| start + c.len_utf8()).collect();
        characters[characters.partition_point(|&end| fits(end)).saturating_sub(1)]
    })
}
