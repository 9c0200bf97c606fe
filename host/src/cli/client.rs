//! A command's connection to the hub. If none is running, and it is not another machine's to run, the
//! command runs one while it lasts.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::config::Config;
use crate::home::Home;
use crate::hub::{Hub, election};
use crate::link::remote;
use crate::wire::status::Status;
use crate::wire::{Answer, LinkEnd, Question, ToHub, ToLink};

/// Most commands are over by then.
const BRIEF: Duration = Duration::from_secs(2);

pub struct Client {
    pub end: LinkEnd,
    hub: Option<Arc<Hub>>,
}

pub fn is_remote(home: &Home) -> bool {
    Config::load(home).is_remote(home)
}

/// For commands that read or change what only the hub's home has.
pub fn refuse_if_remote(home: &Home) -> Result<()> {
    ensure!(!is_remote(home), "this home's hub is on another machine (see [nats] in sluice.toml): run this there");
    Ok(())
}

impl Client {
    pub async fn connect(home: &Home) -> Result<Self> {
        Self::join(home, BRIEF).await
    }

    /// A hub that this starts dials its platforms at once.
    pub async fn connect_and_listen(home: &Home) -> Result<Self> {
        Self::join(home, Duration::ZERO).await
    }

    async fn join(home: &Home, listeners_delay: Duration) -> Result<Self> {
        ensure!(home.root().exists(), "{} does not exist: run `sluice init`", home.root().display());
        if is_remote(home) {
            return Ok(Self { end: remote::connect(home).await?, hub: None });
        }
        let joined = election::join(home).await?;
        joined.hub.iter().for_each(|hub| hub.start_listeners(listeners_delay));
        Ok(Self { end: joined.end, hub: joined.hub })
    }

    pub async fn ask(&mut self, question: Question) -> Result<Answer> {
        let _ = self.end.tx.send(ToHub::Ask(0, question));
        loop {
            if let ToLink::Answer(_, answer) =
                self.end.rx.recv().await.context("the hub ended before it answered: try again")?
            {
                return answer.map_err(|problem| anyhow!(problem));
            }
        }
    }

    /// A hub that has only just started has nothing to say until it has settled.
    pub async fn status(&mut self, settled: bool) -> Result<Status> {
        let Answer::Status(mut status) = self.ask(Question::Status { settled: settled || self.hub.is_some() }).await?
        else {
            bail!("the hub answered another question");
        };
        status.hub = status.hub.filter(|_| self.hub.is_none());
        Ok(*status)
    }

    pub fn is_the_hub(&self) -> bool {
        self.hub.is_some()
    }

    /// Whether the hub has its port. If not, whatever has it must not be sent a token.
    pub fn is_listening(&self, status: &Status) -> bool {
        let own = self.hub.as_ref().map(|hub| *hub.listening.borrow());
        own.or(status.hub.as_ref().map(|hub| hub.listening)).unwrap_or_default()
    }

    pub async fn close(self) {
        if let Some(hub) = self.hub {
            hub.shut_down().await;
        }
    }
}
