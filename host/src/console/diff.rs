//! What a guest changed in a text, word by word.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::event::PAGE;
use crate::text;

/// After this the difference is still true, only coarser.
const TIME: Duration = Duration::from_millis(100);
/// With less than this share of words in common, marking them is only noise.
const RELATED: f32 = 0.4;

#[derive(Serialize)]
pub struct Diff {
    before: Vec<Piece>,
    after: Vec<Piece>,
    /// Only the start of each text was compared.
    cut: bool,
}

/// A run of text, and whether only this side has it.
#[derive(Debug, PartialEq, Serialize)]
struct Piece(String, bool);

/// `None` if they are the same.
pub fn between(before: &str, after: &str) -> Option<Diff> {
    if before == after {
        return None;
    }
    let cut = before.len().max(after.len()) >= PAGE;
    let [before, after] = [before, after].map(|text| text::printable(text::cut(text, PAGE)));
    let (old, new) = (words(&before), words(&after));
    let compared = TextDiff::configure().timeout(TIME).diff_slices(&old, &new);
    if compared.ratio() < RELATED {
        return Some(Diff {
            before: vec![Piece(before.clone(), false)],
            after: vec![Piece(after.clone(), false)],
            cut,
        });
    }
    let side = |other: ChangeTag| {
        let mut pieces = Vec::new();
        for change in compared.iter_all_changes().filter(|change| change.tag() != other) {
            let is_changed = change.tag() != ChangeTag::Equal;
            match pieces.last_mut() {
                Some(Piece(text, was_changed)) if *was_changed == is_changed => *text += change.value(),
                _ => pieces.push(Piece(change.value().into(), is_changed)),
            }
        }
        pieces
    };
    Some(Diff { before: side(ChangeTag::Insert), after: side(ChangeTag::Delete), cut })
}

/// Also split at punctuation, since JSON may have no spaces.
fn words(text: &str) -> Vec<&str> {
    text.split_inclusive(|c: char| c.is_whitespace() || "\",=".contains(c)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_side_is_its_whole_text(before in "[abé ,\n]{0,24}", after in "[abé ,\n]{0,24}") {
            let joined = |pieces: Vec<Piece>| pieces.into_iter().map(|Piece(text, _)| text).collect::<String>();
            let sides = between(&before, &after).map(|diff| (joined(diff.before), joined(diff.after)));
            prop_assert_eq!(sides, (before != after).then_some((before, after)));
        }
    }
}
