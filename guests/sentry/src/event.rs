//! One occurrence of an error, and where in the code it was.

use alerts::Labels;
use alerts::words::is_word;
use sluice_guest::json::{List, Loose, Text, first};
use sluice_guest::payload;

payload! {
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
        exception: Loose<Stacks<'a>>,
        threads: Loose<Stacks<'a>>,
        stacktrace: Loose<Trace<'a>>,
    }

    /// Exceptions with the cause first, or threads.
    struct Stacks<'a> {
        values: List<Stack<'a>>,
    }

    struct Stack<'a> {
        stacktrace: Loose<Trace<'a>>,
        crashed: Text<'a>,
        current: Text<'a>,
    }

    /// With the innermost frame last.
    struct Trace<'a> {
        frames: List<Frame<'a>>,
    }

    struct Frame<'a> {
        filename: Text<'a>,
        abs_path: Text<'a>,
        module: Text<'a>,
        lineno: Text<'a>,
        function: Text<'a>,
        context_line: Text<'a>,
        in_app: Text<'a>,
    }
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
        let threads = self.threads.values.iter().filter(|thread| thread.crashed.is_true() || thread.current.is_true());
        let stacks = self.exception.values.iter().rev().chain(threads);
        let traces = stacks.map(|stack| &stack.stacktrace).chain([&self.stacktrace]);
        let mut frames = traces.flat_map(|trace| trace.frames.iter().rev());
        let frame = frames.clone().find(|frame| frame.in_app.is_true()).or_else(|| frames.next())?;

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
