//! From the agent's text to what may be sent.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::step;
use crate::hub::{Setup, Source};
use crate::message::{Decided, Step};
use crate::sandbox::{Guest, Reply, ReplyDecision, Role};

/// Rewrites the reply. After an error, nothing may be sent.
pub async fn outbound(setup: &Setup, source: &Source, reply: &mut Reply) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for name in source.chain.iter().map(|stage| &stage.guest) {
        let guest = ready(setup, name)?;
        if !guest.has(Role::ReplyFilter) {
            continue;
        }
        let call = guest.on_reply(reply).await;
        let decided = match &call.result {
            Ok(ReplyDecision::Pass) => Decided::Pass,
            Ok(ReplyDecision::Replace(text)) => {
                ensure!(!text.trim().is_empty(), "not sent: the guest {name} left no text");
                reply.text.clone_from(text);
                Decided::Replace
            }
            Ok(ReplyDecision::Drop(reason)) => bail!("not sent: the guest {name} refused it: {reason}"),
            Err(why) => bail!("not sent: the guest {name} failed: {why}"),
        };
        steps.push(step(name, &call, decided, ""));
    }
    Ok(steps)
}

pub fn replier<'a>(setup: &'a Setup, name: &str) -> Result<&'a Arc<Guest>> {
    let guest = ready(setup, name)?;
    ensure!(guest.has(Role::Replier), "not sent: the guest {name} is not a replier");
    Ok(guest)
}

fn ready<'a>(setup: &'a Setup, name: &str) -> Result<&'a Arc<Guest>> {
    setup.guest(name).map_err(|hold| anyhow!("not sent: the guest {name} is not ready: {}", hold.reason))
}
