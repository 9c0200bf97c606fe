//! The bundled GitHub and GitLab adapters. Their API is always a mock.

mod fixtures;
mod github;
mod gitlab;
mod payloads;
mod polling;
mod replies;
mod runs;
mod stand_ins;

use serde_json::{Value, json};

use crate::support::mock::{Answer, Mock};
use crate::support::*;

const SECRET: &str = "hook-5e0b7c1d9a34f862";
const TOKEN: &str = "token-71c4e9a05b3d8f26";

/// A home with one adapter, whose source allows `alice`.
struct Forge {
    name: &'static str,
    home: Home,
    api: Mock,
}

impl Forge {
    /// Its API takes any comment.
    fn new(name: &'static str, options: &[&str]) -> Self {
        let api = Mock::start(|_| Answer::json(201, &json!({ "html_url": "https://forge.test/new-comment" })));
        Self::with_api(name, api, options)
    }

    /// Set up as a user would, with `sluice add`.
    fn with_api(name: &'static str, api: Mock, options: &[&str]) -> Self {
        let (home, prefix) = (Home::with(UNLIMITED), name.to_uppercase());
        home.add_secret(&format!("{prefix}_WEBHOOK_SECRET"), SECRET);
        home.add_secret(&format!("{prefix}_TOKEN"), TOKEN);
        let address = format!("api={}", api.url());
        let add = ["add", name, "--yes", "--allow", "alice", "--set", &address];
        // With no time limit, since it may have to compile the adapter.
        let added = home.command(&[&add, options].concat()).output().unwrap();
        assert!(added.status.success(), "{added:?}");
        Self { name, home, api }
    }

    /// A confirmed agent that hears of every repository.
    fn agent(&self) -> Agent {
        self.home.session().topic("*").confirmed()
    }

    /// A caller with the headers that the service would send with this body.
    fn hook(&self, kind: &str, delivery: &str, body: &str) -> Caller {
        let caller = self.home.anonymous().at(&format!("/{}", self.name));
        if self.name == "gitlab" {
            return caller.header("X-Gitlab-Token", SECRET).header("Idempotency-Key", delivery);
        }
        caller.signed_like_github(SECRET, body).header("X-GitHub-Event", kind).header("X-GitHub-Delivery", delivery)
    }

    /// Returns the outcome, and the event's id.
    #[track_caller]
    fn deliver(&self, kind: &str, body: &(impl ToString + ?Sized)) -> (String, String) {
        let body = body.to_string();
        let response = self.hook(kind, &fastrand::u64(..).to_string(), &body).post(&body);
        response.expect(200);
        (response.header("Sluice-Outcome").into(), response.header("Sluice-Event").into())
    }

    /// Returns the event's id.
    #[track_caller]
    fn expect(&self, outcome: &str, kind: &str, body: &(impl ToString + ?Sized)) -> String {
        let (found, id) = self.deliver(kind, body);
        assert_eq!(found, outcome, "{}", self.home.run(&["log", &id]).success());
        id
    }

    /// The event that the agent gets for this delivery.
    #[track_caller]
    fn told(&self, agent: &mut Agent, kind: &str, body: &(impl ToString + ?Sized)) -> Event {
        let id = self.expect("accepted", kind, body);
        let event = agent.event();
        assert_eq!(event.id(), id);
        event
    }

    /// The reason why this delivery is dropped.
    #[track_caller]
    fn dropped(&self, kind: &str, body: &(impl ToString + ?Sized)) -> String {
        let id = self.expect("dropped", kind, body);
        self.home.message_when(&id, "dropped")["reason"].as_str().unwrap().into()
    }

    #[track_caller]
    fn topic_of(&self, event: &Event) -> Value {
        self.home.message_when(event.id(), "delivered")["topic"].take()
    }
}

/// `base`, with the fields of `changes` laid over it at any depth.
fn with(mut base: Value, changes: Value) -> Value {
    let (true, Value::Object(fields)) = (base.is_object(), &changes) else { return changes };
    for (name, change) in fields {
        base[name] = with(base[name].take(), change.clone());
    }
    base
}
