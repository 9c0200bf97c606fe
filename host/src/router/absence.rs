//! Sessions whose link is not connected, but is expected back.

use std::mem::take;

use super::{Router, Session, Standing};
use crate::clock::Millis;
use crate::wire::SessionId;

impl Router {
    /// Keeps a place for a session that the last hub knew, until its link connects.
    pub fn expect(&mut self, standing: Standing, until: Millis) {
        self.sessions.insert(standing.info.id, Session { expected_until: Some(until), ..Session::new(standing) });
    }

    /// The link's connection has broken. The session keeps what is its own, but others are preferred for the rest.
    pub fn lose(&mut self, id: SessionId, until: Millis) {
        let Some(session) = self.sessions.get_mut(&id) else { return };
        (session.expected_until, session.stalled) = (Some(until), true);
        self.reconsider();
    }

    /// The link has a new connection, and whatever was sent on the old one may not have arrived.
    /// That is sent again; a link that has written it will not do so twice.
    pub fn regain(&mut self, id: SessionId, now: Millis) {
        let Some(session) = self.sessions.get_mut(&id) else { return };
        for event in take(&mut session.standing.unwritten) {
            let mut sent = [&mut session.claimed, &mut session.offered, &mut session.ignored].into_iter();
            match sent.find_map(|queue| queue.remove(&event)) {
                Some(mut ticket) => {
                    ticket.repeat = true;
                    session.backlog.insert(event, ticket);
                }
                // It has gone on to another session. Should it come back, this one has yet to be offered it.
                None => _ = session.seen.remove(&event),
            }
        }
        session.resume_reading(now);
    }

    /// The sessions that are expected, each with the time at which to give it up.
    pub fn absentees(&self) -> impl Iterator<Item = (Millis, SessionId)> {
        self.sessions.iter().filter_map(|(&id, session)| Some((session.expected_until?, id)))
    }
}
