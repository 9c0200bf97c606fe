//! A file of test cases for a guest, and running one of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::message::{Arrival, Decided, Envelope, Step, name_of};
use crate::sandbox::{Guest, Message, Port, Reply, Role, Scope};
use crate::wire::JsonObject;
use crate::{config, gate, home, pipeline, text};

type Pairs = BTreeMap<String, String>;

const QUOTED_BYTES: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// The text is the agent's reply, not a message.
    pub reply: bool,
    pub content: String,
    /// Read in place of `content`, from beside the file of cases.
    pub file: Option<PathBuf>,
    pub source: Option<String>,
    pub sender: Option<String>,
    pub topic: Option<String>,
    pub meta: Pairs,
    /// For an adapter: the request's headers. The text is its body.
    pub headers: Pairs,
    pub config: JsonObject,
    pub expect: Expectation,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    decision: Option<Decided>,
    content: Option<String>,
    /// Part of the content.
    contains: Option<String>,
    /// Part of the reason for a drop or a failure.
    reason: Option<String>,
    topic: Option<String>,
    urgent: Option<bool>,
    /// Other keys may be there too.
    meta: Pairs,
}

/// What the guest made of a case.
#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub step: Step,
    pub memory_bytes: usize,
    pub content: String,
    pub meta: Pairs,
    pub topic: Option<String>,
    pub urgent: bool,
}

pub fn read(path: &Path) -> Result<Vec<Case>> {
    let text = read_file(path)?;
    let Cases { case: mut cases } = config::parse_toml(&text).with_context(|| path.display().to_string())?;
    for (number, case) in (1..).zip(&mut cases) {
        if case.name.is_empty() {
            case.name = format!("case {number}");
        }
        ensure!(
            case.expect != Expectation::default(),
            "{} expects nothing: add, say, expect.decision = \"pass\"",
            case.name
        );
        if let Some(file) = &case.file {
            case.content = read_file(&path.with_file_name("").join(file))?;
        }
    }
    Ok(cases)
}

pub fn read_file(path: &Path) -> Result<String> {
    home::read_text(path)?.with_context(|| format!("there is no {}", path.display()))
}

impl Case {
    pub async fn run(&self, name: &str, guest: &Guest) -> Result<Outcome> {
        let mut message = Message {
            source: self.source.clone().unwrap_or("local".into()),
            sender: self.sender.clone().unwrap_or("dev".into()),
            content: self.content.clone(),
            meta: self.meta.clone().into_iter().collect(),
            topic: self.topic.clone(),
            urgent: false,
        };
        let scope = &mut Scope::default();
        let step = match (self.reply, guest.has(Role::Filter), guest.has(Role::ReplyFilter)) {
            (false, true, _) => pipeline::filter_message(name, guest, true, &mut message, scope).await,
            (true, _, true) => {
                let Message { source, sender: recipient, content: text, meta, .. } = message.clone();
                let mut reply = Reply { source, recipient, chat: "c1".into(), text, meta };
                let step = pipeline::filter_reply(name, guest, &mut reply, scope).await;
                message.content = reply.text;
                step
            }
            (false, ..) if guest.has(Role::Webhook) => self.adapt(name, guest, &mut message).await,
            (false, _, true) => bail!("{name} filters only replies: use --reply, or reply = true in a case"),
            _ => bail!("{name} is not a {}", if self.reply { "reply filter" } else { "filter" }),
        };
        let Message { content, meta, topic, urgent, .. } = message;
        Ok(Outcome { memory_bytes: step.memory, step, content, meta: meta.into_iter().collect(), topic, urgent })
    }

    /// Leaves the adapter's messages in `message`: all their texts, and the rest of the first.
    async fn adapt(&self, name: &str, guest: &Guest, message: &mut Message) -> Step {
        let envelope = Envelope {
            headers: Some(self.headers.iter().map(|(name, value)| (name.to_lowercase(), value.clone())).collect()),
            host_meta: [("method".into(), "POST".into()), ("path".into(), "/".into())].into(),
            ..Envelope::default()
        };
        let request = Arrival { envelope, text: self.content.clone() };
        let source = PretendSource { name: message.source.clone(), allowed: self.sender.clone() };
        let scope = &mut Scope { source: Some(Arc::new(source)), ..Scope::default() };
        let (step, adapted) = pipeline::adapt_request(name, guest, &request, true, scope).await;
        if let Some(Arrival { envelope, .. }) = adapted.messages.first() {
            (message.topic, message.urgent) = (envelope.topic.clone(), envelope.urgent);
            let user = ("user".into(), gate::sender_name(&message.source, &envelope.sender).into());
            message.meta = envelope.meta.iter().cloned().chain([user]).collect();
            message.content = adapted.messages.iter().map(|made| made.text.as_str()).collect::<Vec<_>>().join("\n\n");
        }
        step
    }
}

/// Admits one sender if the case names one, and otherwise all.
struct PretendSource {
    name: String,
    allowed: Option<String>,
}

impl Port for PretendSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn admits(&self, sender: &str) -> bool {
        self.allowed.as_ref().is_none_or(|allowed| allowed == sender)
    }
}

impl Expectation {
    /// Each way in which the outcome differs. A failure of the guest must be expected by name.
    pub fn unmet(&self, got: &Outcome) -> Vec<String> {
        let mut unmet = Vec::new();
        let mut check = |what: &str, wanted: Option<&str>, found: &str, holds: fn(&str, &str) -> bool| {
            if let Some(wanted) = wanted.filter(|wanted| !holds(found, wanted)) {
                let (wanted, found) = (text::cut(wanted, QUOTED_BYTES), text::cut(found, QUOTED_BYTES));
                unmet.push(format!("expected {what} {wanted:?}, got {found:?}"));
            }
        };
        let (equals, contains) =
            (|found: &str, wanted: &str| found == wanted, |found: &str, wanted: &str| found.contains(wanted));
        let decision =
            self.decision.map(name_of).or((got.step.decision == Decided::Failed).then(|| "no failure".into()));
        check("decision", decision.as_deref(), &name_of(got.step.decision), equals);
        check("content", self.content.as_deref(), &got.content, equals);
        check("content with", self.contains.as_deref(), &got.content, contains);
        check("a reason with", self.reason.as_deref(), &got.step.reason, contains);
        check("topic", self.topic.as_deref(), got.topic.as_deref().unwrap_or_default(), equals);
        check("urgent", self.urgent.map(|urgent| urgent.to_string()).as_deref(), &got.urgent.to_string(), equals);
        for (key, value) in &self.meta {
            check(&format!("meta {key}"), Some(value), got.meta.get(key).map_or("", String::as_str), equals);
        }
        unmet
    }
}
