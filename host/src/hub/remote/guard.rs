//! Stands between a remote link and the hub, which takes the word of whatever connects to it.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use tokio::sync::mpsc::UnboundedSender;

use super::attachments::Attachments;
use super::rights::Rights;
use crate::clock::Millis;
use crate::config::NatsRole;
use crate::event::Event;
use crate::hub::Hub;
use crate::message::EventId;
use crate::wire::status::Status;
use crate::wire::{self, Answer, HubEnd, Question, Remote, Serial, SessionId, SessionInfo, ToHub, ToLink};
use crate::{relay, tools};

/// Of a session's name, project and topics together. They are stored again with each push.
const DESCRIPTION_BYTES: usize = 8 * 1024;
/// Of a prompt, which is stored and shown to every approver whole.
const PROMPT_BYTES: usize = 1 << 20;
const CALLS_AT_ONCE: usize = 64;

pub struct Guard {
    hub: Arc<Hub>,
    user: String,
    to_link: UnboundedSender<ToLink>,
    to_hub: UnboundedSender<ToHub>,
    /// As the hub was last told it.
    session: Option<SessionInfo>,
    asked: HashMap<Serial, Asked>,
    attachments: Attachments,
}

/// What an answer will hold, besides the events that it says were taken.
enum Asked {
    Event(EventId),
    Paths,
    Other,
}

impl Guard {
    pub async fn serve(hub: Arc<Hub>, user: String, link: HubEnd) {
        let (inner, hubs_end) = wire::pair();
        tokio::spawn(hub.clone().serve(hubs_end));
        let (mut from_link, mut from_hub, mut setup) = (link.rx, inner.rx, hub.setup.subscribe());
        let attachments = Attachments::new(hub.ledger.clone(), link.tx.clone());
        let mut guard =
            Self { hub, user, to_link: link.tx, to_hub: inner.tx, session: None, asked: HashMap::new(), attachments };
        loop {
            tokio::select! {
                message = from_link.recv() => match message {
                    Some(message) => guard.pass_up(message).await,
                    None => break,
                },
                message = from_hub.recv() => match message {
                    Some(message) => guard.pass_down(message).await,
                    None => break,
                },
                _ = setup.changed() => guard.session.clone().into_iter().for_each(|session| guard.attach(session)),
            }
        }
    }

    async fn pass_up(&mut self, message: ToHub) {
        match message {
            ToHub::Attach(claimed) => match self.vet_session(claimed) {
                Ok(session) => self.attach(session),
                Err(error) => _ = self.to_link.send(ToLink::Notice(Event::cannot_receive(&error.to_string()))),
            },
            ToHub::KeepsFilesIn(folder) => self.attachments.folder = folder,
            ToHub::Ask(serial, question) => match self.vet_question(serial, &question).await {
                Ok(asked) => {
                    self.asked.insert(serial, asked);
                    let _ = self.to_hub.send(ToHub::Ask(serial, question));
                }
                Err(error) => _ = self.to_link.send(ToLink::Answer(serial, Err(format!("{error:#}")))),
            },
            ToHub::Prompt(_, request) if size_of_prompt(&request) > PROMPT_BYTES => {
                let (user, most) = (&self.user, PROMPT_BYTES >> 20);
                self.hub.report(&format!("a prompt of {user} is over {most} MiB: answer it in its terminal"));
            }
            ToHub::Prompt(..) | ToHub::Written(_) | ToHub::Leave => _ = self.to_hub.send(message),
        }
    }

    async fn pass_down(&mut self, mut message: ToLink) {
        match &mut message {
            ToLink::Push(push) => self.attachments.of_event(&mut push.event).await,
            ToLink::Answer(serial, answer) => match (self.asked.remove(serial), answer) {
                (_, Ok(Answer::Status(status))) => self.narrow(status).await,
                (Some(Asked::Paths), Ok(Answer::Tool(output))) => self.attachments.of_download(output).await,
                (Some(Asked::Event(id)), Ok(Answer::Tool(output))) if !output.is_error => {
                    self.attachments.of_tagged(vec![id], &mut output.text).await
                }
                (_, Ok(Answer::Tool(output))) => {
                    self.attachments.of_tagged(output.taken.clone(), &mut output.text).await
                }
                _ => {}
            },
            _ => {}
        }
        let _ = self.to_link.send(message);
    }

