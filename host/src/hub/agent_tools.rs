//! Carries out the agent's tool calls.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;

use super::Hub;
use crate::event::PAGE;
use crate::ledger::News;
use crate::message::{EventId, parse_chat_label, parse_id};
use crate::sandbox::{Call, Scope};
use crate::store::NewReply;
use crate::wire::{JsonObject, SessionId, ToolOutput};
use crate::{pipeline, sandbox, text, tools};

impl Hub {
    pub(super) async fn call_tool(
        self: &Arc<Self>,
        session: SessionId,
        name: &str,
        arguments: JsonObject,
    ) -> Result<ToolOutput> {
        match name {
            tools::REPLY => self.reply(session, parse(arguments)?).await,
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
                self.call_guest_tool(name, arguments).await
            }
        }
    }

    async fn reply(self: &Arc<Self>, session: SessionId, arguments: tools::Reply) -> Result<ToolOutput> {
        let tools::Reply { chat_id, text, reply_to } = arguments;
        ensure!(!text.trim().is_empty(), "text is empty");
        let unknown = || format!("there is no conversation {chat_id:?}: pass the chat_id of the event that you answer");
        let chat = parse_chat_label(&chat_id).with_context(unknown)?;
        let found = self.ledger.ask(move |books| books.store.chat(chat)).await?.with_context(unknown)?;

        let answered = reply_to.as_deref().and_then(parse_id);
        let mut output = self.ledger.ask(move |books| books.ack_by_reply(session, chat, answered)).await?;
        let meta =
            [("chat_id".into(), chat_id.clone())].into_iter().chain(reply_to.clone().map(|to| ("reply_to".into(), to)));
        let draft = sandbox::Reply {
            source: found.source,
            recipient: found.opener,
            chat: found.name.unwrap_or(chat_id),
            text,
            meta: meta.collect(),
        };
        let sent = self.send_reply(draft, NewReply { chat, reply_to, session, ..NewReply::default() }).await;
        output.is_error = sent.is_err();
        let said = sent.unwrap_or_else(|error| format!("{error:#}"));
        output.text = format!("{}\n{}", from_guest(&said), output.text).trim_end().into();
        Ok(output)
    }

    async fn send_reply(self: &Arc<Self>, mut reply: sandbox::Reply, row: NewReply) -> Result<String> {
        let setup = self.settled(&reply.source).await;
        let source = setup.sources.get(&reply.source).filter(|source| source.gate.admits(&reply.recipient));
        let source =
            source.context("not sent: that conversation is closed, because its sender is no longer allowed")?;
        let replier = pipeline::replier(&setup, source)?;
        let mut scope = Scope::default();
        let steps = pipeline::outbound(&setup, source, &mut reply, &mut scope).await?;

        let (source, recipient) = (reply.source.clone(), reply.recipient.clone());
        let row = NewReply { source, recipient, steps, text: reply.text.clone(), by_guest: replier.is_some(), ..row };
        let stored = self.ledger.write(move |books| {
            books.store.put_reply(&row, books.now)?;
            books.announce(News::Reply { source: row.source, recipient: row.recipient });
            books.keep(scope.drafts)
        });
        stored.await.context("not sent")?;
        let Some(guest) = replier else { return Ok("sent".into()) };
        let mut scope = self.adapters_scope(&reply.source);
        let call = guest.send(&reply, &mut scope).await;
        self.conclude("the replier", call, scope).await
    }

    async fn call_guest_tool(&self, name: &str, arguments: JsonObject) -> Result<ToolOutput> {
        let setup = self.setup.subscribe().wait_for(|setup| !setup.tools_are_loading()).await?.clone();
        let (owner, guest, tool) = setup.tool(name).with_context(|| format!("there is no tool {name:?}"))?;
        let arguments = arguments.into();
        tool.check(&arguments)?;
        let mut scope = Scope::default();
        let call = guest.call_tool(name, &arguments.to_string(), &mut scope).await;
        Ok(match self.conclude(&format!("the guest {owner}"), call, scope).await {
            Ok(text) => ToolOutput::text(from_guest(&text)),
            Err(error) => ToolOutput::error(from_guest(&format!("{error:#}"))),
        })
    }

    /// Stores what a call wrote if it worked, and tells the operator if it did not.
    async fn conclude<T>(&self, who: &str, call: Call<T>, scope: Scope) -> Result<T> {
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

fn from_guest(said: &str) -> String {
    let start = text::inert(text::cut(said, PAGE));
    if said.len() > PAGE { format!("{start}\n[cut: {} bytes in all]", said.len()) } else { start.into() }
}
