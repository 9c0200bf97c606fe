//! What the alert adapters share. An adapter says what it sees, as [`Alert`]s; [`announce`] decides what is news.

mod history;
mod memory;
mod message;
mod settings;
#[cfg(test)]
mod tests;
pub mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use sluice_guest::Result;
use sluice_guest::adapter::{Batch, Handled, Incoming};
use sluice_guest::manifest::secret_name;

use crate::history::News;
use crate::memory::Memory;
pub use crate::settings::Settings;

pub type Labels<'a> = BTreeMap<&'a str, &'a str>;

/// One thing that is wrong, or no longer is.
#[derive(Default)]
pub struct Alert<'a> {
    /// The same in every report of it. See [`fingerprint`].
    pub id: u64,
    pub firing: bool,
    pub title: String,
    /// Where it is and how bad. The settings match on these.
    pub labels: Labels<'a>,
    /// Made with [`words`]. Empty ones are left out.
    pub lines: Vec<String>,
    /// Differs each time that it starts to fire, so a new start shows even if the end before it was never sent.
    pub episode: Option<&'a str>,
    /// When it was reported, in a form that sorts, from a service whose retries arrive out of order.
    pub at: Option<&'a str>,
    /// It says more than other reports of the same alert, so it is news even after one of those.
    pub is_detailed: bool,
}

/// Handles a body, or drops one that is not a JSON object, since no retry would mend it.
pub fn parsed<'a, T: Deserialize<'a>>(body: &'a str, handle: impl FnOnce(T) -> Result<Handled>) -> Result<Handled> {
    match serde_json::from_str(body) {
        Ok(payload) => handle(payload),
        Err(error) => Ok(Handled::dropped(format!("the body is not the JSON object that this service sends: {error}"))),
    }
}

/// A new compiler may change the result, which costs one repeat of each alert.
pub fn fingerprint(identity: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    identity.hash(&mut hasher);
    hasher.finish()
}

/// One message for those of a request's alerts that are news, or the reason why none is.
pub fn announce(alerts: &[Alert]) -> Result<Handled> {
    Ok(announce_at(SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs(), alerts, &Settings::read()?))
}

fn announce_at(now: u64, alerts: &[Alert], settings: &Settings) -> Handled {
    let mut memory = Memory::load();
    let (mut news, mut reasons, mut outdated) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for alert in alerts {
        if settings.ignores(alert) {
            reasons.insert("`ignore` matches its labels");
            continue;
        }
        let history = memory.history(alert.id);
        match history.observe(alert, settings, now) {
            Ok(what) => {
                outdated.extend(history.message.take());
                if what == News::Resolved && !settings.resolved {
                    reasons.insert("it is resolved, and `resolved` is false");
                } else {
                    news.push((what, alert));
                }
            }
            Err(reason) => _ = reasons.insert(reason),
        }
    }

    // A message may replace only one that is about the very same alerts.
    let ids: BTreeSet<_> = news.iter().map(|(_, alert)| alert.id).collect();
    let key = fingerprint(&ids);
    ids.iter().for_each(|id| memory.history(*id).message = Some(key));
    let withdraw = outdated.into_iter().filter(|old| !memory.depends_on(*old)).map(|old| format!("{old:x}")).collect();
    memory.save();

    let message = (!news.is_empty()).then(|| Incoming { key: Some(format!("{key:x}")), ..message::of(news, settings) });
    Handled {
        batch: Batch { messages: message.into_iter().collect(), withdraw },
        reason: Vec::from_iter(reasons).join("; "),
        response: None,
    }
}

/// For an event that is neither an alert nor a person's words: a drop, unless the settings ask for its kind.
pub fn other_event(kind: &str, lines: &[String]) -> Result<Handled> {
    let kind = words::plain(kind);
    if !Settings::read()?.also.contains(&kind) {
        return Ok(Handled::dropped(format!(
            "{kind} is not an alert. To get it, add to the config: also = [{kind:?}]"
        )));
    }
    let content = words::paragraph([&kind].into_iter().chain(lines));
    Ok(Handled::message(Incoming { meta: vec![("event".into(), kind)], ..Incoming::new(content) }))
}

/// The manifest of an adapter that is being installed as `name`.
pub fn manifest(name: &str, auth: &str, about: &str, next: &str) -> String {
    let secret = secret_name(name, if auth == "token" { "TOKEN" } else { "WEBHOOK_SECRET" });
    let next = next.replace("{path}", &format!("/{name}")).replace("{secret}", &secret);
    format!("about = {about:?}\nnext = {next:?}\n[source]\npath = \"/{name}\"\nauth = {auth:?}\nsecret = {secret:?}")
}
