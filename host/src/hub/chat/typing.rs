//! Shows a sender that their message is being worked on, or that it waits.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::Messenger;
use crate::message::{ChatId, EventId};

/// The agent may never answer.
const LONGEST: Duration = Duration::from_secs(180);
const QUEUED: &str = "No session is open for this conversation. Your message is queued until one is; \
                      `/sessions` lists them.";

/// The task that renews the sign, for each conversation.
#[derive(Default)]
pub struct Typing(Mutex<HashMap<ChatId, AbortOnDropHandle<()>>>);

impl Typing {
    pub fn stop(&self, chat: ChatId) {
        self.0.lock().remove(&chat);
    }

    fn start(&self, chat: ChatId, messenger: Messenger, name: String) {
        let renew = async move {
            while let Ok(seconds @ 1..) = messenger.typing(&name).await {
                sleep(Duration::from_secs(seconds.into()).mul_f32(0.8)).await;
            }
        };
        let mut running = self.0.lock();
        running.retain(|_, task| !task.is_finished());
        running.insert(chat, AbortOnDropHandle::new(tokio::spawn(async { _ = timeout(LONGEST, renew).await })));
    }
}

impl Messenger {
    pub(super) async fn show_progress(&self, event: EventId, chat: ChatId, name: &str) -> Result<()> {
        let (messenger, place) = (self.clone(), name.to_owned());
        let is_news = self.hub.ledger.write(move |books| {
            if books.router.is_unmatched(event) {
                return books.store.note_told_queued(chat);
            }
            // On the ledger's thread, so that a reply either is seen here or comes later and stops it.
            if books.store.answer_to(event, chat)?.is_none() {
                let _inside = books.runtime.enter();
                messenger.hub.typing.start(chat, messenger.clone(), place);
            }
            Ok(false)
        });
        if is_news.await? {
            self.say(name, QUEUED);
        }
        Ok(())
    }
}
