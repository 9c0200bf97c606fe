//! Speaking in one source's chats.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use crate::console;
use crate::hub::{Hub, Setup, Source};
use crate::sandbox::{Call, ChatMessage, Guest, Outgoing, Posted, Role, Scope};
use crate::store::{Address, Author};
use crate::wire::SessionId;

#[derive(Clone)]
pub struct Messenger {
    pub(super) hub: Arc<Hub>,
    pub source: String,
    voice: Voice,
}

#[derive(Clone)]
enum Voice {
    Adapter(Arc<Guest>),
    Console(console::Voice),
}

impl Hub {
    /// `None` if the source is not a chat.
    pub fn messenger(self: &Arc<Self>, setup: &Setup, source: &Source) -> Result<Option<Messenger>> {
        if source.config.is_console() {
            return Ok(Some(self.console_messenger(source)));
        }
        let Some(name) = source.config.adapter.as_ref().filter(|_| source.config.path.is_none()) else {
            return Ok(None);
        };
        let guest = setup.guest(name).map_err(|hold| anyhow!("the guest {name} is not ready: {}", hold.reason))?;
        let messenger =
            Messenger { hub: self.clone(), source: source.name.clone(), voice: Voice::Adapter(guest.clone()) };
        Ok(guest.has(Role::Messenger).then_some(messenger))
    }

    pub fn console_messenger(self: &Arc<Self>, source: &Source) -> Messenger {
        Messenger {
            hub: self.clone(),
            source: source.name.clone(),
            voice: Voice::Console(console::Voice(self.clone())),
        }
    }
}

pub fn plain(chat: &str, text: impl Into<String>) -> Outgoing {
    Outgoing { chat: chat.into(), text: text.into(), reply_to: None, buttons: Vec::new(), files: Vec::new() }
}

impl Messenger {
    pub fn address(&self, chat: &str, message_id: &str) -> Address {
        Address { source: self.source.clone(), chat: chat.into(), message_id: message_id.into() }
    }

    /// The session that wrote this message, if one did.
    pub async fn author(&self, chat: &str, message_id: &str) -> Result<Option<SessionId>> {
        let at = self.address(chat, message_id);
        Ok(self.hub.ledger.ask(move |books| books.store.author(&at)).await?)
    }

    /// A conversation in the console is named after its session, and waits for that one.
    pub(super) fn fixed_topic(&self, chat: &str) -> Option<String> {
        matches!(self.voice, Voice::Console(_)).then(|| chat.into())
    }

    /// Returns the id of each part. Those that a session wrote are remembered as its own.
    pub async fn post(&self, outgoing: Outgoing, author: Option<SessionId>) -> Result<Vec<String>> {
        let Posted { message_ids, error } = match &self.voice {
            Voice::Adapter(guest) => {
                let posted = self.call(async |scope| guest.post(&outgoing, scope).await).await;
                posted.map_err(|error| anyhow!("{error:#}. Some of it may have gone out"))?.0
            }
            Voice::Console(console) => {
                let author = if author.is_some() { Author::Agent } else { Author::Sluice };
                Posted { message_ids: vec![console.post(&self.source, &outgoing, author).await?], error: None }
            }
        };
        if let Some(author) = author {
            let parts: Vec<_> = message_ids.iter().map(|id| self.address(&outgoing.chat, id)).collect();
            drop(
                self.hub.ledger.write(move |books| {
                    parts.iter().try_for_each(|part| books.store.put_author(part, author, books.now))
                }),
            );
        }
        let Some(why) = error else { return Ok(message_ids) };
        self.hub.report(&format!("source {}: a message was not sent: {why}", self.source));
        match message_ids.len() {
            0 => bail!("not sent: {why}"),
            1 => bail!("only 1 part went out (message_id {}), and not the rest: {why}", message_ids[0]),
            count => {
                bail!("only {count} parts went out (message_id {}), and not the rest: {why}", message_ids.join(", "))
            }
        }
    }

    /// Sends Sluice's own words, without waiting. A failure is in the log.
    pub fn say(&self, chat: &str, text: impl Into<String>) {
        let (messenger, outgoing) = (self.clone(), plain(chat, text));
        tokio::spawn(async move { messenger.post(outgoing, None).await });
    }

    pub async fn edit(&self, at: &Address, text: &str) -> Result<()> {
        match &self.voice {
            Voice::Adapter(guest) => {
                self.call(async |scope| guest.edit(&at.chat, &at.message_id, text, scope).await).await
            }
            Voice::Console(console) => console.edit(at, text).await,
        }
    }

    pub async fn react(&self, at: &Address, emoji: &str) -> Result<()> {
        match &self.voice {
            Voice::Adapter(guest) => {
                self.call(async |scope| guest.react(&at.chat, &at.message_id, emoji, scope).await).await
            }
            Voice::Console(console) => console.react(at, emoji).await,
        }
    }

    /// Returns for how many seconds it shows.
    pub async fn typing(&self, chat: &str) -> Result<u32> {
        match &self.voice {
            Voice::Adapter(guest) => self.call(async |scope| guest.typing(chat, scope).await).await,
            // The page shows each message's state instead.
            Voice::Console(_) => Ok(0),
        }
    }

    pub async fn download(&self, attachment_id: &str) -> Result<Vec<u8>> {
        match &self.voice {
            Voice::Adapter(guest) => self.call(async |scope| guest.download(attachment_id, scope).await).await,
            // An upload is saved as it comes, so one that is missing has been pruned.
            Voice::Console(_) => bail!("it is no longer kept: ask for it again"),
        }
    }

    pub async fn direct_chat(&self, sender: &str) -> Result<String> {
        match &self.voice {
            Voice::Adapter(guest) => self.call(async |scope| guest.direct_chat(sender, scope).await).await,
            Voice::Console(_) => Ok(console::Voice::DIRECT_CHAT.into()),
        }
    }

    pub async fn history(&self, chat: &str, limit: u32) -> Result<Vec<ChatMessage>> {
        match &self.voice {
            Voice::Adapter(guest) if guest.has(Role::History) => {
                self.call(async |scope| guest.fetch(chat, limit, scope).await).await
            }
            _ => bail!("the source {} keeps no history", self.source),
        }
    }

    async fn call<T>(&self, work: impl AsyncFnOnce(&mut Scope) -> Call<T>) -> Result<T> {
        let mut scope = self.hub.adapters_scope(&self.source);
        let call = work(&mut scope).await;
        self.hub.conclude(&format!("the adapter of {}", self.source), call, scope).await
    }
}
