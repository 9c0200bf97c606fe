//! What an agent's `ack`, `inbox` and `reply` do to the queue.

use std::fmt::Write;

use super::Books;
use crate::message::{ChatId, EventId, State, name_of};
use crate::router::{Acknowledged, Mark};
use crate::store::Result;
use crate::wire::{SessionId, ToolOutput};

/// Bytes of events in one result: clients cut results at 25,000 tokens.
const RESULT_BYTES: usize = 48 * 1024;
const RESULT_EVENTS: usize = 50;
/// About what the host's own meta adds to an event.
const TAG_BYTES: usize = 160;

impl Books {
    /// What the session gains by the call is stored before the call is answered.
    pub fn called_a_tool(&mut self, session: SessionId) {
        self.router.touch(session, self.now);
        self.unsaved.insert(session);
        self.batch.must_save = true;
    }

    pub fn ack(&mut self, session: SessionId, ids: &[EventId]) -> Result<ToolOutput> {
        self.called_a_tool(session);
        let gained = self.router.acknowledge(session, ids, self.now);
        let mut output = ToolOutput::default();
        let mut owned = Vec::new();
        for &id in ids {
            match self.refusal(id, session)? {
                None => owned.push(id.to_string()),
                Some(why) => {
                    output.is_error = true;
                    output.refused.push(id);
                    let _ = writeln!(output.text, "Refused {id}: {why}. Leave it.");
                }
            }
        }
        if !owned.is_empty() {
            let _ = writeln!(output.text, "Acknowledged {}.", owned.join(", "));
        }
        self.add_gains(&mut output, gained)?;
        Ok(output)
    }

    /// A reply confirms a session as an ack does, if it names something that was only pushed.
    pub fn ack_by_reply(&mut self, session: SessionId, chat: ChatId, reply_to: Option<EventId>) -> Result<ToolOutput> {
        self.called_a_tool(session);
        let named: Vec<_> = [chat].into_iter().chain(reply_to).collect();
        let gained = self.router.acknowledge(session, &named, self.now);
        let mut output = ToolOutput::default();
        self.add_gains(&mut output, gained)?;
        Ok(output)
    }

    pub fn inbox(&mut self, session: SessionId) -> Result<ToolOutput> {
        self.called_a_tool(session);
        let (mut count, mut bytes) = (0, 0);
        let (taken, remaining) = self.router.take_inbox(session, self.now, |size| {
            (count, bytes) = (count + 1, bytes + size as usize + TAG_BYTES);
            count == 1 || count <= RESULT_EVENTS && bytes <= RESULT_BYTES
        });
        let mut output = ToolOutput::default();
        for (id, repeat) in taken {
            let Some(filtered) = self.store.filtered(id)? else { continue };
            let mut event = filtered.page(0);
            event.flag("redelivered", repeat);
            let _ = writeln!(output.text, "{}", event.tagged());
            output.taken.push(id);
        }
        output.text += &match remaining {
            0 if output.taken.is_empty() => "Nothing is waiting.".into(),
            0 => "0 remain.".into(),
            _ => format!("{remaining} remain: call inbox again."),
        };
        Ok(output)
    }

    /// One page of an event that this session has been given.
    pub fn read_event(&mut self, session: SessionId, id: EventId, offset: usize) -> Result<ToolOutput> {
        self.called_a_tool(session);
        let sessions = self.router.sessions();
        let readable = sessions.get(&session).is_some_and(|session| session.seen.contains(&id))
            // An agent that was resumed is a new session with the old one's memory.
            || self.owner(id)?.is_some_and(|owner| owner == session || !sessions.contains_key(&owner));
        Ok(match self.store.filtered(id)?.filter(|_| readable) {
            None => ToolOutput::error(format!(
                "This session has no event {id}. Call inbox without an event_id for what waits."
            )),
            Some(event) if offset >= event.content.len() => {
                ToolOutput::error(format!("Event {id} has {} bytes: give a smaller offset.", event.content.len()))
            }
            Some(event) => ToolOutput::text(event.page(offset).tagged()),
        })
    }

    fn add_gains(&self, output: &mut ToolOutput, gained: Acknowledged) -> Result<()> {
        if !gained.earlier.is_empty() {
            output.text += "These were sent before it. Handle any that you have not seen:\n";
        }
        let mut too_many = Vec::new();
        for id in gained.earlier {
            let tagged =
                if too_many.is_empty() { self.store.filtered(id)?.map(|event| event.page(0).tagged()) } else { None };
            match tagged.filter(|tagged| output.text.len() + tagged.len() <= RESULT_BYTES) {
                Some(tagged) => output.text += &(tagged + "\n"),
                None => too_many.push(id.to_string()),
            }
        }
        if !too_many.is_empty() {
            let _ = write!(output.text, "Read these with inbox and their event_id: {}", too_many.join(", "));
        }
        output.taken = gained.claimed;
        Ok(())
    }

    fn refusal(&self, id: EventId, session: SessionId) -> Result<Option<String>> {
        Ok(match (self.owner(id)?, self.store.whereabouts(id)?) {
            (Some(owner), _) if owner == session => None,
            (Some(_), _) => Some("another session has it".into()),
            (None, Some((state @ (State::Replaced | State::Expired), _))) => Some(format!("it was {}", name_of(state))),
            (None, _) => Some("no such event was sent to this session".into()),
        })
    }

    fn owner(&self, id: EventId) -> Result<Option<SessionId>> {
        let unsaved = self.router.marks.iter().find_map(|&mark| match mark {
            Mark::Delivered { id: delivered, session, .. } if delivered == id => Some(session),
            _ => None,
        });
        let stored =
            self.store.whereabouts(id)?.and_then(|(state, session)| session.filter(|_| state == State::Delivered));
        Ok(self.router.claimant(id).or(unsaved).or(stored))
    }
}
