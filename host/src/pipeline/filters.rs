//! The gate and the filters, for one message.

use super::{Arrival, check_label, step};
use crate::hub::{Setup, Source, Stage};
use crate::message::{Class, Decided, Fate, Hold, Passed, Step};
use crate::sandbox::{Decision, Guest, Message, Role, Scope};
use crate::{event, gate, text};

pub async fn run(setup: &Setup, source: &Source, arrival: &Arrival, steps: &mut Vec<Step>, scope: &mut Scope) -> Fate {
    let envelope = &arrival.envelope;
    let mut message = Message {
        source: source.name.clone(),
        sender: gate::sender_name(&source.name, &envelope.sender).into(),
        content: arrival.text.clone(),
        meta: envelope.meta.clone(),
        topic: envelope.topic.clone().or_else(|| source.config.topic.clone()),
        urgent: envelope.urgent,
    };
    let group = envelope.chat.as_ref().and_then(|chat| chat.group.as_deref());
    if !source.gate.admits_in(group, &envelope.sender) {
        if let Some(adapter) = last_writer(steps) {
            steps[adapter].output = Some(start(&message.content).into());
        }
        return Fate::Dropped(gate::denial_in(&source.name, &source.config, group, &envelope.sender));
    }
    for stage in &source.chain {
        let written = last_writer(steps).map(|writer| (writer, start(&message.content).to_owned()));
        let outcome = run_stage(setup, stage, &mut message, steps, scope).await;
        if let Some((writer, text)) = written.filter(|(_, text)| outcome.is_err() || text != start(&message.content)) {
            steps[writer].output = Some(text);
        }
        if let Err(stopped) = outcome {
            return stopped;
        }
    }
    let class = match message.urgent {
        _ if envelope.is_chat || source.gate.approves(&envelope.sender) => Class::Exempt,
        true => Class::Urgent,
        false => Class::Ordinary,
    };
    let mut meta = envelope.host_meta.clone();
    for (key, value) in message.meta {
        meta.entry(key.into()).or_insert(value.into());
    }
    Fate::Passed(Passed { content: message.content, meta, topic: message.topic, class })
}

fn last_writer(steps: &[Step]) -> Option<usize> {
    steps.iter().rposition(|step| step.decision == Decided::Replace)
}

/// As much of a text as the log keeps between guests.
fn start(text: &str) -> &str {
    text::cut(text, event::PAGE)
}

async fn run_stage(
    setup: &Setup,
    stage: &Stage,
    message: &mut Message,
    steps: &mut Vec<Step>,
    scope: &mut Scope,
) -> Result<(), Fate> {
    let name = &stage.guest;
    let guest = setup.guest(name).map_err(Fate::Held)?;
    if guest.has(Role::Filter) {
        let step = steps.push_mut(filter_message(name, guest, stage.listed, message, scope).await);
        if matches!(step.decision, Decided::Drop | Decided::Failed) {
            return Err(stopped_by(step, guest));
        }
    } else if stage.listed && !guest.has(Role::ReplyFilter) {
        return Err(Fate::Held(Hold::new(name, &guest.stamp, "it is listed in `filters`, but is not a filter")));
    }
    Ok(())
}

/// The fate of a message that a guest dropped, or failed on.
pub(super) fn stopped_by(step: &Step, guest: &Guest) -> Fate {
    match step.decision {
        Decided::Drop => Fate::Dropped(format!("{}: {}", step.guest, step.reason)),
        _ => Fate::Held(Hold::new(&step.guest, &guest.stamp, &step.reason)),
    }
}

/// Runs one filter, and makes the changes that it is allowed.
pub async fn filter_message(name: &str, guest: &Guest, listed: bool, message: &mut Message, scope: &mut Scope) -> Step {
    let mut call = guest.on_message(message, scope).await;
    let (decided, reason) = match std::mem::replace(&mut call.result, Ok(Decision::Pass)) {
        Ok(Decision::Pass) => (Decided::Pass, String::new()),
        Ok(Decision::Drop(reason)) => (Decided::Drop, reason),
        Ok(Decision::Replace(new)) => match replace(message, new, listed, &mut call.log) {
            Ok(()) => (Decided::Replace, String::new()),
            Err(junk) => (Decided::Failed, junk),
        },
        Err(why) => (Decided::Failed, why),
    };
    step(name, &call, decided, &reason)
}

/// Takes from a filter's message what a filter may change, and logs the rest.
fn replace(message: &mut Message, mut new: Message, listed: bool, log: &mut String) -> Result<(), String> {
    if new.content.trim().is_empty() {
        return Err("it returned empty content: to discard a message, drop it".into());
    }
    let mut refused = event::vet_meta(&mut new.meta);
    if (&new.source, &new.sender) != (&message.source, &message.sender) {
        refused.push("refused a change of sender or source".into());
    }
    if listed {
        new.topic.as_deref().map_or(Ok(()), |topic| check_label("its topic", topic))?;
        (message.topic, message.urgent) = (new.topic, new.urgent);
    } else if (&new.topic, new.urgent) != (&message.topic, message.urgent) {
        refused.push("refused a change of topic or urgency: list this guest in `filters` to allow it".into());
    }
    (message.content, message.meta) = (new.content, new.meta);
    super::log_refusals(log, refused);
    Ok(())
}
