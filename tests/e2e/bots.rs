//! What the tests of the Discord and Slack bots share.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{env, fs, thread};

use serde_json::{Value, json};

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
        let mut add = home.spawn(&["add", Self::GUEST, "--as", name, "--set", &format!("api={}", self.api()), "--yes"]);
        add.type_in(&(tokens.join("\n") + "\n"));
        add.finish()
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

/// A bot, with a session that listens to it.
pub struct Scene<P> {
    pub agent: Agent,
    pub home: Home,
    pub platform: P,
}

impl<P: Platform> Scene<P> {
    pub fn new() -> Self {
        Self::on(P::start(), |_| {})
    }

    /// `prepare` runs once the bot is added, before any hub does.
    pub fn on(platform: P, prepare: impl FnOnce(&Home)) -> Self {
        let home = Home::new();
        platform.install(&home, P::GUEST);
        prepare(&home);
        let scene = Self { agent: home.agent(), home, platform };
        scene.state_when("connected as @sluice");
        scene
    }

    #[track_caller]
    pub fn state_when(&self, words: &str) {
        self.home.status_when(&format!("the state is {words:?}"), |now| now["sources"].to_string().contains(words));
    }

    /// Has someone write `message`, and returns the event that it makes.
    #[track_caller]
    pub fn hear(&mut self, message: Value) -> Event {
        self.platform.write(message);
        self.agent.event()
    }

    /// The next event, which must say `content`.
    #[track_caller]
    pub fn expect(&mut self, content: &str) -> Event {
        let event = self.agent.event();
        assert_eq!(event.content, content);
        event
    }

    /// Calls a tool in the conversation of `event`.
    #[track_caller]
    pub fn call(&mut self, tool: &str, event: &Event, arguments: Value) -> Result<String, String> {
        self.agent.call(tool, merged(json!({ "chat_id": event.meta["chat_id"] }), arguments))
    }

    /// The texts that `fetch_messages` gives.
    pub fn history(&mut self, event: &Event, limit: u32) -> Vec<String> {
        let lines = self.call("fetch_messages", event, json!({ "limit": limit })).unwrap();
        let messages = lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        messages.map(|message| message["text"].as_str().unwrap().into()).collect()
    }

    /// The first attachment of `event`.
    pub fn download(&mut self, event: &Event) -> Result<Vec<u8>, String> {
        let paths = self.call("download_attachment", event, json!({ "message_id": event.meta["message_id"] }))?;
        Ok(fs::read(paths.lines().next().unwrap()).unwrap())
    }

    /// A file in the project, of [`every_byte`].
    pub fn file(&self, name: &str) -> PathBuf {
        let path = self.home.user_path("project").join(name);
        fs::write(&path, every_byte()).unwrap();
        path
    }

    /// While `meanwhile` runs, no message can be stored.
    pub fn with_full_disk(&self, meanwhile: impl FnOnce()) {
        let database = self.home.database();
        let fill = "CREATE TRIGGER full BEFORE INSERT ON event BEGIN SELECT RAISE(FAIL, 'disk full'); END";
        database.execute_batch(fill).unwrap();
        meanwhile();
        database.execute_batch("DROP TRIGGER full").unwrap();
    }

    /// Asserts that no token is in `result`, in what the user can print, or in the state, all of which know `event`.
    pub fn assert_tokens_show_nowhere(&self, event: &Event, result: &str) {
        let files = fs::read_dir(self.home.path("state")).unwrap().filter_map(|file| fs::read(file.ok()?.path()).ok());
        let stored: String = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
        let printed = [&["status"][..], &["log"], &["log", event.id()]].map(|words| self.home.run(words).success());
        assert_mentions(&stored, &[&event.content]);
        assert_mentions(printed.concat(), &[&event.content]);
        let seen = [stored, printed.concat(), self.agent.process.stderr.text(), self.home.read("sluice.toml")].concat();
        for token in self.platform.tokens() {
            assert!(!seen.contains(&token) && !result.contains(&token), "{token} shows");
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

pub fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

pub fn every_byte() -> Vec<u8> {
    (0..=255).collect()
}

/// Markdown that needs several messages, and the lines of code in it.
pub fn long_code() -> (String, Vec<String>) {
    let lines: Vec<_> = (0..200).map(|seed| noise(seed, 44) + "🦀").collect();
    (format!("```\n{}\n```", lines.join("\n")), lines)
}

/// The lines inside `parts`, each of which must be one whole code block.
pub fn code_in<'a>(parts: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let inside = |part: &'a str| part.strip_prefix("```\n").unwrap().strip_suffix("\n```").unwrap().lines();
    parts.into_iter().flat_map(inside).collect()
}

/// Each of a platform's sample payloads, by name, in order.
pub fn samples(platform: &str) -> Vec<(String, Value)> {
    let read = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        (name, serde_json::from_slice(&fs::read(path).unwrap()).unwrap())
    };
    let folder = Path::new(&env::var("SLUICE_PAYLOADS").unwrap()).join(platform);
    let mut samples: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap().path())).collect();
    samples.sort_by(|(a, _), (b, _)| a.cmp(b));
    samples
}
