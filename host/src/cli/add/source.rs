//! The source that an adapter's manifest asks for.

use anyhow::Result;

use crate::config::edit::{self, Editor};
use crate::manifest::Manifest;
use crate::pipeline;

/// Writes `[sources.NAME]`, keeping what the user has changed in it. Returns its way in, in plain words.
pub fn write(editor: &mut Editor, name: &str, manifest: &Manifest, allow: &[String]) -> Result<String> {
    let asked = manifest.lines("source");
    let text = |key: &str| asked.iter().find(|(other, _)| other == key).and_then(|(_, value)| value.as_str());
    let table = editor.table("sources", name)?;
    let is_new = table.is_empty();
    edit::set(table, "adapter", name.into());

    if text("path").is_none() {
        ["path", "auth", "secret", "tokens", "hmac"].into_iter().for_each(|key| drop(table.remove(key)));
    } else if !table.contains_key("path") {
        for (key, value) in &asked {
            match key.as_str() {
                "secret" if text("auth") == Some("token") => {
                    edit::set(edit::inner_table(table, "tokens")?, name, value.clone())
                }
                _ => edit::set(table, key, value.clone()),
            }
        }
    }
    for sender in allow {
        pipeline::check_label("a sender", sender).map_err(anyhow::Error::msg)?;
        edit::add_to_list(table, "allow", sender);
    }
    if is_new {
        edit::add_to_list(table, "filters", "redact");
    }
    let written = |key| table.get(key).and_then(|item| item.as_str());
    Ok(match written("path").zip(written("auth")) {
        Some((path, auth)) => format!("take requests at {path}, under auth = {auth:?}"),
        None => "run all the time, and bring messages by itself".into(),
    })
}
