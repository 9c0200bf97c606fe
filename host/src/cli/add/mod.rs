//! `sluice add`: shows what a guest asks for, and on consent writes it into sluice.toml.

mod connect;
mod secrets;
mod source;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::guest::subject::{self, Subject};
use super::terminal::{block, confirm, say, table};
use crate::config::edit::{self, Editor};
use crate::config::{Config, Secrets};
use crate::home::{self, Home};
use crate::manifest::Manifest;
use crate::message::name_of;
use crate::sandbox::{Bundled, Guest, Role};
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// A .wasm file, or a bundled guest's name from `sluice guest list`
    guest: String,
    /// Install it under this name, to have it twice
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    /// The source whose messages it filters, or whose replies it sends [default for a filter: all]
    #[arg(long)]
    source: Option<String>,
    /// One setting of the guest; the value is TOML, or else a string
    #[arg(long, value_name = "KEY=VALUE", value_parser = subject::setting)]
    set: Vec<(String, toml_edit::Value)>,
    /// For an adapter that can: fetch events, for a machine with no public address
    #[arg(long)]
    poll: bool,
    /// For an adapter: a sender whose messages reach the agent
    #[arg(long, value_name = "SENDER", value_delimiter = ',')]
    allow: Vec<String>,
    /// Tie its grants to this very file, by SHA-256
    #[arg(long)]
    pin: bool,
    /// Grant what it asks for, without asking you
    #[arg(long, short)]
    yes: bool,
}

struct Plan {
    args: Args,
    subject: Subject,
    /// The bundled guest that it is an instance of.
    bundled: Option<&'static str>,
    guest: Guest,
    manifest: Manifest,
}

pub async fn run(home: &Home, mut args: Args) -> Result<()> {
    args.set.extend(args.poll.then(|| ("poll".into(), true.into())));
    let before = Config::read(home)?;
    let plan = Plan::new(home, &before, args).await?;
    let name = &plan.subject.name;
    let mut editor = Editor::open(home)?;
    let uses = plan.write_into(&mut editor)?;
    let after = editor.result()?;

    say!("{name} ({}), sha256 {}", plan.guest.roles().map(name_of).collect::<Vec<_>>().join(", "), plan.guest.digest);
    block(&plan.manifest.about);
    say!("\nIt would be allowed to:");
    table(uses.into_iter().chain(plan.manifest.requests()).map(|request| [request]));
    let secrets = Secrets::load(home);
    let source = after.sources.get(name).filter(|_| plan.manifest.source.is_some());
    let needed = plan.manifest.guest.secrets.keys().chain(source.into_iter().flat_map(|source| source.secret_names()));
    let needed: BTreeSet<_> = needed.collect();
    for secret in needed.iter().filter(|secret| secrets.get(secret).is_ok()) {
        say!("Take care: you already have a secret {secret}, and it would act with that one.");
    }
    ensure!(plan.args.yes || confirm("Add it?")?, "nothing was added: answer y, or pass --yes");

    // What to do in a service may tell where its secret comes from. A listener's next step needs it connected.
    let listener = source.filter(|source| source.path.is_none());
    if listener.is_none() {
        block(&plan.manifest.next);
    }
    for secret in &needed {
        secrets::ask(home, secret, source, !plan.args.yes)?;
    }
    // The settings first: alone, the file would filter every source.
    editor.save()?;
    if plan.bundled.is_none() {
        home::replace_file(&home.guests().join(format!("{name}.wasm")), &plan.subject.wasm.bytes)?;
    }
    say!("Added {name} to {}.", home.config().display());
    let secrets = Secrets::load(home);
    match listener.filter(|_| needed.iter().all(|secret| secrets.get(secret).is_ok())) {
        Some(source) => {
            let needs_pairing = plan.guest.has(Role::Messenger) && source.allow.is_empty();
            connect::run(home, name, &plan.manifest.next, needs_pairing).await
        }
        None => Ok(()),
    }
}

