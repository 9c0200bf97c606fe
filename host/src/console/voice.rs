//! The console as a chat platform: what an adapter does for the others.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{files, login};
use crate::hub::Hub;
use crate::sandbox::{Attachment, File, Outgoing};
use crate::store::{Address, Author, NewPost, PostedFile};

#[derive(Clone)]
pub struct Voice(pub Arc<Hub>);

impl Voice {
    /// The conversation that gets the replies of sources whose `replies_to` names the console.
    pub const DIRECT_CHAT: &str = "forwarded";

    /// Returns the message's id.
    pub async fn post(&self, source: &str, outgoing: &Outgoing, author: Author) -> Result<String> {
        // With a letter first, so that `reply_to` never takes it for an event's id.
        let message_id = format!("m{}", hex::encode(login::random::<6>()?));
        let at = Address { source: source.into(), chat: outgoing.chat.clone(), message_id: message_id.clone() };
        let mut files = Vec::new();
        for (index, File { name, bytes }) in outgoing.files.iter().enumerate() {
            self.0.files.keep(files::path(&self.0, &at, index, name), bytes.clone()).await?;
            files.push(PostedFile { name: name.clone(), size: bytes.len() as u64 });
        }
        let post = NewPost { at, author, text: outgoing.text.clone(), quoted: outgoing.reply_to.clone(), files };
        self.0.ledger.write(move |books| books.store.put_console_post(&post, books.now)).await?;
        Ok(message_id)
    }

    pub async fn edit(&self, at: &Address, text: &str) -> Result<()> {
        let (at, text) = (at.clone(), text.to_owned());
        found(self.0.ledger.write(move |books| books.store.edit_console_post(&at, &text)).await?)
    }

    pub async fn react(&self, at: &Address, emoji: &str) -> Result<()> {
        let (at, emoji) = (at.clone(), emoji.to_owned());
        found(self.0.ledger.write(move |books| books.store.react_to_console_post(&at, &emoji)).await?)
    }
}

fn found(is_there: bool) -> Result<()> {
    ensure!(is_there, "this conversation has no such message_id");
    Ok(())
}

/// An upload, as the rest of the hub knows attachments. Its id is its place in the message.
pub fn attachment((index, PostedFile { name, size }): (usize, &PostedFile)) -> Attachment {
    Attachment { id: index.to_string(), name: name.clone(), media_type: String::new(), size: Some(*size) }
}
