//! The operator's side of a conversation. Each is named after the session that it is with.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::markdown::{self, Node};
use super::{OPERATOR, failed, files, read, voice};
use crate::gate::THE_SOURCE;
use crate::hub::chat::{Command, FILES_PER_MESSAGE};
use crate::hub::{Hub, Source};
use crate::ingress::Refusal;
use crate::message::{EventId, State};
use crate::sandbox::{ChatMessage, Quote};
use crate::store::{self, Address, Author, NewPost, Post, Store};
use crate::wire::SessionId;
use crate::{pipeline, text};

const POSTS_PER_PAGE: u32 = 50;
const QUOTE_BYTES: usize = 160;
/// The page shows each message whole. Anything longer belongs in a file.
const TEXT_BYTES: usize = 256 << 10;

#[derive(Deserialize)]
pub struct Place {
    chat: String,
    before: Option<u32>,
}

#[derive(Serialize)]
pub struct History {
    /// Newest first.
    posts: Vec<Shown>,
    next: Option<u64>,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    post: Post,
    /// What the operator typed is shown as it is.
    markdown: Option<Vec<Node>>,
    quote: Option<String>,
    progress: Option<Progress>,
}

#[derive(Serialize)]
struct Progress {
    event: EventId,
    state: State,
    reason: Option<String>,
    answered: bool,
    rewritten: bool,
}

#[derive(Deserialize)]
pub struct Draft {
    chat: String,
    /// Chosen by the page, so that sending it twice is harmless.
    message_id: String,
    text: String,
    quoted: Option<String>,
    /// The names of its uploads, in order.
    #[serde(default)]
    files: Vec<String>,
    /// Tells apart sessions that have one name.
    pid: Option<u32>,
}

pub async fn history(hub: &Hub, source: &Source, Place { chat, before }: Place) -> Result<History, Refusal> {
    let source = source.name.clone();
    read(hub, move |store| {
        let mut posts = store.console_posts(&chat, before.unwrap_or(u32::MAX).into(), POSTS_PER_PAGE + 1)?;
        let next = posts.get(POSTS_PER_PAGE as usize).map(|older| older.id + 1);
        posts.truncate(POSTS_PER_PAGE as usize);
        let posts = posts.into_iter().map(|post| show(store, &source, &chat, post));
        Ok(History { posts: posts.collect::<store::Result<_>>()?, next })
    })
    .await
}

fn show(store: &Store, source: &str, chat: &str, post: Post) -> store::Result<Shown> {
    let quoted = post.quoted.as_ref().map(|id| store.console_post(chat, id)).transpose()?.flatten();
    let quote = quoted.map(|quoted| text::excerpt(&markdown::words(&quoted.text), QUOTE_BYTES));
    Ok(match post.author {
        Author::Operator => Shown { progress: progress(store, source, &post)?, markdown: None, quote, post },
        _ => Shown { progress: None, markdown: Some(markdown::parse(&post.text)), quote, post },
    })
}

fn progress(store: &Store, source: &str, post: &Post) -> store::Result<Option<Progress>> {
    let delivery = pipeline::private_to(THE_SOURCE, &post.message_id);
    let Some((event, chat)) = store.find_delivery(source, &delivery)? else { return Ok(None) };
    let Some((state, reason, rewritten)) = store.fate(event)? else { return Ok(None) };
    let answer = chat.filter(|_| state == State::Delivered).map(|chat| store.answer_to(event, chat));
    Ok(Some(Progress { event, state, reason, answered: answer.transpose()?.flatten().is_some(), rewritten }))
}

pub async fn send(hub: &Arc<Hub>, source: &Source, draft: Draft) -> Result<(), Refusal> {
    draft.check().map_err(Refusal::bad_request)?;
    let Draft { chat, message_id, text, quoted, files, pid } = draft;
    let setup = hub.settled(&source.name).await;
    let source = super::source(&setup)?;
    let at = Address { source: source.name.clone(), chat: chat.clone(), message_id: message_id.clone() };
    let files = files::uploaded(hub, &at, files)?;
    let attachments = files.iter().enumerate().map(voice::attachment).collect();

    // First, so that it stands above any answer.
    let post = NewPost { at, author: Author::Operator, text: text.clone(), quoted, files };
    let stored = hub.ledger.write(move |books| {
        books.store.put_console_post(&post, books.now)?;
        post.quoted.map(|id| books.store.console_post(&post.at.chat, &id)).transpose()
    });
    let quoted = stored.await?.flatten().map(|Post { message_id, author, text, .. }| Quote {
        chat: chat.clone(),
        message_id,
        sender: (author == Author::Operator).then(|| OPERATOR.into()),
        text,
    });
    let chosen = session_named(hub, chat.clone(), pid).await?;
    let message = ChatMessage {
        id: message_id.clone(),
        sender: OPERATOR.into(),
        sender_name: String::new(),
        chat,
        group: None,
        mentioned: true,
        message_id,
        quoted,
        content: text,
        meta: Vec::new(),
        attachments,
    };
    hub.console_messenger(source).hear(&setup, source, message, chosen).await.map_err(failed)
}

async fn session_named(hub: &Hub, name: String, pid: Option<u32>) -> Result<Option<SessionId>, Refusal> {
    let found = hub.ledger.ask(move |books| {
        let infos = books.router.sessions().values().map(|session| &session.standing.info);
        let named = infos.filter(|info| info.listening && info.name == name);
        Ok(named.max_by_key(|info| Some(info.pid) == pid).map(|info| info.id))
    });
    Ok(found.await?)
}

impl Draft {
    fn check(&self) -> Result<(), String> {
        pipeline::check_label("a session's name", &self.chat)?;
        pipeline::check_label("message_id", &self.message_id)?;
        Err(match Command::parse(&self.text) {
            Some(Command::Use(_)) => "each conversation here stays with its session: choose another in the list".into(),
            Some(Command::Mute(_)) => "prompts here are under Approvals, and cannot be muted".into(),
            _ if self.text.trim().is_empty() && self.files.is_empty() => "the message is empty".into(),
            _ if self.text.len() > TEXT_BYTES => format!("the text is over {} KiB: attach it", TEXT_BYTES >> 10),
            _ if self.files.len() > FILES_PER_MESSAGE => format!("a message may have {FILES_PER_MESSAGE} files"),
            _ => return Ok(()),
        })
    }
}
