//! Words by someone outside `allow`, inside an event that is admitted.

use sluice_guest::source;
use sluice_guest::text::one_line;

const NAME_CHARS: usize = 120;

/// Stands for a user whom a payload does not name. No login has brackets, so only "*" admits it.
const NOBODY: &str = "(unknown)";

pub fn user(login: &str) -> &str {
    if login.is_empty() { NOBODY } else { login }
}

pub fn is_allowed(login: &str) -> bool {
    source::admits(user(login))
}

/// Whether words of unknown origin may be shown plainly.
pub fn allows_anyone() -> bool {
    is_allowed(NOBODY)
}

/// A short name that the agent cannot act without, such as a job's or a file's.
pub fn name(name: &str, is_trusted: bool) -> String {
    let name = one_line(name, NAME_CHARS);
    if is_trusted { name } else { format!("[untrusted: {name:?}]") }
}
