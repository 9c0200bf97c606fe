//! Compiles regular expressions.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use sluice_guest::Result;

/// A built-in pattern. Its classes and `\b` are ASCII, which keeps any text on the lazy DFA.
///
/// None uses capture groups, which would need an engine that is many times slower.
pub fn built_in(pattern: &str) -> Result<Regex> {
    let ascii = syntax::Config::new().unicode(false).utf8(false);
    Ok(Regex::builder().syntax(ascii).build(pattern)?)
}

/// One of the user's patterns, in the regex crate's syntax.
pub fn custom(pattern: &str) -> Result<Regex> {
    let refuse = |problem: String| format!("config: the pattern `{pattern}` {problem}");
    let parsed = syntax::parse(pattern).map_err(|error| refuse(format!("does not compile: {error}")))?;
    if parsed.properties().minimum_len() == Some(0) {
        let problem = "matches the empty string; make it need a character, as with + instead of *";
        return Err(refuse(problem.into()).into());
    }
    Ok(Regex::builder()
        .build_from_hir(&parsed)
        .map_err(|error| refuse(format!("does not compile ({error}); make it smaller")))?)
}
