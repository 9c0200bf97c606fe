//! The agent's `reply`: through the filters, onto the disk, and out.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Hub;
use super::agent_tools::from_guest;
use super::chat::MESSAGE_ID;
use super::conversation::{Conversation, Filtered};
use crate::ledger::News;
use crate::message::parse_id;
use crate::sandbox::{File, Outgoing};
use crate::store::NewReply;
use crate::wire::{SessionId, ToolOutput, Upload};
use crate::{pipeline, tools};

impl Hub {
    pub(super) async fn reply(
        self: &Arc<Self>,
        session: SessionId,
        arguments: tools::Reply,
        files: Vec<Upload>,
    ) -> Result<ToolOutput> {
        let conversation = self.conversation(&arguments.chat_id).await?;
        let (chat, answered) = (conversation.id, arguments.reply_to.as_deref().and_then(parse_id));
        let acked = self.ledger.ask(move |books| books.ack_by_reply(session, chat, answered)).await?;
        let sent = from_guest(self.send_reply(session, &conversation, arguments, files).await);
        let text = format!("{}\n{}", sent.text, acked.text).trim_end().into();
        Ok(ToolOutput { text, is_error: sent.is_error, ..acked })
    }

    async fn send_reply(
        self: &Arc<Self>,
        session: SessionId,
        conversation: &Conversation,
        tools::Reply { text, reply_to, .. }: tools::Reply,
        uploads: Vec<Upload>,
    ) -> Result<String> {
        let (source, outlet) = (conversation.source()?, conversation.outlet().await?);
        ensure!(outlet.is_some() || uploads.is_empty(), "not sent: the source {} cannot carry files", source.name);
        let replier = if outlet.is_none() { pipeline::replier(&conversation.setup, source)? } else { None };

        let mut files = Vec::new();
        for Upload { name, base64 } in uploads {
            let file = files.push_mut(File { name, bytes: BASE64_STANDARD.decode(base64)? });
            conversation.screen(file).await.with_context(|| format!("cannot attach {}", file.name))?;
        }
        let names = files.iter().map(|file| file.name.clone()).reduce(|names, name| names + "\n" + &name);
        let facts = [("reply_to", reply_to.clone()), ("files", names)];
        let Filtered { reply, steps, scope } = conversation.filter(text, &facts).await?;
        let row = NewReply {
            source: reply.source.clone(),
            recipient: conversation.chat.opener.clone(),
            chat: conversation.id,
            reply_to: reply_to.clone(),
            session,
            steps,
            text: reply.text.clone(),
            by_guest: outlet.is_some() || replier.is_some(),
        };
        let stored = self.ledger.write(move |books| {
            books.store.put_reply(&row, books.now)?;
            books.announce(News::Reply { source: row.source, recipient: row.recipient });
            books.keep(scope.drafts)
        });
        stored.await.context("not sent")?;

        if let Some((messenger, chat)) = outlet {
            self.typing.stop(conversation.id);
            let quoted = reply_to.filter(|_| source.config.replies_to().is_none());
            let reply_to = self.message_id(conversation, quoted).await?;
            let outgoing = Outgoing { chat, text: reply.text, reply_to, buttons: Vec::new(), files };
            return Ok(format!("sent as message_id {}", messenger.post(outgoing, Some(session)).await?.join(", ")));
        }
        let Some(guest) = replier else { return Ok("sent".into()) };
        let mut scope = self.adapters_scope(&reply.source);
        let call = guest.send(&reply, &mut scope).await;
        self.conclude("the replier", call, scope).await
    }

    /// The platform's id for what `reply_to` names: an event of this conversation, or else a message.
    async fn message_id(&self, conversation: &Conversation, reply_to: Option<String>) -> Result<Option<String>> {
        let Some(event) = reply_to.as_deref().and_then(parse_id) else { return Ok(reply_to) };
        let chat = conversation.id;
        let found = self.ledger.ask(move |books| match books.store.filtered(event)? {
            Some(filtered) if filtered.chat == chat => books.store.original(event),
            _ => Ok(None),
        });
        let mut meta = found.await?.into_iter().flat_map(|original| original.arrival.envelope.meta);
        Ok(meta.find(|(key, _)| key == MESSAGE_ID).map(|(_, id)| id).or(reply_to))
    }
}
