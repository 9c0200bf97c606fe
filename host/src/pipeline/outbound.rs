//! From the agent's text to what may be sent.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::step;
use crate::config::SourceConfig;
use crate::hub::{Setup, Source};
use crate::message::{Decided, Step};
use crate::sandbox::{Guest, Reply, ReplyDecision, Role, Scope};

/// Rewrites the reply. After an error, nothing may be sent.
pub async fn outbound(setup: &Setup, source: &Source, reply: &mut Reply, scope: &mut Scope) -> Result<Vec<Step>> {
    let mut names: Vec<_> = source.chain.iter().map(|stage| &stage.guest).collect();
    // Sent through another source, it also passes the filters that only that one has.
    let carrier = source.config.replies_to().and_then(|person| setup.sources.get(&person.source));
    for stage in carrier.iter().flat_map(|carrier| &carrier.chain) {
        if !names.contains(&&stage.guest) {
            names.push(&stage.guest);
        }
    }
    let mut steps = Vec::new();
    for name in names {
        let guest = ready(setup, name)?;
        if guest.has(Role::ReplyFilter) {
            let Step { decision, reason, .. } = steps.push_mut(filter_reply(name, guest, reply, scope).await);
            ensure!(*decision != Decided::Drop, "not sent: the guest {name} refused it: {reason}");
            ensure!(*decision != Decided::Failed, "not sent: the guest {name} failed: {reason}");
        }
    }
    Ok(steps)
}

pub async fn filter_reply(name: &str, guest: &Guest, reply: &mut Reply, scope: &mut Scope) -> Step {
    let call = guest.on_reply(reply, scope).await;
    let (decided, reason) = match &call.result {
        Ok(ReplyDecision::Pass) => (Decided::Pass, ""),
        Ok(ReplyDecision::Replace(text)) if text.trim().is_empty() => (Decided::Failed, "it left no text"),
        Ok(ReplyDecision::Replace(text)) => {
            reply.text.clone_from(text);
            (Decided::Replace, "")
        }
        Ok(ReplyDecision::Drop(reason)) => (Decided::Drop, reason.as_str()),
        Err(why) => (Decided::Failed, why.as_str()),
    };
    step(name, &call, decided, reason)
}

/// The guest that sends a source's replies; `None` if its senders read them over HTTP.
pub fn replier<'a>(setup: &'a Setup, source: &Source) -> Result<Option<&'a Arc<Guest>>> {
    let SourceConfig { replier, adapter, .. } = &source.config;
    let guest = replier.as_ref().or(adapter.as_ref()).map(|name| ready(setup, name)).transpose()?;
    let guest = guest.filter(|guest| guest.has(Role::Replier));
    if let (None, Some(name)) = (guest, replier) {
        bail!("not sent: the guest {name} is not a replier");
    }
    ensure!(guest.is_some() || source.config.has_stream(), "not sent: the source {} is one-way", source.name);
    Ok(guest)
}

fn ready<'a>(setup: &'a Setup, name: &str) -> Result<&'a Arc<Guest>> {
    setup.guest(name).map_err(|hold| anyhow!("not sent: the guest {name} is not ready: {}", hold.reason))
}
