//! One occurrence of an error, and where in the code it was.

use alerts::Labels;
use alerts::json::{Lenient, List, Text, first};
use alerts::words::is_word;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    pub title: Text<'a>,
    pub message: Text<'a>,
    pub culprit: Text<'a>,
    pub level: Text<'a>,
    pub environment: Text<'a>,
    pub release: Text<'a>,
    pub web_url: Text<'a>,
    url: Text<'a>,
    issue_url: Text<'a>,
    issue_id: Text<'a>,
    tags: List<(Text<'a>, Text<'a>)>,
    exception: Lenient<Stacks<'a>>,
    threads: Lenient<Stacks<'a>>,
    stacktrace: Lenient<Trace<'a>>,
}

/// Exceptions with the cause first, or threads.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Stacks<'a> {
    values: List<Stack<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Stack<'a> {
    stacktrace: Lenient<Trace<'a>>,
    crashed: Lenient<bool>,
    current: Lenient<bool>,
}

/// With the innermost frame last.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Trace<'a> {
    frames: List<Frame<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Frame<'a> {
    filename: Text<'a>,
    abs_path: Text<'a>,
    module: Text<'a>,
    lineno: Text<'a>,
    function: Text<'a>,
    context_line: Text<'a>,
    in_app: Lenient<bool>,
}

impl Event<'_> {
    pub fn issue_id(&self) -> &str {
        first(&[&self.issue_id, segment(&self.issue_url, "/issues/", 0), segment(&self.web_url, "/issues/", 0)])
    }

    /// Its slug, which only the API's address has.
    pub fn project(&self) -> &str {
        segment(&self.url, "/projects/", 1)
    }

    pub fn tag(&self, name: &str) -> &str {
        self.tags.iter().find(|tag| &*tag.0 == name).map_or("", |tag| &tag.1)
    }

    /// The innermost frame of the application's own code, or else of any.
    pub fn top_frame(&self) -> Option<String> {
        let threads = self.threads.values.iter().filter(|thread| *thread.crashed || *thread.current);
        let stacks = self.exception.values.iter().rev().chain(threads);
        let traces = stacks.map(|stack| &stack.stacktrace).chain([&self.stacktrace]);
        let mut frames = traces.flat_map(|trace| trace.frames.iter().rev());
        let frame = frames.clone().find(|frame| *frame.in_app).or_else(|| frames.next())?;

        let file = first(&[&frame.filename, &frame.abs_path, &frame.module]);
        let parts = [("", file), (":", &frame.lineno), (" in ", &frame.function), (": ", frame.context_line.trim())];
        Some(parts.iter().filter(|(_, part)| !part.is_empty()).flat_map(|(before, part)| [*before, part]).collect())
    }
}

/// Labels are not marked as untrusted, so each may be only a word.
pub fn labels<'a, const N: usize>(labels: [(&'a str, &'a str); N]) -> Labels<'a> {
    labels.into_iter().filter(|(_, value)| is_word(value)).collect()
}

/// The segment of a path that follows `marker`, after skipping some.
fn segment<'a>(url: &'a str, marker: &str, skip: usize) -> &'a str {
    url.rsplit_once(marker).and_then(|(_, rest)| rest.split('/').nth(skip)).unwrap_or_default()
}
