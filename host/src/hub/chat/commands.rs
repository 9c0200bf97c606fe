//! The commands that the host answers, without the model.

use anyhow::Result;

use super::Messenger;
use super::prompt_text::code_span;
use crate::hub::Source;
use crate::ledger::{Books, News};
use crate::message::{ChatId, ChatName, EventId};
use crate::router::Session;
use crate::store;
use crate::wire::SessionInfo;

const HELP: &str = "What you write here goes to a coding agent. Quote a reply to reach the session that wrote it.

- `/sessions` lists the sessions
- `/use NAME` moves this conversation to one
- `/status` says where it is, and what waits
- `/mute` and `/unmute` stop and resume your permission prompts";

#[derive(Debug, PartialEq)]
pub enum Command {
    Help,
    Sessions,
    Use(String),
    Status,
    Mute(bool),
}

impl Command {
    /// Any other text, such as a path or the agent's own slash command, is chat.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().strip_prefix('/')?;
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        Some(match (word.to_ascii_lowercase().as_str(), rest.trim()) {
            ("help", "") | ("start", _) => Self::Help,
            ("sessions" | "use", "") => Self::Sessions,
            ("use", name) => Self::Use(name.into()),
            ("status", "") => Self::Status,
            ("mute", "") => Self::Mute(true),
            ("unmute", "") => Self::Mute(false),
            _ => return None,
        })
    }
}

impl Messenger {
    /// `event` is the command's own entry in the log.
    pub(super) async fn obey(
        &self,
        source: &Source,
        command: Command,
        sender: String,
        named: ChatName,
        event: EventId,
    ) -> Result<()> {
        let place = named.name.clone();
        let (approves, source) = (source.gate.approves(&sender), source.name.clone());
        let answer = self.hub.ledger.write(move |books| {
            let (chat, session) = books.store.join_chat(&source, &sender, &named, event, books.now)?;
            session.into_iter().for_each(|session| books.router.resume_chat(chat, session));
            Ok(match command {
                Command::Help => HELP.into(),
                Command::Sessions => sessions(books, chat),
                Command::Use(name) => move_chat(books, chat, &name)?,
                Command::Status => {
                    let is_muted = approves.then(|| books.store.muted(&source)).transpose()?;
                    status(books, chat, is_muted.map(|muted| muted.contains(&sender)))
                }
                Command::Mute(_) if !approves => "You get no prompts, because you are not an approver.".into(),
                Command::Mute(muted) => {
                    books.store.set_muted(&source, &sender, muted)?;
                    books.announce(News::Prompts);
                    if muted { "Prompts are muted, until `/unmute`." } else { "Prompts are on." }.into()
                }
            })
        });
        self.say(&place, answer.await?);
        Ok(())
    }
}

/// Each session that hears events, with a name that no other has.
fn labelled(books: &Books) -> Vec<(String, &Session)> {
    let hears = |session: &&Session| session.standing.info.listening && !session.standing.info.topics_only;
    let sessions: Vec<_> = books.router.sessions().values().filter(hears).collect();
    let label = |SessionInfo { name, pid, .. }: &SessionInfo| {
        let namesakes = sessions.iter().filter(|other| other.standing.info.name == *name).count();
        if namesakes > 1 { format!("{name}#{pid}") } else { name.clone() }
    };
    let mut labelled: Vec<_> = sessions.iter().map(|&session| (label(&session.standing.info), session)).collect();
    labelled.sort_by(|a, b| a.0.cmp(&b.0));
    labelled
}

fn sessions(books: &Books, chat: ChatId) -> String {
    let lines = labelled(books).into_iter().map(|(label, session)| {
        let SessionInfo { id, project, .. } = &session.standing.info;
        let here = if books.router.session_of(chat) == Some(*id) { ", has this conversation" } else { "" };
        let unconfirmed = if books.router.trusts(session) { "" } else { ", has not confirmed a message yet" };
        format!("- {} in {}{here}{unconfirmed}\n", code_span(&label), code_span(project))
    });
    match lines.collect::<String>() {
        none if none.is_empty() => "No session is open.".into(),
        list => list + "\n`/use NAME` moves this conversation to one.",
    }
}

fn move_chat(books: &mut Books, chat: ChatId, wanted: &str) -> store::Result<String> {
    let open = labelled(books);
    let exact = open.iter().find(|(label, _)| label == wanted);
    let Some((label, session)) = exact.or_else(|| open.iter().find(|(label, _)| label.eq_ignore_ascii_case(wanted)))
    else {
        return Ok(format!("There is no such session.\n\n{}", sessions(books, chat)));
    };
    let (answer, info) =
        (format!("This conversation is now with {}.", code_span(label)), session.standing.info.clone());
    // By name too, so that it waits for that session's next start instead of going to another project.
    books.store.set_chat_topic(chat, &info.name)?;
    books.store.keep_chat_with(chat, info.id)?;
    books.router.move_chat(chat, info.id);
    Ok(answer)
}

fn status(books: &Books, chat: ChatId, is_muted: Option<bool>) -> String {
    let open = labelled(books);
    let holder = open.iter().find(|(_, session)| books.router.session_of(chat) == Some(session.standing.info.id));
    let holder = holder.map_or("no session yet".into(), |(label, _)| code_span(label));
    let prompts = is_muted.map_or("", |muted| if muted { " Your prompts are muted." } else { " Your prompts are on." });
    let (sessions, waiting) = (open.len(), books.router.waiting() + books.router.offers());
    format!("This conversation is with {holder}. Open sessions: {sessions}. Waiting messages: {waiting}.{prompts}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_our_own_words_are_commands() {
        assert_eq!(Command::parse(" /Use  my app\n"), Some(Command::Use("my app".into())));
        for chat in ["/usr/bin is full", "/status of the build?", "/compact", "use api", "/"] {
            assert_eq!(Command::parse(chat), None, "{chat}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_command_swallows_no_other_words(text in "[ /]{0,2}(?i-u:help|use|status|mute|sessions)?(\\s|/|.){0,4}") {
            let words: Vec<_> = text.split_whitespace().collect();
            match Command::parse(&text) {
                Some(Command::Use(name)) => prop_assert_eq!(name.split_whitespace().collect::<Vec<_>>(), &words[1..]),
                Some(_) => prop_assert!(matches!(words[..], [word] if word.starts_with('/'))),
                None => {}
            }
        }
    }
}
