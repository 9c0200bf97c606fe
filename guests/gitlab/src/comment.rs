//! A reply, as a note that does nothing but say it.

use forge::{Place, Thread, reply};
use serde_json::json;
use sluice_guest::http::Request;
use sluice_guest::manifest::Address;

/// The host adds the token.
pub fn request(api: &Address, place: Place, thread: Thread, text: &str) -> Request {
    let list = match thread {
        Thread::Issue(_) => "issues",
        Thread::MergeRequest(_) => "merge_requests",
    };
    let url = format!("{api}/projects/{}/{list}/{}/notes", place.repo.replace('/', "%2F"), thread.number());
    let note = json!({ "body": reply::marked(&without_quick_actions(text)), "internal": place.internal });
    Request::post(url).header("user-agent", "sluice").json(&note)
}

/// GitLab runs a line such as `/merge`. Markdown hides the backslash that prevents it.
///
/// Code blocks get no exception, since GitLab may not agree on where one ends.
fn without_quick_actions(text: &str) -> String {
    // GitLab, too, removes these before it looks.
    let text = text.replace('\r', "");
    let escape = |line: &str| if is_command(line) { line.replacen('/', r"\/", 1) } else { line.into() };
    text.split_inclusive('\n').map(escape).collect()
}

/// A path such as `/usr/bin` is none, nor is a `// comment`.
fn is_command(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('/') else { return false };
    let after_name = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    after_name.len() < rest.len() && !after_name.starts_with('/')
}

#[cfg(test)]
mod tests {
    use super::without_quick_actions;

    #[test]
    fn commands_are_escaped_wherever_a_line_starts() {
        let text = "/merge\r\nok\n  /assign @me\n\r/cl\rose\n```\n/APPROVE";
        assert_eq!(without_quick_actions(text), "\\/merge\nok\n  \\/assign @me\n\\/close\n```\n\\/APPROVE");
    }

    #[test]
    fn paths_and_code_are_kept() {
        let text = "/usr/bin/env\n// why\n/* how */\nand/or /merge\n";
        assert_eq!(without_quick_actions(text), text);
    }
}
