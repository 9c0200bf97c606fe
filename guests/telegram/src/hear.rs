//! From Telegram's messages to the host's.

use sluice_guest::chat::{ChatMessage, FORWARDED, Quote};

use crate::place::Place;
use crate::types::{Message, User};
use crate::{content, entities};

/// Users that many people write as: an anonymous admin, a channel, and a linked channel's forward.
const STAND_INS: [i64; 3] = [1_087_968_824, 136_817_688, 777_000];

/// None if no person sent it, it is for another bot, or it says nothing, as when someone joins a group.
pub fn hear(message: &Message, me: &User) -> Option<ChatMessage> {
    let sender = person(message)?;
    let text = entities::read(message, me);
    let attachment = content::attachment(message);
    let mut words = content::description(message).unwrap_or(text.words);
    let author = other_author(message);
    if (words.is_empty() && attachment.is_none()) || (text.is_for_another_bot && author.is_none()) {
        return None;
    }
    let quoted = quote(message, me);
    if let (None, Some(from_another_chat)) = (&quoted, &message.quote) {
        words += &format!("\n\n> {}", from_another_chat.text.replace('\n', "\n> "));
    }
    Some(ChatMessage {
        // Each bot numbers a direct chat's messages for itself.
        id: format!("{}/{}/{}", me.id, message.chat.id, message.message_id),
        sender: sender.id.to_string(),
        sender_name: sender.name().into(),
        chat: Place::of(message).to_string(),
        group: (message.chat.kind != "private").then(|| message.chat.id.to_string()),
        mentioned: text.mentions_me || quoted.as_ref().is_some_and(|quote| quote.sender.is_none()),
        message_id: message.message_id.to_string(),
        quoted,
        content: marked(message, words),
        meta: author.map(|name| ("forwarded_from".into(), name.into())).into_iter().collect(),
        attachments: attachment.into_iter().collect(),
    })
}

/// The sender, if that is one known person.
pub fn person(message: &Message) -> Option<&User> {
    message.from.as_ref().filter(|user| message.sender_chat.is_none() && !user.is_bot && !STAND_INS.contains(&user.id))
}

/// Who wrote the message, if its sender only passed it on.
fn other_author(message: &Message) -> Option<&str> {
    let Some(origin) = &message.forward_origin else { return message.via_bot.as_ref().map(User::name) };
    let user = origin.sender_user.as_ref().map(User::name).or(origin.sender_user_name.as_deref());
    Some(user.or(origin.chat.as_ref().map(|chat| &*chat.title)).unwrap_or("unknown"))
}

fn marked(message: &Message, words: String) -> String {
    if other_author(message).is_some() { format!("{FORWARDED}{words}") } else { words }
}

fn quote(message: &Message, me: &User) -> Option<Quote> {
    // Any message in a topic may claim to answer the notice that opened it.
    let earlier = message.reply_to_message.as_deref().filter(|earlier| earlier.forum_topic_created.is_none())?;
    let is_mine = earlier.from.as_ref().is_some_and(|user| user.id == me.id);
    let picked = message.quote.as_ref().map(|quote| quote.text.clone());
    let words = picked.or_else(|| content::description(earlier)).unwrap_or_else(|| entities::read(earlier, me).words);
    Some(Quote {
        chat: Place::of(message).to_string(),
        message_id: earlier.message_id.to_string(),
        sender: (!is_mine).then(|| person(earlier).map_or("unknown".into(), |user| user.id.to_string())),
        text: marked(earlier, words),
    })
}
