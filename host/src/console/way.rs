//! A message's way through the adapter, the gate and the filters, pieced together from what is stored.

use serde::Serialize;

use super::diff::{self, Diff};
use crate::event::PAGE;
use crate::message::{Decided, Meta, State, Step};
use crate::store::Passage;
use crate::text;

#[derive(Serialize)]
pub struct Way {
    #[serde(flatten)]
    outcome: Outcome,
    original: Text,
    adapter: Option<Stage>,
    gate: Gate,
    filters: Vec<Stage>,
    /// What the agent is given.
    content: Option<Text>,
}

#[derive(Serialize)]
struct Outcome {
    state: State,
    reason: Option<String>,
    held_by: Option<String>,
    topic: Option<String>,
    meta: Option<Meta>,
}

/// The start of a text, and the size of all of it.
#[derive(Serialize)]
struct Text {
    start: String,
    bytes: usize,
    cut: bool,
}

#[derive(Serialize)]
struct Stage {
    #[serde(flatten)]
    step: Step,
    diff: Option<Diff>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Gate {
    Passed,
    Refused,
    Unreached,
}

impl Way {
    /// `adapter` is that of its source.
    pub fn new(passage: Passage, adapter: Option<&str>) -> Self {
        let Passage { state, reason, held_by, topic, meta, original, content, steps, was_request } = passage;
        let is_adapted = steps.first().is_some_and(|first| was_request || Some(first.guest.as_str()) == adapter);
        let is_stopped = steps.last().is_some_and(|last| matches!(last.decision, Decided::Drop | Decided::Failed));
        let gate = match steps.len() {
            0 if was_request => Gate::Unreached,
            1 if is_adapted && is_stopped => Gate::Unreached,
            _ if state == State::Dropped && !is_stopped => Gate::Refused,
            _ => Gate::Passed,
        };
        let mut filters = stages(steps, &original, content.as_deref());
        Self {
            outcome: Outcome { state, reason, held_by, topic, meta },
            original: Text::new(&original),
            adapter: is_adapted.then(|| filters.remove(0)),
            gate,
            filters,
            content: content.as_deref().map(Text::new),
        }
    }
}

/// A guest's output is stored only if nothing after it has the same text: see [`Step::output`].
fn stages(mut steps: Vec<Step>, original: &str, content: Option<&str>) -> Vec<Stage> {
    let mut later = content.unwrap_or(original).to_owned();
    for step in steps.iter_mut().rev().filter(|step| step.decision == Decided::Replace) {
        later.clone_from(step.output.get_or_insert_with(|| later.clone()));
    }
    let mut before = original.to_owned();
    let stage = |mut step: Step| {
        let after = step.output.take();
        let diff = after.and_then(|after| diff::between(&std::mem::replace(&mut before, after.clone()), &after));
        step.log = text::printable(&step.log);
        Stage { step, diff }
    };
    steps.into_iter().map(stage).collect()
}

impl Text {
    fn new(text: &str) -> Self {
        Self { start: text::printable(text::cut(text, PAGE)), bytes: text.len(), cut: text.len() > PAGE }
    }
}
