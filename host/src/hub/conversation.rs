//! A conversation that the agent has named, under the settings of this moment.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::chat::Messenger;
use super::{Hub, Setup, Source};
use crate::message::{ChatId, Decided, Step, chat_label, parse_chat_label};
use crate::sandbox::{File, Reply, Scope};
use crate::store::Chat;
use crate::{gate, pipeline};

/// How much of a file the filters get at once, so that a long one fits their time and memory.
const PIECE_BYTES: usize = 128 << 10;
/// What each piece shares with the next, so that no credential is only ever seen in halves.
const OVERLAP_BYTES: usize = 8 << 10;

pub struct Conversation {
    pub id: ChatId,
    pub chat: Chat,
    pub setup: Arc<Setup>,
    hub: Arc<Hub>,
}

/// The agent's text, as the filters passed it.
pub struct Filtered {
    pub reply: Reply,
    pub steps: Vec<Step>,
    pub scope: Scope,
}

impl Hub {
    pub(super) async fn conversation(self: &Arc<Self>, chat_id: &str) -> Result<Conversation> {
        let unknown = || format!("there is no conversation {chat_id:?}: pass the chat_id of the event that you answer");
        let id = parse_chat_label(chat_id).with_context(unknown)?;
        let mut chat = self.ledger.ask(move |books| books.store.chat(id)).await?.with_context(unknown)?;
        let setup = self.settled(&chat.source).await;
        if let Some(source) = setup.sources.get(&chat.source) {
            // One that people share stays open for those who are left.
            let is_allowed = |sender: &String| source.gate.admits_in(chat.group.as_deref(), sender);
            if !is_allowed(&chat.opener) {
                let speakers = self.ledger.ask(move |books| books.store.speakers(id)).await?;
                chat.opener = speakers.into_iter().find(is_allowed).unwrap_or(chat.opener);
            }
        }
        Ok(Conversation { id, chat, setup, hub: self.clone() })
    }
}

impl Conversation {
    /// Its source, if the conversation is still open.
    pub fn source(&self) -> Result<&Source> {
        let Chat { source, opener, group, .. } = &self.chat;
        let source = self.setup.sources.get(source).filter(|source| source.gate.admits_in(group.as_deref(), opener));
        source.context("not sent: that conversation is closed, because its sender is no longer allowed")
    }

    /// Its source, if that is also one that takes replies.
    pub fn two_way_source(&self) -> Result<&Source> {
        let source = self.source()?;
        ensure!(source.config.replies, "not sent: the source {} is one-way", source.name);
        Ok(source)
    }

    /// What its source calls it.
    pub fn name(&self) -> String {
        self.chat.name.clone().unwrap_or_else(|| chat_label(self.id))
    }

    /// The messenger of its own source.
    pub fn messenger(&self) -> Result<Messenger> {
        let source = self.source()?;
        self.hub.messenger(&self.setup, source)?.with_context(|| format!("the source {} is not a chat", source.name))
    }

    /// The messenger and the chat that its replies go to, if they go to a chat.
    pub async fn outlet(&self) -> Result<Option<(Messenger, String)>> {
        let source = self.two_way_source()?;
        let Some(person) = source.config.replies_to() else {
            let messenger = self.hub.messenger(&self.setup, source)?.filter(|_| source.config.replier.is_none());
            return Ok(messenger.map(|messenger| (messenger, self.name())));
        };
        let setup = self.hub.settled(&person.source).await;
        let is_paired = |carrier: &&Source| !person.sender.is_empty() && carrier.gate.admits(&person.sender);
        let carrier = setup.sources.get(&person.source).filter(is_paired).with_context(|| {
            format!("not sent: `replies_to` names {}, who is not allowed on {}", person.sender, person.source)
        })?;
        let messenger = self.hub.messenger(&setup, carrier)?;
        let messenger = messenger.with_context(|| format!("not sent: the source {} is not a chat", carrier.name))?;
        let chat = messenger.direct_chat(&person.sender).await?;
        Ok(Some((messenger, chat)))
    }

    /// `facts` are what the filters may know besides the text.
    pub async fn filter(&self, text: String, facts: &[(&str, Option<String>)]) -> Result<Filtered> {
        ensure!(!text.trim().is_empty(), "text is empty");
        let facts = facts.iter().filter_map(|(key, value)| Some((key.to_string(), value.clone()?)));
        let mut reply = Reply {
            source: self.chat.source.clone(),
            recipient: gate::sender_name(&self.chat.source, &self.chat.opener).into(),
            chat: self.name(),
            text,
            meta: [("chat_id".into(), chat_label(self.id))].into_iter().chain(facts).collect(),
        };
        let mut scope = Scope::default();
        let steps = pipeline::outbound(&self.setup, self.source()?, &mut reply, &mut scope).await?;
        Ok(Filtered { reply, steps, scope })
    }

    /// Refuses a text file that the filters would not send whole. Rewritten, it would be wrong without a sign.
    pub async fn screen(&self, File { name, bytes }: &File) -> Result<()> {
        let is_binary = bytes.contains(&0);
        for start in (0..bytes.len()).step_by(PIECE_BYTES - OVERLAP_BYTES).filter(|_| !is_binary) {
            let piece = String::from_utf8_lossy(&bytes[start..bytes.len().min(start + PIECE_BYTES)]);
            if piece.trim().is_empty() {
                continue;
            }
            let Filtered { reply, steps, .. } = self.filter(piece.to_string(), &[("file", Some(name.clone()))]).await?;
            let rewriters = steps.into_iter().filter(|step| step.decision == Decided::Replace).map(|step| step.guest);
            // What a filter only adds, such as a signature, is no objection.
            ensure!(
                reply.text.contains(piece.trim()),
                "not sent: a filter ({}) would take something out of it. Put the part that matters in `text`",
                rewriters.collect::<Vec<_>>().join(", ")
            );
        }
        Ok(())
    }
}
