//! PEM, OpenSSH and PGP private keys.
//!
//! No pattern reads on past five dashes, so many BEGIN lines with no END still take linear time.

use std::ops::Range;

use regex_automata::Input;
use regex_automata::meta::Regex;
use sluice_guest::Result;

use crate::escapes::BASE64;
use crate::pattern;

const BEGIN: &str = "-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----";
const END: &str = "-{5,}END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----";
const LINE_BREAK: &str = r"(?:(?:\r|\\+r)?(?:\n|\\+n))";
/// What indentation, quoting, a comment, a diff or a log's timestamp puts before a line.
const MARGIN: &str = r"(?:-?[ \t>#*]|\\+t|\d{4}-\d\d-\d\d[T ][\d:.]+Z? )*-?";
const HEADER: &str = r#"(?:Proc-Type|DEK-Info|Version|Comment|Hash|Charset): (?:-?[^-\r\n"\\])*"#;

pub struct PrivateKeys {
    /// A key with no quote in it, which can go as a whole and leave JSON intact.
    unquoted: Regex,
    /// A key whose lines may be separate strings, as in code or a JSON log. Only the lines go.
    scattered: Regex,
    line: Regex,
}

impl PrivateKeys {
    pub fn new() -> Result<Self> {
        let line = format!("{BASE64}{{16,}}");
        let next_line = format!("{LINE_BREAK}{MARGIN}");
        let complete = format!(r#"(?:-{{0,4}}(?:[^-"\\]|\\[^-]))*{END}"#);
        let cut_off = format!("(?:{next_line}{HEADER})*(?:(?: |{next_line})*{line})+(?:{next_line}{BASE64}+)?");
        Ok(Self {
            unquoted: pattern::built_in(&format!("{BEGIN}(?:{complete}|{cut_off})"))?,
            scattered: pattern::built_in(&format!("{BEGIN}(?:-{{0,4}}[^-])*{END}"))?,
            line: pattern::built_in(&line)?,
        })
    }

    pub fn find(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let lines = self
            .scattered
            .find_iter(text)
            .filter(|key| text[key.range()].contains('"'))
            .flat_map(move |key| self.line.find_iter(Input::new(text).span(key.span())));
        self.unquoted.find_iter(text).chain(lines).map(|found| found.range())
    }
}
