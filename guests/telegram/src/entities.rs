//! A message's text, with the markup that changes its meaning and without the bot's name.

use std::ops::Range;

use crate::types::{Entity, Message, User};

pub struct Text {
    pub words: String,
    pub mentions_me: bool,
    /// It starts with a command that names another bot.
    pub is_for_another_bot: bool,
}

pub fn read(message: &Message, me: &User) -> Text {
    let mut reader = Reader {
        units: message.text.encode_utf16().collect(),
        me,
        edits: Vec::new(),
        text: Text { words: String::new(), mentions_me: false, is_for_another_bot: false },
    };
    message.entities.iter().for_each(|entity| reader.note(entity));
    let words = reader.edited();
    // The bot's name alone is still a message.
    Text { words: if words.is_empty() { message.text.clone() } else { words }, ..reader.text }
}

struct Reader<'a> {
    units: Vec<u16>,
    me: &'a User,
    /// Ranges of `units`, and what takes their place.
    edits: Vec<(Range<usize>, String)>,
    text: Text,
}

impl Reader<'_> {
    fn note(&mut self, entity: &Entity) {
        let (start, end) = (entity.offset, entity.offset.saturating_add(entity.length));
        let Some(covered) = self.units.get(start..end).map(String::from_utf16_lossy) else { return };
        let is_me = |name: &str| name.eq_ignore_ascii_case(self.me.name());
        match entity.kind.as_str() {
            "mention" if covered.strip_prefix('@').is_some_and(is_me) => self.remove_mention(start..end),
            "text_mention" if entity.user.as_ref().is_some_and(|user| user.id == self.me.id) => {
                self.remove_mention(start..end);
            }
            "bot_command" => match covered.split_once('@') {
                Some((command, bot)) if is_me(bot) => {
                    self.text.mentions_me = true;
                    self.edits.push((start..end, command.into()));
                }
                Some(_) if start == 0 => self.text.is_for_another_bot = true,
                _ => {}
            },
            "text_link" => self.wrap(start..end, "[", &format!("]({})", entity.url)),
            "strikethrough" => self.wrap(start..end, "~~", "~~"),
            // One line stays bare: a verdict that is copied from a prompt may keep its formatting.
            "pre" if covered.contains('\n') => self.wrap(start..end, "```\n", "\n```"),
            "blockquote" | "expandable_blockquote" => {
                let line_starts = (start..end).filter(|&at| at == start || self.is(at - 1, b'\n'));
                self.edits.extend(line_starts.map(|at| (at..at, "> ".into())).collect::<Vec<_>>());
            }
            _ => {}
        }
    }

    fn remove_mention(&mut self, Range { start, end }: Range<usize>) {
        self.text.mentions_me = true;
        self.edits.push((start..end + usize::from(self.is(end, b' ')), String::new()));
    }

    fn wrap(&mut self, Range { start, end }: Range<usize>, open: &str, close: &str) {
        // Telegram lists an outer entity first, and it must close last.
        self.edits.insert(0, (end..end, close.into()));
        self.edits.push((start..start, open.into()));
    }

    fn is(&self, at: usize, character: u8) -> bool {
        self.units.get(at) == Some(&character.into())
    }

    fn edited(&mut self) -> String {
        self.edits.sort_by_key(|(range, _)| range.start);
        let (mut units, mut copied) = (Vec::new(), 0);
        for (range, replacement) in &self.edits {
            units.extend(&self.units[copied..range.start.max(copied)]);
            units.extend(replacement.encode_utf16());
            copied = range.end.max(copied);
        }
        units.extend(&self.units[copied..]);
        String::from_utf16_lossy(&units).trim().into()
    }
}
