//! The hub's side of one link or command.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::mpsc::UnboundedSender;

use super::{Alarm, Hub};
use crate::event::Event;
use crate::relay;
use crate::wire::{Answer, HubEnd, Question, Serial, SessionId, ToHub, ToLink, ToolInfo, ToolOutput};

const STORE_RETRY: Duration = Duration::from_secs(1);

struct Connection {
    hub: Arc<Hub>,
    tx: UnboundedSender<ToLink>,
    session: Option<SessionId>,
    told_alarms: BTreeMap<Alarm, String>,
    told_tools: Option<Vec<ToolInfo>>,
}

impl Hub {
    pub(super) async fn serve(self: Arc<Self>, end: HubEnd) {
        let HubEnd { tx, mut rx } = end;
        let (mut setup, mut alarms) = (self.setup.subscribe(), self.alarms.subscribe());
        let mut connection =
            Connection { hub: self, tx, session: None, told_alarms: BTreeMap::new(), told_tools: None };
        loop {
            tokio::select! {
                message = rx.recv() => match message.filter(ToHub::fits_the_store) {
                    Some(message) => connection.receive(message),
                    None => break,
                },
                _ = setup.changed() => connection.tell_tools(),
                _ = alarms.changed() => connection.tell_alarms(),
            }
        }
        if let Some(session) = connection.session {
            connection.hub.ledger.tell(move |books| books.disconnect(session, &connection.tx));
        }
    }
}

impl Connection {
    fn receive(&mut self, message: ToHub) {
        let ledger = &self.hub.ledger;
        match (message, self.session) {
            (ToHub::Attach(mut info), _) => {
                info.id = *self.session.get_or_insert(info.id);
                let tx = self.tx.clone();
                ledger.tell(move |books| books.attach(info, tx));
                self.tell_tools();
                self.tell_alarms();
            }
            (ToHub::Written(ids), Some(session)) => ledger.tell(move |books| books.written(session, &ids)),
            (ToHub::Prompt(serial, request), Some(session)) => self.open_prompt(session, serial, request),
            (ToHub::Leave, Some(session)) => ledger.tell(move |books| books.detach(session)),
            (ToHub::Written(_) | ToHub::Prompt(..) | ToHub::Leave, None) | (ToHub::KeepsFilesIn(_), _) => {}
            (ToHub::Ask(serial, question), session) => {
                let (hub, tx) = (self.hub.clone(), self.tx.clone());
                tokio::spawn(async move {
                    let answer = hub.answer(session, question).await.map_err(|error| format!("{error:#}"));
                    let _ = tx.send(ToLink::Answer(serial, answer));
                });
            }
        }
    }

    /// Keeps trying: nobody can answer a prompt that was not stored.
    fn open_prompt(&self, session: SessionId, serial: Serial, request: relay::Request) {
        let (ledger, tx, request) = (self.hub.ledger.clone(), self.tx.clone(), Arc::new(request));
        let store = move || {
            let request = request.clone();
            ledger.write(move |books| {
                books.reopen_prompt(session, serial)?;
                books.open_prompt(session, serial, &request)
            })
        };
        let mut stored = store();
        tokio::spawn(async move {
            while stored.await.is_err() && !tx.is_closed() {
                tokio::time::sleep(STORE_RETRY).await;
                stored = store();
            }
        });
    }

    fn tell_tools(&mut self) {
        let setup = self.hub.current();
        // While a new hub loads its guests, the last hub's list is the better one.
        if self.session.is_none() || setup.tools_are_loading() {
            return;
        }
        let tools = setup.listed_tools();
        if self.told_tools.as_ref() != Some(&tools) {
            self.told_tools = Some(tools.clone());
            let _ = self.tx.send(ToLink::Tools(tools));
        }
    }

    fn tell_alarms(&mut self) {
        if self.session.is_none() {
            return;
        }
        let alarms = self.hub.alarms.borrow().clone();
        for (_, text) in alarms.iter().filter(|(alarm, text)| self.told_alarms.get(alarm) != Some(text)) {
            let _ = self.tx.send(ToLink::Notice(Event::cannot_receive(text)));
        }
        self.told_alarms = alarms;
    }
}

impl Hub {
    async fn answer(self: Arc<Self>, session: Option<SessionId>, question: Question) -> Result<Answer> {
        Ok(match question {
            Question::Tool { name, arguments, files } => {
                let output =
                    self.call_tool(session.context("only a session can call tools")?, &name, arguments, files).await;
                Answer::Tool(output.unwrap_or_else(|error| ToolOutput::error(format!("{error:#}"))))
            }
            Question::Status { settled } => Answer::Status(Box::new(self.status(settled).await?)),
            Question::Retry(ids) => Answer::Retried(self.retry(ids).await?),
        })
    }
}
