//! What the tests of the chat bots share.

mod platform;
mod scene;

pub use self::platform::{Fault, Platform, next_frame};
pub use self::scene::Scene;
use crate::support::noise;

pub fn every_byte() -> Vec<u8> {
    (0..=255).collect()
}

/// Markdown that needs several messages, and the lines of code in it.
pub fn long_code() -> (String, Vec<String>) {
    let lines: Vec<_> = (0..200).map(|seed| noise(seed, 44) + "🦀").collect();
    (format!("```\n{}\n```", lines.join("\n")), lines)
}

/// The lines inside `parts`, each of which must be one whole code block.
pub fn code_in<'a>(parts: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let inside = |part: &'a str| part.strip_prefix("```\n").unwrap().strip_suffix("\n```").unwrap().lines();
    parts.into_iter().flat_map(inside).collect()
}
