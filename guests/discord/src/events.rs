//! What the gateway reports: the session's start, messages and button presses.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sluice_guest::chat::{self, ChatMessage};
use sluice_guest::{Result, source};

use crate::channel::Groups;
use crate::message::{Message, User};
use crate::messenger::harmless;
use crate::rest::Rest;
use crate::session::{Bot, Session};

/// Kinds of interaction, and of answer to one.
const COMPONENT: u8 = 3;
const ANSWER_WITH_MESSAGE: u8 = 4;
/// Only the person who pressed sees the answer.
const EPHEMERAL: u32 = 1 << 6;

pub struct Events {
    session: Option<Session>,
    groups: Groups,
}

impl Events {
    pub fn new(session: Option<Session>) -> Self {
        Self { session, groups: Groups::default() }
    }

    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    pub fn sequence(&self) -> Option<u64> {
        self.session().map(|session| session.sequence)
    }

    /// After an error the stored session is from before this event, so resuming brings it again.
    pub fn handle(&mut self, name: &str, sequence: u64, event: &Value) -> Result<()> {
        if name == "READY" {
            self.session = Some(Session::deserialize(event)?);
        }
        let Some(session) = &mut self.session else { return Ok(()) };
        session.sequence = session.sequence.max(sequence);
        let mut heard = None;
        match name {
            "READY" | "RESUMED" => {
                session.commit(&[])?;
                source::report(&format!("connected as @{}", session.bot.user.username));
                return Ok(());
            }
            "GUILD_CREATE" => learn_role(&mut session.bot, event),
            "MESSAGE_CREATE" => heard = hear(event, &session.bot, &mut self.groups)?,
            // The other updates are pins and link previews.
            "MESSAGE_UPDATE" if event["edited_timestamp"].is_string() => {
                heard = hear(event, &session.bot, &mut self.groups)?;
            }
            "INTERACTION_CREATE" if event["type"] == COMPONENT => read(event).map_or(Ok(()), Press::answer)?,
            _ => return Ok(()),
        }
        session.commit(heard.as_slice())
    }
}

/// An event of an unknown form is skipped: it would come back the same on every resume.
fn read<T: DeserializeOwned>(event: &Value) -> Option<T> {
    T::deserialize(event).inspect_err(|error| eprintln!("skipped an event: {error}")).ok()
}

fn learn_role(bot: &mut Bot, guild: &Value) {
    let roles = guild["roles"].as_array().into_iter().flatten();
    let own = roles.filter(|role| role["tags"]["bot_id"] == bot.user.id);
    bot.roles.extend(own.filter_map(|role| Some(role["id"].as_str()?.to_owned())));
}

fn hear(event: &Value, bot: &Bot, groups: &mut Groups) -> Result<Option<ChatMessage>> {
    let Some(message) = read(event).filter(Message::is_from_a_person) else { return Ok(None) };
    Ok(message.to_chat(bot, groups.of(&message)?))
}

#[derive(Deserialize)]
struct Press {
    id: String,
    token: String,
    data: Button,
    /// In a server.
    member: Option<Member>,
    /// In a direct chat.
    user: Option<User>,
}

#[derive(Deserialize)]
struct Button {
    custom_id: String,
}

#[derive(Deserialize)]
struct Member {
    user: User,
}

impl Press {
    fn answer(self) -> Result<()> {
        let Some(user) = self.member.map(|member| member.user).or(self.user) else { return Ok(()) };
        let words = chat::press(&user.id, &self.data.custom_id)?;
        let mut message = harmless(&words);
        message["flags"] = EPHEMERAL.into();
        let rest = Rest::new()?;
        let request = rest.request("POST", &format!("/interactions/{}/{}/callback", self.id, self.token));
        // Discord takes an answer for 3 s. The press counts even if that time is over.
        if let Err(error) = rest.send(request.json(&json!({ "type": ANSWER_WITH_MESSAGE, "data": message }))) {
            eprintln!("could not answer a button press: {error}");
        }
        Ok(())
    }
}
