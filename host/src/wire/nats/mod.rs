//! Carries the wire protocol between machines, over core NATS.
//!
//! A connection is a pair of subjects: `PREFIX.up.USER.ID` to the hub, and `PREFIX.down.USER.ID` back.
//! The server lets each user reach only the subjects with its own name, so that name is all that the hub believes.

mod dial;
mod frame;
mod listen;
mod stream;

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use async_nats::{Client, ConnectOptions, Event, ServerError};
use tokio_util::sync::CancellationToken;

pub use self::dial::{dial, is_confined};
pub use self::listen::Listener;
use crate::config::{Nats, Secret, Secrets};
use crate::home::{self, Home};

/// A server that misses three pings is given up for another.
const PING: Duration = Duration::from_secs(3);

/// All that it takes to reach the server. If any of it changes, so must the connection.
#[derive(PartialEq)]
pub struct Access {
    settings: Nats,
    credential: Credential,
}

#[derive(PartialEq)]
enum Credential {
    Password(Secret),
    /// The text of a credentials file.
    Creds(String),
}

/// A connection to a NATS server.
struct Bus {
    client: Client,
    /// Cancelled when the server refuses a subject, which it says only some time afterwards.
    refused: CancellationToken,
}

impl Access {
    pub fn load(home: &Home, settings: &Nats) -> Result<Self> {
        let credential = match (&settings.password, &settings.creds) {
            (Some(name), _) => Credential::Password(Secrets::load(home).get(name)?),
            (None, file) => {
                let path = home.root().join(file.as_ref().context("[nats] has neither `password` nor `creds`")?);
                let text = home::read_text(&path)?.with_context(|| format!("{} does not exist", path.display()))?;
                Credential::Creds(text)
            }
        };
        let ca = settings.ca.as_ref().map(|path| home.root().join(path));
        Ok(Self { settings: Nats { ca, topics: None, ..settings.clone() }, credential })
    }

    async fn connect(&self) -> Result<Bus> {
        let Nats { urls, user, ca, .. } = &self.settings;
        let mut options = match &self.credential {
            Credential::Password(secret) => {
                ConnectOptions::with_user_and_password(user.clone(), secret.expose().into())
            }
            // Without the cause, which may quote the file.
            Credential::Creds(text) => ConnectOptions::with_credentials(text)
                .map_err(|_| anyhow!("the file that `creds` names is not a NATS credentials file"))?,
        };
        if let Some(ca) = ca {
            options = options.add_root_certificates(ca.clone());
        }
        let refused = CancellationToken::new();
        let refusal = refused.clone();
        let options = options
            .name(format!("sluice {user}"))
            .require_tls(self.settings.requires_tls())
            // The password goes only where the settings say.
            .ignore_discovered_servers()
            .ping_interval(PING)
            // One round of the servers. After that the caller starts afresh, and so learns what is wrong.
            .max_reconnects(urls.len())
            .event_callback(move |event| {
                if let Event::ServerError(ServerError::Other(text)) = event
                    && text.to_lowercase().contains("permissions violation")
                {
                    refusal.cancel();
                }
                std::future::ready(())
            });
        let client = options.connect(urls).await;
        let client =
            client.map_err(|error| anyhow!("cannot connect to NATS at {} as {user}: {error}", urls.join(", ")))?;
        Ok(Bus { client, refused })
    }

    fn up(&self, user: &str, connection: &str) -> String {
        format!("{}.up.{user}.{connection}", self.settings.prefix)
    }

    fn down(&self, user: &str, connection: &str) -> String {
        format!("{}.down.{user}.{connection}", self.settings.prefix)
    }

    fn refusal(&self, publish: &str, subscribe: &str) -> anyhow::Error {
        let user = &self.settings.user;
        anyhow!("NATS must let {user} publish to {publish} and subscribe to {subscribe}: correct its permissions")
    }
}
