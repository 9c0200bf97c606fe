//! Signs replies, refuses gossip, and panics on "boom".

use sluice_guest::{Reply, ReplyDecision, Result};

fn censor(reply: Reply) -> Result<ReplyDecision> {
    assert!(!reply.text.contains("boom"), "the fuse was lit");
    if reply.text.contains("gossip") {
        return Ok(ReplyDecision::Drop("not for outsiders".into()));
    }
    Ok(ReplyDecision::Replace(format!("{} (checked)", reply.text)))
}

sluice_guest::reply_filter!(censor);
