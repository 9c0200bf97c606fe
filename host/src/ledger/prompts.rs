//! Opening and answering permission prompts.

use super::{Books, News};
use crate::relay::{self, Answer, Ruling};
use crate::store::Result;
use crate::wire::{Serial, SessionId, ToLink};

impl Books {
    pub fn open_prompt(&mut self, session: SessionId, serial: Serial, request: &relay::Request) -> Result<()> {
        match self.store.known_prompt(session, serial)? {
            // The hub that recorded the verdict ended before the link had it.
            Some(Some(behavior)) => self.batch.verdicts.push((session, ToLink::Verdict(serial, behavior))),
            Some(None) => {}
            None => {
                let Some(asking) = self.router.sessions().get(&session) else { return Ok(()) };
                self.store.open_prompt(session, serial, &asking.standing.info.project, request, self.now)?;
                self.announce(News::Prompts);
            }
        }
        Ok(())
    }

    /// `None` if the answer names no prompt, and so is ordinary chat.
    pub fn answer_prompt(&mut self, answer: &Answer, by: &str, is_approver: bool) -> Result<Option<Ruling>> {
        let Some(prompt) = self.store.prompt_by_code(&answer.code, self.now)? else { return Ok(None) };
        let is_open = prompt.closes > self.now
            && answer.prompt.is_none_or(|id| id == prompt.id)
            && self.router.sessions().contains_key(&prompt.session);
        let ruling = relay::rule(is_open, is_approver);
        if ruling == Ruling::Recorded {
            self.store.answer_prompt(prompt.id, answer.behavior, by, self.now)?;
            self.batch.verdicts.push((prompt.session, ToLink::Verdict(prompt.serial, answer.behavior)));
            self.announce(News::Prompts);
        }
        Ok(Some(ruling))
    }
}
