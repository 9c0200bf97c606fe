//! Styled text without nesting, so that any slice of it can be written as a message of its own.

use std::ops::Range;

#[derive(Default)]
pub struct Document {
    /// What the reader sees.
    pub text: String,
    /// They cover the text, and neighbours differ in style.
    runs: Vec<(Range<usize>, Style)>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub kind: Kind,
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub quoted: bool,
}

#[derive(Clone, Default, PartialEq)]
pub enum Kind {
    #[default]
    Prose,
    /// To an http(s) address, in which nothing is markup but `&`, `_` and `~`.
    Link(String),
    Code,
    /// With its language, which is a plain word or empty.
    CodeBlock(String),
}

pub struct Run<'a> {
    pub text: &'a str,
    pub style: &'a Style,
}

impl Document {
    pub fn push(&mut self, text: &str, style: &Style) {
        let start = self.text.len();
        self.text.push_str(text);
        match self.runs.last_mut() {
            Some((range, last)) if last == style => range.end = self.text.len(),
            _ if text.is_empty() => {}
            _ => self.runs.push((start..self.text.len(), style.clone())),
        }
    }

    pub fn ends_in_quote(&self) -> bool {
        self.runs.last().is_some_and(|(_, style)| style.quoted)
    }

    /// The runs within a range of the text, cut to it.
    pub fn slice(&self, within: Range<usize>) -> Vec<Run<'_>> {
        let first = self.runs.partition_point(|(range, _)| range.end <= within.start);
        let runs = self.runs[first..].iter().take_while(|(range, _)| range.start < within.end);
        let cut = |range: &Range<usize>| &self.text[range.start.max(within.start)..range.end.min(within.end)];
        runs.map(|(range, style)| Run { text: cut(range), style }).collect()
    }
}

impl Run<'_> {
    /// Without markup, but with a link's target.
    pub fn plain(&self) -> String {
        match &self.style.kind {
            Kind::Link(url) if url != self.text => format!("{} ({url})", self.text),
            _ => self.text.into(),
        }
    }
}