impl Plan {
    async fn new(home: &Home, config: &Config, args: Args) -> Result<Self> {
        let mut subject = Subject::find(home, Some(&args.guest))?;
        let bundled =
            Bundled::all().iter().find(|bundled| subject.wasm.is_bundled && bundled.digest == subject.wasm.digest);
        subject.name = args.name.clone().unwrap_or(subject.name);
        let name = &subject.name;
        ensure!(
            text::is_identifier(&name.replace('-', "_")),
            "{name:?} cannot name a guest: choose a plainer name with --as"
        );
        ensure!(
            Bundled::named(name).is_none() || bundled.is_some_and(|bundled| bundled.name == name),
            "a bundled guest is called {name}: choose another name with --as"
        );
        let existing = config.guests.get(name);
        ensure!(
            existing.is_none_or(|existing| existing
                .uses
                .as_deref()
                .is_none_or(|uses| bundled.is_some_and(|bundled| bundled.name == uses))),
            "another guest is called {name}: choose a name with --as"
        );
        subject.settings.config = existing.map(|existing| existing.config.clone()).unwrap_or_default();
        subject.settings.sha256 = None;

        let guest = subject.load(&subject::as_json(&args.set)?).await?;
        if let Err(error) = guest.check_settings().await {
            bail!("{name} was not added, because {error}. Give it settings with --set KEY=VALUE");
        }
        if let Some(source) = args.source.as_ref().filter(|source| !config.sources.contains_key(*source)) {
            bail!("there is no source {source}: `sluice status` lists them");
        }
        let manifest = Manifest::of(&guest, name).await?;
        ensure!(!args.poll || guest.has(Role::Listener), "{name} cannot poll");
        let is_taken = config.sources.get(name).is_some_and(|source| source.adapter.as_ref() != Some(name));
        ensure!(!is_taken || manifest.source.is_none(), "another source is called {name}: choose a name with --as");
        Ok(Self { args, bundled: bundled.map(|bundled| bundled.name), subject, guest, manifest })
    }

    /// Returns what it would be used for, in plain words.
    fn write_into(&self, editor: &mut Editor) -> Result<Vec<String>> {
        let name = self.subject.name.as_str();
        let table = editor.table("guests", name)?;
        if let Some(bundled) = self.bundled.filter(|bundled| *bundled != name) {
            edit::set(table, "use", bundled.into());
        }
        // New code gets what the user has just been shown, and nothing that older code had.
        for grant in Manifest::GRANTS {
            table.remove(grant);
        }
        self.manifest.lines("guest").into_iter().for_each(|(key, value)| edit::set(table, &key, value));
        if self.args.pin || table.contains_key("sha256") {
            edit::set(table, "sha256", self.guest.digest.as_str().into());
        }
        for (key, value) in &self.args.set {
            edit::set(edit::inner_table(table, "config")?, key, value.clone());
        }

        if self.manifest.source.is_some() {
            ensure!(self.args.source.is_none(), "{name} is a source of its own: name that with --as, not --source");
            return Ok(vec![source::write(editor, name, &self.manifest, &self.args.allow)?]);
        }
        ensure!(self.args.allow.is_empty(), "{name} is not an adapter, so it has no senders to --allow");
        let mut uses = Vec::new();
        if self.guest.has(Role::Filter) || self.guest.has(Role::ReplyFilter) {
            let source = self.args.source.as_deref();
            let table = if let Some(source) = source { editor.table("sources", source)? } else { editor.top() };
            edit::add_to_list(table, "filters", name);
            uses.push(format!(
                "read, change, drop and reroute the messages and replies of {}",
                source.unwrap_or("every source")
            ));
        }
        if self.guest.has(Role::Replier) {
            if let Some(source) = &self.args.source {
                edit::set(editor.table("sources", source)?, "replier", name.into());
                uses.push(format!("send the replies of {source}"));
            } else {
                ensure!(
                    !uses.is_empty() || self.manifest.guest.tools,
                    "{name} sends replies: say whose, with --source"
                );
            }
        }
        Ok(uses)
    }
}
