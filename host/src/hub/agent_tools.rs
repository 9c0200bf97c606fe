//! Carries out the agent's tool calls.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;

use super::Hub;
use crate::event::PAGE;
use crate::message::{EventId, parse_id};
use crate::sandbox::{Call, Scope};
use crate::wire::{JsonObject, SessionId, ToolOutput, Upload};
use crate::{text, tools};

impl Hub {
    pub(super) async fn call_tool(
        self: &Arc<Self>,
        session: SessionId,
        name: &str,
        arguments: JsonObject,
        files: Vec<Upload>,
    ) -> Result<ToolOutput> {
        match name {
            tools::REPLY => self.reply(session, parse(arguments)?, files).await,
            tools::ACK => {
                let tools::Ack { event_ids } = parse(arguments)?;
                ensure!(!event_ids.is_empty(), "event_ids is empty: give the event_id of each event");
                let ids = event_ids.iter().map(|id| event_id(id)).collect::<Result<Vec<_>>>()?;
                Ok(self.ledger.ask(move |books| books.ack(session, &ids)).await?)
            }
            tools::INBOX => match parse(arguments)? {
                tools::Inbox { event_id: Some(id), offset } => {
                    let id = event_id(&id)?;
                    Ok(self.ledger.ask(move |books| books.read_event(session, id, offset.unwrap_or(0))).await?)
                }
                tools::Inbox { offset: Some(1..), .. } => bail!("offset needs an event_id"),
                _ => Ok(self.ledger.ask(move |books| books.inbox(session)).await?),
            },
            _ => {
                self.ledger.tell(move |books| books.called_a_tool(session));
                let said = match name {
                    tools::EDIT_MESSAGE => self.edit_message(parse(arguments)?).await,
                    tools::REACT => self.react(parse(arguments)?).await,
                    tools::DOWNLOAD_ATTACHMENT => self.download_attachment(parse(arguments)?).await,
                    tools::FETCH_MESSAGES => self.fetch_messages(parse(arguments)?).await,
                    _ => self.call_guest_tool(name, arguments).await,
                };
                Ok(from_guest(said))
            }
        }
    }

    async fn call_guest_tool(&self, name: &str, arguments: JsonObject) -> Result<String> {
        let setup = self.setup.subscribe().wait_for(|setup| !setup.tools_are_loading()).await?.clone();
        let (owner, guest, tool) = setup.tool(name).with_context(|| format!("there is no tool {name:?}"))?;
        let arguments = arguments.into();
        tool.check(&arguments)?;
        let mut scope = Scope::default();
        let call = guest.call_tool(name, &arguments.to_string(), &mut scope).await;
        self.conclude(&format!("the guest {owner}"), call, scope).await
    }

    /// Stores what a call wrote if it worked, and tells the operator if it did not.
    pub(super) async fn conclude<T>(&self, who: &str, call: Call<T>, scope: Scope) -> Result<T> {
        match call.result {
            Ok(result) => {
                // The call has had its effect, so the agent must not take it for a failure.
                if let Err(error) = self.ledger.write(|books| books.keep(scope.drafts)).await {
                    self.report(&format!("what {who} wrote to its store is lost: {error}"));
                }
                Ok(result)
            }
            Err(why) => {
                self.report(format!("{who} failed: {why}\n{}", call.log).trim_end());
                bail!("{who} failed: {why}")
            }
        }
    }
}

fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_path_to_error::deserialize(serde_json::Value::from(arguments)).context("bad arguments")
}

fn event_id(text: &str) -> Result<EventId> {
    parse_id(text).with_context(|| format!("{text:?} is not an event_id"))
}

/// A result that may hold a guest's words.
pub(super) fn from_guest(result: Result<String>) -> ToolOutput {
    let is_error = result.is_err();
    let said = result.unwrap_or_else(|error| format!("{error:#}"));
    let start = text::inert(text::cut(&said, PAGE));
    let text = if said.len() > PAGE { format!("{start}\n[cut: {} bytes in all]", said.len()) } else { start.into() };
    ToolOutput { is_error, ..ToolOutput::text(text) }
}
