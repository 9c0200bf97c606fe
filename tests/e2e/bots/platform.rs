//! What the mocks of the platforms have in common.

use std::sync::mpsc;
use std::thread;

use serde_json::Value;

use crate::support::mock::{Answer, Request, Socket};
use crate::support::*;

/// Answers in a mock's place, if it likes.
pub type Fault = Box<dyn FnMut(&Request) -> Option<Answer> + Send>;

/// A platform's mock.
pub trait Platform: Sized {
    const GUEST: &str;
    /// Chats and approves.
    const ADA: &str;
    /// A channel that the source lists.
    const GROUP: &str;

    fn start() -> Self;
    fn api(&self) -> String;
    /// In the order of their names.
    fn tokens(&self) -> Vec<String>;

    /// Has someone write `message`. Returns it, with its id.
    fn write(&self, message: Value) -> Value;
    /// The bot's messages as they stand, oldest first.
    fn posts(&self) -> Vec<Value>;

    #[track_caller]
    fn post_when(&self, condition: impl Fn(&Value) -> bool) -> Value {
        within(PATIENCE, "the bot posts the expected message", || self.posts().into_iter().find(&condition))
    }

    fn add_with(&self, home: &Home, name: &str, tokens: &[String]) -> Output {
        home.add_bot(Self::GUEST, name, &self.api(), tokens)
    }

    /// Adds the bot as a user would, with the grants of its manifest, and lets Ada in.
    fn install(&self, home: &Home, name: &str) {
        assert_mentions(self.add_with(home, name, &self.tokens()).success(), &["connected as @sluice"]);
        let mut settings: toml::Table = home.read("sluice.toml").parse().unwrap();
        let (ada, group) = (Self::ADA, Self::GROUP);
        let access = format!("allow = ['{ada}']\napprovers = ['{ada}']\ngroups.{group}.mention = true");
        settings["sources"][name].as_table_mut().unwrap().extend(access.parse::<toml::Table>().unwrap());
        home.write("sluice.toml", settings.to_string());
    }

    /// Two bots in one home get the same `message`, with the same ids. Each reply must leave by the bot that heard.
    fn assert_two_keep_apart(message: &Value, text_of: fn(&Value) -> &str) {
        let home = Home::new();
        let bots = [Self::GUEST, "work-bot"].map(|name| (name, Self::start()));
        bots.iter().for_each(|(name, bot)| bot.install(&home, name));
        let mut agent = home.agent();

        for (name, bot) in &bots {
            bot.write(message.clone());
            let event = agent.event();
            assert_eq!(event.get("via"), Some(*name));
            agent.reply(&event, name).unwrap();
            assert_eq!(bot.posts().iter().map(text_of).collect::<Vec<_>>(), [*name]);
        }
    }
}

/// The next frame that the bot sends, or nothing once it has left. Gives up after [`PATIENCE`].
pub fn next_frame(socket: &mut Option<Socket>) -> Option<Value> {
    let (mut taken, (sender, receiver)) = (socket.take().expect("a connection"), mpsc::channel());
    thread::spawn(move || sender.send((taken.receive(), taken)).ok());
    let (frame, taken) = receiver.recv_timeout(PATIENCE).expect("the bot speaks or leaves");
    *socket = Some(taken);
    Some(serde_json::from_str(&frame?).unwrap())
}
