//! Permission prompts, and the verdicts that people type.

use serde::{Deserialize, Serialize};

use crate::clock::{DAY, HOUR, Millis};
use crate::store::PromptId;

/// The client never says that a prompt was answered in the terminal, so each must end by itself.
pub const LIFETIME: Millis = 12 * HOUR;
/// How long a late answer is still told apart from chat.
pub const REMEMBERED: Millis = DAY;

const CODE_LETTERS: &[u8] = b"abcdefghijkmnopqrstuvwxyz";
const CODE_LENGTH: usize = 5;

/// A session's request to use a tool. All of its text is untrusted.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Request {
    pub request_id: String,
    #[serde(default)]
    pub tool_name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub input_preview: String,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Behavior {
    Allow,
    Deny,
}

/// Text such as "yes abcde". It is only a verdict if such a prompt exists.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub code: String,
    pub behavior: Behavior,
    /// A button belongs to one prompt, even if a later one has the same code.
    pub prompt: Option<PromptId>,
}

impl Answer {
    /// What a button carries.
    pub fn button_data(prompt: PromptId, code: &str, behavior: Behavior) -> String {
        format!("{prompt} {} {code}", if behavior == Behavior::Allow { "yes" } else { "no" })
    }

    pub fn from_button(data: &str) -> Option<Self> {
        let (prompt, typed) = data.split_once(' ')?;
        Some(Self { prompt: Some(prompt.parse().ok()?), ..Self::parse(typed)? })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        let (word, code) = (words.next()?, words.next()?);
        if words.next().is_some() || word.len() > "yes".len() || code.len() != CODE_LENGTH {
            return None;
        }
        let behavior = match word.to_ascii_lowercase().as_str() {
            "y" | "yes" => Behavior::Allow,
            "n" | "no" => Behavior::Deny,
            _ => return None,
        };
        let code = code.to_ascii_lowercase();
        is_code(&code).then_some(Self { code, behavior, prompt: None })
    }
}

/// What became of an answer that named a prompt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Recorded,
    NotAnApprover,
    Closed,
}

pub fn rule(prompt_is_open: bool, from_approver: bool) -> Ruling {
    match (prompt_is_open, from_approver) {
        (false, _) => Ruling::Closed,
        (true, false) => Ruling::NotAnApprover,
        (true, true) => Ruling::Recorded,
    }
}

/// Codes to show for a prompt, best first: the client's own, then random ones.
pub fn codes(request_id: &str) -> impl Iterator<Item = String> {
    let letter = || char::from(CODE_LETTERS[fastrand::usize(..CODE_LETTERS.len())]);
    let own = is_code(request_id).then(|| request_id.to_owned());
    own.into_iter().chain(std::iter::repeat_with(move || (0..CODE_LENGTH).map(|_| letter()).collect()))
}

fn is_code(text: &str) -> bool {
    text.len() == CODE_LENGTH && text.bytes().all(|letter| CODE_LETTERS.contains(&letter))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn chat_is_not_an_answer() {
        for text in ["yes", "yes abcd", "yes abcle", "yes abcde please", "yesabcde", "yep abcde", "no ábcd"] {
            assert_eq!(Answer::parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_case_and_spacing_is_an_answer(
            word in "[yY]([eE][sS])?|[nN][oO]?",
            space in "[ \t\r\n\u{a0}]{1,3}",
            code in "[a-km-zA-KM-Z]{5}",
        ) {
            let behavior = if word.starts_with(['y', 'Y']) { Behavior::Allow } else { Behavior::Deny };
            let parsed = Answer::parse(&format!("{space}{word}{space}{code}{space}"));
            prop_assert_eq!(parsed, Some(Answer { code: code.to_lowercase(), behavior, prompt: None }));
        }

        #[test]
        fn every_code_shown_can_be_typed(request_id in ".{0,6}") {
            for code in codes(&request_id).take(3) {
                prop_assert_eq!(Answer::parse(&format!("y {code}")).map(|answer| answer.code), Some(code));
            }
        }
    }
}
