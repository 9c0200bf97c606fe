//! The starter's filter as an Extism plug-in. Extism passes bytes, so the message is JSON.

use extism_pdk::{FnResult, Json, config, plugin_fn};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
struct Message {
    source: String,
    sender: String,
    content: String,
    meta: Vec<(String, String)>,
    topic: Option<String>,
    urgent: bool,
}

#[derive(Serialize)]
enum Decision {
    Pass,
    Replace(Message),
    Drop(String),
}

#[plugin_fn]
pub fn shorten(Json(mut message): Json<Message>) -> FnResult<Json<Decision>> {
    let max_chars = config::get("max_chars")?.map_or(Ok(2000), |text| text.parse())?;
    if message.content.is_empty() {
        return Ok(Json(Decision::Drop("empty".into())));
    }
    let Some((end, _)) = message.content.char_indices().nth(max_chars) else {
        return Ok(Json(Decision::Pass));
    };
    message.content.replace_range(end.., "…");
    message.meta.push(("shortened".into(), "true".into()));
    Ok(Json(Decision::Replace(message)))
}
