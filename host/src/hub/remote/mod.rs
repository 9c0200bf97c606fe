//! Serves sessions on other machines, while the settings ask for it.

mod attachments;
mod guard;
mod rights;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use self::guard::Guard;
use super::Hub;
use crate::config::NatsRole;
use crate::wire::nats::{Access, Listener};

const RETRY: Duration = Duration::from_secs(1);

impl Hub {
    pub(super) async fn serve_remote_links(self: Arc<Self>) {
        let mut setup = self.setup.subscribe();
        loop {
            let access = self.nats_access();
            let changed = async { while setup.changed().await.is_ok() && self.nats_access() == access {} };
            self.set_nats_problem(access.as_ref().err().cloned());
            match &access {
                // Boxed, so that a hub without NATS does not carry its state.
                Ok(Some(access)) => tokio::select! {
                    () = changed => {}
                    () = Box::pin(self.stay_on_nats(access)) => {}
                },
                _ => changed.await,
            }
        }
    }

    fn nats_access(&self) -> Result<Option<Access>, String> {
        let setup = self.current();
        let settings = setup.config.as_ref().and_then(|config| config.nats_as(NatsRole::Hub));
        settings.map(|settings| Access::load(&self.home, settings)).transpose().map_err(|error| format!("{error:#}"))
    }

    async fn stay_on_nats(self: &Arc<Self>, access: &Access) {
        loop {
            let Err(error) = self.accept_remote_links(access).await;
            self.set_nats_problem(Some(format!("{error:#}")));
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn accept_remote_links(self: &Arc<Self>, access: &Access) -> Result<Infallible> {
        let mut listener = Listener::connect(access).await?;
        self.set_nats_problem(None);
        loop {
            let caller = listener.accept().await?;
            let (hub, user) = (self.clone(), caller.user.clone());
            tokio::spawn(async move {
                match caller.greet().await {
                    Ok(Ok(end)) => Guard::serve(hub, user, end).await,
                    Ok(Err(mismatch)) => hub.report(&format!("a session of {user}: {mismatch}")),
                    Err(_) => {}
                }
            });
        }
    }

    fn set_nats_problem(&self, problem: Option<String>) {
        let problem = problem.map(|problem| format!("sessions on other machines are cut off: {problem}"));
        problem.iter().for_each(|problem| self.report(problem));
        *self.nats_problem.lock() = problem;
    }
}
