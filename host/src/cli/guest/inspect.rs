//! `sluice guest inspect` and `sluice guest list`.

use anyhow::Result;
use serde_json::json;

use super::subject::Subject;
use crate::cli::Format;
use crate::cli::terminal::{block, print_json, say, table};
use crate::config::Config;
use crate::home::Home;
use crate::hub::folder;
use crate::manifest::Manifest;
use crate::message::name_of;
use crate::sandbox::Bundled;
use crate::wire::JsonObject;

pub async fn run(home: &Home, given: Option<&str>, format: Format) -> Result<()> {
    let subject = Subject::find(home, given)?;
    let guest = subject.load(&JsonObject::new()).await?;
    let manifest = Manifest::of(&guest, &subject.name).await?;
    let roles: Vec<_> = guest.roles().map(name_of).collect();
    let (size, imports, requests) = (subject.wasm.bytes.len(), guest.imports(), manifest.requests());
    if format.json {
        return print_json(&json!({
            "name": subject.name, "about": manifest.about, "digest": guest.digest, "bytes": size,
            "roles": roles, "imports": imports, "requests": requests,
        }));
    }
    say!("{}", subject.name);
    block(&manifest.about);
    table([
        ["sha256".into(), guest.digest.clone()],
        ["size".into(), format!("{size} bytes")],
        ["roles".into(), roles.join(", ")],
    ]);
    say!("\nAsks for{}", if requests.is_empty() { " no grants" } else { "" });
    table(requests.into_iter().map(|request| [request]));
    say!("\nImports (an import grants nothing)");
    table(imports.into_iter().map(|import| [import]));
    Ok(())
}

pub fn list(home: &Home, format: Format) -> Result<()> {
    let installed = folder::wanted(&Config::load(home).config.unwrap_or_default(), &home.guests())?;
    let mut rows = Vec::new();
    for (name, wanted) in &installed {
        let how = if wanted.dropped_in { "dropped in: filters every source" } else { "named in sluice.toml" };
        rows.push([name.clone(), wanted.origin.to_string(), how.into()]);
    }
    for bundled in Bundled::all().iter().filter(|bundled| !installed.contains_key(bundled.name)) {
        rows.push([bundled.name.into(), "bundled".into(), format!("not in use: `sluice add {}`", bundled.name)]);
    }
    if format.json {
        let rows = rows.iter().map(|[name, origin, how]| json!({ "name": name, "origin": origin, "use": how }));
        return print_json(&rows.collect::<Vec<_>>());
    }
    table(rows);
    Ok(())
}
