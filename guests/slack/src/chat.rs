//! The name of a chat: `CHANNEL`, or `CHANNEL/ROOT` for the thread under the message `ROOT`.

use std::fmt;

#[derive(Clone, Copy)]
pub struct Chat<'a> {
    pub channel: &'a str,
    pub thread: Option<&'a str>,
}

impl<'a> Chat<'a> {
    pub fn named(name: &'a str) -> Self {
        let (channel, thread) = name.split_once('/').map_or((name, None), |(channel, root)| (channel, Some(root)));
        Self { channel, thread }
    }

    /// Told by the id, since not every kind of event has a `channel_type`.
    pub fn group(self) -> Option<String> {
        (!self.channel.starts_with('D')).then(|| self.channel.into())
    }

    /// Slack has no quotes: an answer to a message goes in its thread. A slash command has none.
    pub fn answering(self, message_id: Option<&'a str>) -> Self {
        Self { thread: self.thread.or(message_id.filter(|id| id.parse::<f64>().is_ok())), ..self }
    }
}

impl fmt::Display for Chat<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.channel)?;
        self.thread.map_or(Ok(()), |root| write!(f, "/{root}"))
    }
}
