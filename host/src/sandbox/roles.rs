//! The roles that a guest can export, and a typed call for each function.

use std::collections::BTreeSet;
use std::marker::PhantomData;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use wasmtime::Store;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, ComponentExportIndex, ComponentNamedList, Instance, Lift, Lower, TypedFunc};

use super::bindings::{
    ChatMessage, Decision, Handled, Message, Outgoing, Posted, Reply, ReplyDecision, Request, Stop, Tool,
};
use super::state::State;
use super::{Call, Guest, Scope, limits};
use crate::message::name_of;

const PACKAGE: &str = "sluice:channel/";
const VERSION: &str = "0.1.0";
/// Versions that start like this are compatible with ours.
const SERIES: &str = "0.1.";

/// Named as its interface is.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Filter,
    ReplyFilter,
    Replier,
    Tools,
    Webhook,
    Listener,
    Messenger,
    History,
    Setup,
    Manifest,
}

/// A function of a role, with its parameters and result.
pub struct Function<P, R>(Role, &'static str, PhantomData<(P, R)>);

impl<P, R> Function<P, R> {
    /// A messenger renders and copies before its first request, and that is part of using the network.
    pub fn is_for_chat(&self) -> bool {
        matches!(self.0, Role::Messenger | Role::History)
    }
}

type Fallible<T> = (Result<T, String>,);

const ON_MESSAGE: Function<(&Message,), Fallible<Decision>> = Function(Role::Filter, "on-message", PhantomData);
const ON_REPLY: Function<(&Reply,), Fallible<ReplyDecision>> = Function(Role::ReplyFilter, "on-reply", PhantomData);
const SEND: Function<(&Reply,), Fallible<String>> = Function(Role::Replier, "send", PhantomData);
const LIST_TOOLS: Function<(), (Vec<Tool>,)> = Function(Role::Tools, "list-tools", PhantomData);
const CALL_TOOL: Function<(&str, &str), Fallible<String>> = Function(Role::Tools, "call-tool", PhantomData);
const ON_REQUEST: Function<(&Request,), Fallible<Handled>> = Function(Role::Webhook, "on-request", PhantomData);
const LISTEN: Function<(), (Stop,)> = Function(Role::Listener, "listen", PhantomData);
const POST: Function<(&Outgoing,), (Posted,)> = Function(Role::Messenger, "post", PhantomData);
const EDIT: Function<(&str, &str, &str), Fallible<()>> = Function(Role::Messenger, "edit", PhantomData);
const REACT: Function<(&str, &str, &str), Fallible<()>> = Function(Role::Messenger, "react", PhantomData);
const TYPING: Function<(&str,), Fallible<u32>> = Function(Role::Messenger, "typing", PhantomData);
const DOWNLOAD: Function<(&str,), Fallible<Vec<u8>>> = Function(Role::Messenger, "download", PhantomData);
const DIRECT_CHAT: Function<(&str,), Fallible<String>> = Function(Role::Messenger, "direct-chat", PhantomData);
const FETCH: Function<(&str, u32), Fallible<Vec<ChatMessage>>> = Function(Role::History, "fetch", PhantomData);
const CHECK: Function<(), Fallible<()>> = Function(Role::Setup, "check", PhantomData);
const DESCRIBE: Function<(&str,), Fallible<String>> = Function(Role::Manifest, "describe", PhantomData);

impl Guest {
    pub async fn on_message(&self, message: &Message, scope: &mut Scope) -> Call<Decision> {
        self.call(ON_MESSAGE, (message,), message.content.len(), scope).await.flatten()
    }

    pub async fn on_reply(&self, reply: &Reply, scope: &mut Scope) -> Call<ReplyDecision> {
        self.call(ON_REPLY, (reply,), reply.text.len(), scope).await.flatten()
    }

    pub async fn send(&self, reply: &Reply, scope: &mut Scope) -> Call<String> {
        self.call(SEND, (reply,), reply.text.len(), scope).await.flatten()
    }

    pub async fn call_tool(&self, name: &str, arguments: &str, scope: &mut Scope) -> Call<String> {
        self.call(CALL_TOOL, (name, arguments), arguments.len(), scope).await.flatten()
    }

    pub async fn on_request(&self, request: &Request, scope: &mut Scope) -> Call<Handled> {
        self.call(ON_REQUEST, (request,), request.body.len(), scope).await.flatten()
    }

    pub async fn listen(&self, scope: &mut Scope) -> Call<(Stop,)> {
        self.call(LISTEN, (), limits::BODY_BYTES, scope).await
    }

    pub async fn post(&self, outgoing: &Outgoing, scope: &mut Scope) -> Call<(Posted,)> {
        let files: usize = outgoing.files.iter().map(|file| file.bytes.len()).sum();
        self.call(POST, (outgoing,), outgoing.text.len() + files, scope).await
    }

    pub async fn edit(&self, chat: &str, message_id: &str, text: &str, scope: &mut Scope) -> Call<()> {
        self.call(EDIT, (chat, message_id, text), text.len(), scope).await.flatten()
    }

    pub async fn react(&self, chat: &str, message_id: &str, emoji: &str, scope: &mut Scope) -> Call<()> {
        self.call(REACT, (chat, message_id, emoji), 0, scope).await.flatten()
    }

    pub async fn typing(&self, chat: &str, scope: &mut Scope) -> Call<u32> {
        self.call(TYPING, (chat,), 0, scope).await.flatten()
    }

    pub async fn download(&self, attachment_id: &str, scope: &mut Scope) -> Call<Vec<u8>> {
        self.call(DOWNLOAD, (attachment_id,), limits::BODY_BYTES, scope).await.flatten()
    }

    pub async fn direct_chat(&self, sender: &str, scope: &mut Scope) -> Call<String> {
        self.call(DIRECT_CHAT, (sender,), 0, scope).await.flatten()
    }

    pub async fn fetch(&self, chat: &str, limit: u32, scope: &mut Scope) -> Call<Vec<ChatMessage>> {
        self.call(FETCH, (chat, limit), 0, scope).await.flatten()
    }

    pub async fn describe(&self, name: &str) -> Call<String> {
        self.call(DESCRIBE, (name,), 0, &mut Scope::default()).await.flatten()
    }

    pub(super) async fn list_tools(&self) -> Call<(Vec<Tool>,)> {
        self.call(LIST_TOOLS, (), 0, &mut Scope::default()).await
    }

    pub(super) async fn check(&self) -> Call<()> {
        self.call(CHECK, (), 0, &mut Scope::default()).await.flatten()
    }
}

/// Where a component keeps the functions of its roles.
pub struct Exports {
    pub roles: BTreeSet<Role>,
    functions: Vec<(Role, String, ComponentExportIndex)>,
}

impl Exports {
    pub fn of(component: &Component) -> Result<Self> {
        let engine = component.engine();
        let mut exports = Self { roles: BTreeSet::new(), functions: Vec::new() };
        for (name, export) in component.component_type().exports(engine) {
            let Some(role) = role_of(name)? else { continue };
            let ComponentItem::ComponentInstance(interface) = export.ty else {
                bail!("its export {name} is not an interface, as it is in {PACKAGE}{}@{VERSION}", name_of(role));
            };
            let parent = component.get_export_index(None, name);
            for (function, _) in interface.exports(engine) {
                let index = component.get_export_index(parent.as_ref(), function);
                exports.functions.extend(index.map(|index| (role, function.to_owned(), index)));
            }
            exports.roles.insert(role);
        }
        ensure!(!exports.roles.is_empty(), "it exports no role: export one such as {PACKAGE}filter@{VERSION}");
        Ok(exports)
    }

    pub fn typed<P, R>(
        &self,
        function: &Function<P, R>,
        store: &mut Store<State>,
        instance: &Instance,
    ) -> Result<TypedFunc<P, R>>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        let &Function(role, name, _) = function;
        let index = self.functions.iter().find(|(of, found, _)| *of == role && found == name);
        let typed = index.context("it is missing").and_then(|(.., index)| Ok(instance.get_typed_func(store, index)?));
        typed.with_context(|| {
            format!(
                "its `{name}` has the wrong type for {PACKAGE}{}@{VERSION}: rebuild it with this version's WIT",
                name_of(role)
            )
        })
    }

    /// A role of the wrong type is an error, never an absent role.
    pub fn check_types(&self, store: &mut Store<State>, instance: &Instance) -> Result<()> {
        for role in &self.roles {
            match role {
                Role::Filter => _ = self.typed(&ON_MESSAGE, store, instance)?,
                Role::ReplyFilter => _ = self.typed(&ON_REPLY, store, instance)?,
                Role::Replier => _ = self.typed(&SEND, store, instance)?,
                Role::Tools => {
                    _ = (self.typed(&LIST_TOOLS, store, instance)?, self.typed(&CALL_TOOL, store, instance)?)
                }
                Role::Manifest => _ = self.typed(&DESCRIBE, store, instance)?,
                Role::Webhook => _ = self.typed(&ON_REQUEST, store, instance)?,
                Role::Listener => _ = self.typed(&LISTEN, store, instance)?,
                Role::Messenger => {
                    _ = (self.typed(&POST, store, instance)?, self.typed(&EDIT, store, instance)?);
                    _ = (self.typed(&REACT, store, instance)?, self.typed(&TYPING, store, instance)?);
                    _ = (self.typed(&DOWNLOAD, store, instance)?, self.typed(&DIRECT_CHAT, store, instance)?);
                }
                Role::History => _ = self.typed(&FETCH, store, instance)?,
                Role::Setup => _ = self.typed(&CHECK, store, instance)?,
            }
        }
        Ok(())
    }
}

/// `None` for an export that is not ours.
fn role_of(export: &str) -> Result<Option<Role>> {
    let Some(ours) = export.strip_prefix(PACKAGE) else { return Ok(None) };
    let (interface, version) = ours.split_once('@').unwrap_or((ours, ""));
    ensure!(
        version.starts_with(SERIES),
        "it exports {export}, but this Sluice speaks version {VERSION}: rebuild it with this version's WIT"
    );
    let role = serde_json::from_value(interface.into());
    role.map(Some).ok().with_context(|| format!("it exports {export}, which is no role in version {VERSION}"))
}
