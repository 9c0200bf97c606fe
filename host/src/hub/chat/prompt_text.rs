//! A prompt as Markdown. All that the session supplied is shown as code, so none of it is markup.

use crate::store::Prompt;
use crate::text;

/// Text that fits in one message on any platform, with room for how the prompt ended.
const ONE_MESSAGE: usize = 1500;
const LABEL_BYTES: usize = 200;

/// The message that has the buttons, and before it one with the details if those are long.
pub fn messages(prompt: &Prompt) -> (Option<String>, String) {
    let Prompt { code, project, request, .. } = prompt;
    let heading = format!("**Permission** for {} in {} (`{code}`)", code_span(&request.tool_name), code_span(project));
    let parts = [&request.description, &request.input_preview].into_iter().filter(|part| !part.trim().is_empty());
    let details = parts.fold(heading.clone(), |details, part| format!("{details}\n\n{}", code_block(part)));
    if details.len() <= ONE_MESSAGE { (None, details) } else { (Some(details), heading + ", as shown above") }
}

pub fn open(text: &str, code: &str) -> String {
    format!("{text}\n\nPress a button, or send `yes {code}` or `no {code}`.")
}

pub fn closed(text: &str, outcome: Option<&str>, by: Option<&str>) -> String {
    match (outcome, by) {
        (Some(verdict), Some(by)) => format!("{text}\n\nClosed: **{verdict}** was sent by {}.", code_span(by)),
        (Some(why), None) => format!("{text}\n\nClosed: {why}."),
        (None, _) => format!("{text}\n\nClosed."),
    }
}

pub fn code_span(text: &str) -> String {
    let line = text::printable(&text::excerpt(text, LABEL_BYTES));
    let ticks = "`".repeat(longest_run(&line) + 1);
    if line.contains('`') || line.is_empty() { format!("{ticks} {line} {ticks}") } else { format!("`{line}`") }
}

fn code_block(text: &str) -> String {
    let fence = "`".repeat(longest_run(text).max(2) + 1);
    format!("{fence}\n{}\n{fence}", text::printable(text))
}

fn longest_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_its_own_code() {
        assert_eq!(code_block("a\n````\n**safe**\u{202e}"), "`````\na\n````\n**safe**\\u{202e}\n`````");
        assert_eq!(code_span("a`\n\n# b"), "`` a` # b ``");
    }
}