    fn vet_session(&self, mut claimed: SessionInfo) -> Result<SessionInfo> {
        let words = claimed.topics.iter().chain([&claimed.name, &claimed.project]);
        ensure!(
            words.map(|word| word.len() + 1).sum::<usize>() <= DESCRIPTION_BYTES,
            "a remote session's name, project and topics may have {DESCRIPTION_BYTES} bytes in all: use globs"
        );
        let name = Remote::session_name(&self.user, &claimed.name);
        // Only one, since `--topic` may have asked for the bare name too.
        if let Some(own) = claimed.topics.iter_mut().find(|topic| **topic == claimed.name) {
            own.clone_from(&name);
        }
        Ok(SessionInfo {
            name,
            id: self.session.as_ref().map_or_else(|| session_id(&self.user, claimed.id), |session| session.id),
            // Approvers are shown this, and must know who asks.
            project: format!("{}:{}", self.user, claimed.project),
            ..claimed
        })
    }

    /// Tells the hub of the session, under the settings of this moment, if that is news.
    fn attach(&mut self, session: SessionInfo) {
        let session = SessionInfo { remote: Some(self.terms()), ..session };
        if self.session.replace(session.clone()).as_ref() != Some(&session) {
            let _ = self.to_hub.send(ToHub::Attach(session));
        }
    }

    fn terms(&self) -> Remote {
        let (setup, user) = (self.hub.current(), self.user.clone());
        match setup.config.as_ref().and_then(|config| config.nats_as(NatsRole::Hub)) {
            Some(nats) => Remote { allowed: nats.topics_of(&user), grace: nats.patience().as_millis() as Millis, user },
            // The section has just been removed, and this connection is about to end.
            None => Remote { allowed: Some(Vec::new()), grace: 0, user },
        }
    }

    async fn vet_question(&self, serial: Serial, question: &Question) -> Result<Asked> {
        // Otherwise one call's text could pass for another's list of files to send.
        ensure!(!self.asked.contains_key(&serial), "call {serial} is already in progress");
        ensure!(self.asked.len() < CALLS_AT_ONCE, "a session may have {CALLS_AT_ONCE} calls in progress");
        match question {
            Question::Status { .. } => Ok(Asked::Other),
            Question::Retry(_) => bail!("only the hub's own machine may retry messages"),
            Question::Tool { name, arguments, .. } => {
                let session = self.session.as_ref().context("only a session can call tools")?.id;
                let event = Rights { hub: &self.hub, user: &self.user, session }.check(name, arguments).await?;
                Ok(if name == tools::DOWNLOAD_ATTACHMENT {
                    Asked::Paths
                } else {
                    event.map_or(Asked::Other, Asked::Event)
                })
            }
        }
    }

    /// Leaves out what is others' business. The reason for a hold may quote a message.
    async fn narrow(&self, status: &mut Status) {
        let (terms, mut unmatched) = (self.terms(), std::mem::take(&mut status.queue.unmatched));
        let open = self.hub.ledger.ask(move |books| {
            unmatched.retain(|waiting| books.router.is_open_to(&terms, &waiting.topic));
            Ok(unmatched)
        });
        status.queue.unmatched = open.await.unwrap_or_default();
        status.sessions.retain(|session| session.user.as_ref() == Some(&self.user));
        status.held.clear();
    }
}

fn size_of_prompt(relay::Request { request_id, tool_name, description, input_preview }: &relay::Request) -> usize {
    request_id.len() + tool_name.len() + description.len() + input_preview.len()
}

/// The same each time that the link connects, and out of any other user's reach.
fn session_id(user: &str, claimed: SessionId) -> SessionId {
    let digest = Sha256::digest(format!("{user}.{claimed}"));
    wire::session_id(digest.iter().take(8).fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
}
