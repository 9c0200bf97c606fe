//! What a message says, as text: its words, and whatever else a reader would see.

use serde::Deserialize;
use sluice_guest::chat::FORWARDED;

use crate::message::User;
use crate::session::Bot;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Content {
    content: String,
    mentions: Vec<User>,
    mention_roles: Vec<String>,
    attachments: Vec<File>,
    embeds: Vec<Embed>,
    sticker_items: Vec<Sticker>,
    /// What was forwarded.
    message_snapshots: Vec<Snapshot>,
}

#[derive(Deserialize)]
pub struct File {
    pub id: String,
    pub filename: String,
    pub content_type: Option<String>,
    pub size: u64,
    pub url: String,
}

#[derive(Deserialize)]
struct Embed {
    title: Option<String>,
    url: Option<String>,
    description: Option<String>,
    #[serde(default)]
    fields: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    value: String,
}

#[derive(Deserialize)]
struct Sticker {
    name: String,
}

#[derive(Deserialize)]
struct Snapshot {
    message: Content,
}

impl Content {
    pub fn mentions(&self, bot: &Bot) -> bool {
        self.mentions.iter().any(|user| user.id == bot.user.id)
            || self.mention_roles.iter().any(|role| bot.roles.contains(role))
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.attachments.iter().chain(self.message_snapshots.iter().flat_map(|snapshot| &snapshot.message.attachments))
    }

    pub fn text(&self, bot: &Bot) -> String {
        let mut lines = vec![self.words(bot)];
        lines.extend(self.message_snapshots.iter().map(|snapshot| FORWARDED.to_owned() + &snapshot.message.text(bot)));
        lines.extend(self.embeds.iter().filter_map(Embed::text));
        lines.extend(self.sticker_items.iter().map(|sticker| format!("[sticker] {}", sticker.name)));
        lines.join("\n").trim().into()
    }

    /// Without the bot's name, unless that is all there is, and with other people's names for their ids.
    fn words(&self, bot: &Bot) -> String {
        let own_tags = tags(&bot.user).into_iter().chain(bot.roles.iter().map(|role| format!("<@&{role}>")));
        let mut words = own_tags.fold(self.content.clone(), |words, tag| words.replace(&tag, ""));
        if words.trim().is_empty() && words != self.content {
            return format!("@{}", bot.user.username);
        }
        for user in &self.mentions {
            words = tags(user).iter().fold(words, |words, tag| words.replace(tag, &format!("@{}", user.username)));
        }
        words
    }
}

fn tags(user: &User) -> [String; 2] {
    [format!("<@{}>", user.id), format!("<@!{}>", user.id)]
}

impl Embed {
    fn text(&self) -> Option<String> {
        let head = [&self.title, &self.url, &self.description].into_iter().flatten().cloned();
        let fields = self.fields.iter().map(|field| format!("{}: {}", field.name, field.value));
        let lines: Vec<_> = head.chain(fields).collect();
        (!lines.is_empty()).then(|| format!("[embed] {}", lines.join("\n")))
    }
}
