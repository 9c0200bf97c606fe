use sluice_guest::*;
fn f(_: Message) -> Result<Decision> { let _: serde_json::Value = config()?; Ok(Decision::Pass) }
fn r(_: Reply) -> Result<ReplyDecision> { Ok(ReplyDecision::Pass) }
filter!(f);
reply_filter!(r);
