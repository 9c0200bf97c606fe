//! Which group a channel counts as. A thread is a channel too, and counts as its parent.

use std::collections::HashMap;

use serde::Deserialize;
use sluice_guest::Result;

use crate::message::Message;
use crate::rest::{Refused, Rest, id};

const DIRECT: u8 = 1;
const THREADS: [u8; 3] = [10, 11, 12];

#[derive(Deserialize)]
pub struct Channel {
    pub id: String,
    #[serde(rename = "type")]
    kind: u8,
    /// For a channel that is no thread, its category.
    parent_id: Option<String>,
}

impl Channel {
    pub fn fetch(rest: &Rest, channel: &str) -> Result<Self> {
        rest.get(&format!("/channels/{}", id(channel)?))
    }

    pub fn group(self) -> Option<String> {
        let parent = self.parent_id.filter(|_| THREADS.contains(&self.kind));
        (self.kind != DIRECT).then(|| parent.unwrap_or(self.id))
    }
}

/// The groups that had to be asked for, by channel.
#[derive(Default)]
pub struct Groups(HashMap<String, Option<String>>);

impl Groups {
    pub fn of(&mut self, message: &Message) -> Result<Option<String>> {
        let channel = &message.channel_id;
        if let Some(kind) = message.channel_type.filter(|kind| !THREADS.contains(kind)) {
            return Ok(Channel { id: channel.clone(), kind, parent_id: None }.group());
        }
        if !self.0.contains_key(channel) {
            let fetched = Channel::fetch(&Rest::new()?, channel);
            // Asking again would not help, and would hold up every later message.
            let is_gone = id(channel).is_err() || matches!(Refused::status_of(&fetched), Some(403 | 404));
            self.0.insert(channel.clone(), if is_gone { Some(channel.clone()) } else { fetched?.group() });
        }
        Ok(self.0[channel].clone())
    }
}
