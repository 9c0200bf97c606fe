//! Sessions on other machines, over NATS servers that run with the shipped permissions.

mod breaks;
mod chat;
mod cluster;
mod creds;
mod line;
mod load;
mod pools;
pub mod raw;
mod rights;
mod sessions;
mod settings;

use serde_json::{Value, json};

use self::cluster::{Cluster, password};
use crate::support::*;

/// A hub that serves sessions over NATS.
pub struct Fleet {
    pub server: Process,
    pub hub: Home,
    cluster: Cluster,
}

/// A home of its own, with one session.
pub struct Laptop {
    pub agent: Agent,
    home: Home,
}

impl Fleet {
    fn new() -> Self {
        Self::with("")
    }

    /// `settings` continue the hub's `[nats]` table.
    pub fn with(settings: &str) -> Self {
        Self::of(Cluster::start(1), Home::new(), settings)
    }

    fn of(cluster: Cluster, hub: Home, settings: &str) -> Self {
        let nats = nats_table("hub", "hub", &cluster.urls());
        hub.add_secret("NATS_PASSWORD", &password("hub"));
        hub.write("sluice.toml", format!("{}\n{nats}{settings}", hub.read("sluice.toml")));
        Self { server: hub.serve(), hub, cluster }
    }

    fn home_of(&self, user: &str) -> Home {
        remote_home(user, &self.cluster.urls())
    }

    #[track_caller]
    pub fn laptop(&self, user: &str) -> Laptop {
        self.laptop_at(self.home_of(user))
    }

    /// With a confirmed session.
    #[track_caller]
    fn laptop_at(&self, home: Home) -> Laptop {
        let mut agent = home.session().connected();
        self.confirm(&mut agent);
        Laptop { agent, home }
    }

    #[track_caller]
    fn confirm(&self, agent: &mut Agent) {
        let greeting = self.tell(agent, "hello");
        agent.ack(greeting.id()).unwrap();
    }

    /// Sends to this agent alone, and asserts that this is the next thing that it hears.
    #[track_caller]
    fn tell(&self, agent: &mut Agent, text: &str) -> Event {
        let id = self.hub.dev().topic(&agent.name).send(text);
        let event = agent.event();
        assert_eq!(event.get("event_id"), Some(id.as_str()), "unexpected {event:?}");
        event
    }

    fn restart_hub(&mut self) {
        self.server.kill();
        self.server = self.hub.serve();
    }
}

fn nats_table(role: &str, user: &str, urls: &[String]) -> String {
    format!("[nats]\nrole = '{role}'\nurls = {urls:?}\nuser = '{user}'\npassword = 'NATS_PASSWORD'\n")
}

fn remote_home(user: &str, urls: &[String]) -> Home {
    let mut home = Home::new();
    home.nats_user = Some(user.into());
    home.write("sluice.toml", nats_table("link", user, urls));
    home.write("secrets.env", format!("NATS_PASSWORD={}\n", password(user)));
    home
}

fn append_settings(home: &Home, settings: &str) {
    home.write("sluice.toml", format!("{}{settings}\n", home.read("sluice.toml")));
}
