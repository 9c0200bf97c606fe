//! Makes bad input out of good.

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

/// What parsers tend to trip over.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\0", "\n", "\r\n", "\t", " ", "\"", "'", "\\", "\\ud800", "%", "%00", "%ff", "&", "=", ",", ":", "/", "..", "*", "#",
    "@", "`", "```", "[", "]", "{", "}", "<", ">", "|", "&amp;", "<channel ", "é", "İ", "🦀", "\u{202e}", "\u{feff}",
    "\u{1b}[2J", "0", "-1", "1e999", "NaN", "4294967296", "9223372036854775808", "18446744073709551616",
];

pub fn cases() -> u32 {
    Config::default().cases
}

pub struct Spoiler(fastrand::Rng);

impl Spoiler {
    pub fn new() -> Self {
        Self(fastrand::Rng::with_seed(match Config::default().rng_seed {
            RngSeed::Fixed(seed) => seed,
            RngSeed::Random => 1,
        }))
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.0.usize(..choices.len())]
    }

    /// With a few small edits.
    pub fn bytes(&mut self, good: impl AsRef<[u8]>) -> Vec<u8> {
        let mut bytes = good.as_ref().to_vec();
        for _ in 0..self.edits() {
            let start = self.0.usize(..=bytes.len());
            let end = bytes.len().min(start + self.0.usize(..8));
            let (edited, replacement) = match self.0.u8(..10) {
                0 => (start..end, vec![self.0.u8(..)]),
                1 => (start..end, Vec::new()),
                2 => (start..end, bytes[start..end].repeat(1 << self.0.u8(1..10))),
                3 => (start..end, self.pick(PIECES).repeat(1 << self.0.u8(..10)).into()),
                _ => (start..start, (*self.pick(PIECES)).into()),
            };
            bytes.splice(edited, replacement);
        }
        bytes
    }

    pub fn text(&mut self, good: &str) -> String {
        String::from_utf8_lossy(&self.bytes(good)).into()
    }

    /// Still JSON, with a few values changed or missing.
    pub fn json(&mut self, good: &Value) -> Value {
        let mut value = good.clone();
        (0..self.edits()).for_each(|_| self.change(&mut value));
        value
    }

    /// One line of JSON, spoiled either in its values or in its syntax.
    pub fn line(&mut self, good: &Value) -> String {
        if self.0.u8(..4) == 0 { self.text(&good.to_string()).replace('\n', " ") } else { self.json(good).to_string() }
    }

    /// Mostly one, since each makes it likelier that the input fails the first check and meets no other.
    fn edits(&mut self) -> usize {
        *self.pick(&[1, 1, 1, 1, 2, 4])
    }

    fn change(&mut self, value: &mut Value) {
        let is_usual = self.0.u8(..12) > 0;
        match value {
            Value::Object(fields) if is_usual && !fields.is_empty() => {
                let name = self.0.choice(fields.keys()).unwrap().clone();
                if self.0.u8(..8) == 0 { drop(fields.remove(&name)) } else { self.change(&mut fields[&name]) }
            }
            Value::Array(items) if is_usual && !items.is_empty() => {
                let item = self.0.choice(items).unwrap();
                self.change(item);
            }
            Value::String(text) if is_usual => *text = self.text(text),
            Value::Number(_) if is_usual => {
                let edges = json!([0, 1, 2, 7, -1, 0.5, u32::MAX, i64::MIN, i64::MAX, u64::MAX]);
                *value = self.pick(edges.as_array().unwrap()).clone();
            }
            _ => *value = self.pick(json!([null, true, 1, "", [], {}, [value, value]]).as_array().unwrap()).clone(),
        }
    }
}
