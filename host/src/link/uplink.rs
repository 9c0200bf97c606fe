//! The session's tie to the hub, whichever process that is at the moment.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{oneshot, watch};

use super::output::Output;
use super::{git, remote};
use crate::clock::{self, Millis};
use crate::event::Event;
use crate::home::Home;
use crate::hub::Hub;
use crate::hub::election::{self, Joined};
use crate::message::EventId;
use crate::wire::{
    Answer, JsonObject, Push, Question, Serial, SessionInfo, ToHub, ToLink, ToolInfo, ToolOutput, Upload,
};
use crate::{relay, text, tools};

const RETRY: Duration = Duration::from_secs(1);
const FAREWELL: Duration = Duration::from_millis(50);
/// A remote link has no hub to shut down, and can spend that time too.
const REMOTE_FAREWELL: Duration = Duration::from_millis(200);
/// Far more events than a hub can send between two of its commits.
const REMEMBERED_EVENTS: usize = 8192;
const UNKNOWN_OUTCOME: &str = "Sluice lost its connection to the hub during this call, so its outcome is unknown. \
                               It was not repeated: check before you call it again.";

pub enum Command {
    /// The client now hears events.
    Listen,
    Call(Call),
    Prompt(relay::Request),
    Written(Vec<EventId>),
}

pub struct Call {
    pub name: String,
    pub arguments: JsonObject,
    pub files: Vec<Upload>,
    pub done: oneshot::Sender<ToolOutput>,
}

pub struct Uplink {
    home: Home,
    /// The hub is on another machine, and this process never runs one.
    is_remote: bool,
    info: SessionInfo,
    git_topics: Vec<String>,
    output: Output,
    more_tools: watch::Sender<Option<Vec<ToolInfo>>>,
    commands: UnboundedReceiver<Command>,
    /// The connection, or why there is none.
    tx: Result<UnboundedSender<ToHub>, String>,
    rx: UnboundedReceiver<ToLink>,
    /// Set once this process runs the hub.
    hub: Option<Arc<Hub>>,
    serial: Serial,
    calls: BTreeMap<Serial, Call>,
    prompts: BTreeMap<Serial, (Millis, relay::Request)>,
    /// Kept until the client hears events.
    notices: Vec<Event>,
    recent: Recent,
}

impl Uplink {
    pub fn new(
        home: Home,
        is_remote: bool,
        info: SessionInfo,
        output: Output,
        more_tools: watch::Sender<Option<Vec<ToolInfo>>>,
        commands: UnboundedReceiver<Command>,
    ) -> Self {
        Self {
            home,
            is_remote,
            info,
            git_topics: Vec::new(),
            output,
            more_tools,
            commands,
            tx: Err(String::new()),
            rx: unbounded_channel().1,
            hub: None,
            serial: 0,
            calls: BTreeMap::new(),
            prompts: BTreeMap::new(),
            notices: Vec::new(),
            recent: Recent::default(),
        }
    }

    pub async fn run(mut self, project: PathBuf, stop: oneshot::Receiver<()>) {
        tokio::select! {
            () = self.stay_connected(project) => {}
            _ = stop => {}
        }
        // Whatever is not reported would be sent to another session as well.
        while let Ok(command) = self.commands.try_recv() {
            if let Command::Written(ids) = command {
                self.send(ToHub::Written(ids));
            }
        }
        if self.is_remote {
            self.send(ToHub::Leave);
        }
        // The hub closes its side once it has dealt with all that this side sent.
        self.tx = Err(String::new());
        let farewell = if self.is_remote { REMOTE_FAREWELL } else { FAREWELL };
        let _ = tokio::time::timeout(farewell, async { while self.rx.recv().await.is_some() {} }).await;
        if let Some(hub) = &self.hub {
            hub.shut_down().await;
        }
    }

    async fn stay_connected(&mut self, project: PathBuf) {
        let mut git_topics = git::follow(project);
        loop {
            let joined = self.join().await;
            // Without its topics the session would at first be sent the wrong events.
            let _ = git_topics.wait_for(Option::is_some).await;
            self.git_topics = git_topics.borrow_and_update().clone().unwrap_or_default();
            match joined {
                Ok(joined) => {
                    (self.hub, self.rx) = (joined.hub, joined.end.rx);
                    self.hub.iter().for_each(|hub| hub.start_listeners(Duration::ZERO));
                    self.resume(joined.end.tx);
                }
                Err(error) => {
                    self.go_without(format!("{error:#}")).await;
                    continue;
                }
            }
            loop {
                tokio::select! {
                    message = self.rx.recv() => match message {
                        None | Some(ToLink::Superseded) => break,
                        Some(message) => self.receive(message).await,
                    },
                    Some(command) = self.commands.recv() => self.obey(command),
                    Ok(()) = git_topics.changed() => {
                        self.git_topics = git_topics.borrow().clone().unwrap_or_default();
                        self.attach();
                    }
                }
            }
            for (_, call) in self.calls.extract_if(.., |_, call| !tools::is_repeatable(&call.name)) {
                let _ = call.done.send(ToolOutput::error(UNKNOWN_OUTCOME));
            }
        }
    }

    async fn join(&self) -> anyhow::Result<Joined> {
        let end = match (self.is_remote, &self.tx) {
            (false, _) => return election::join(&self.home).await,
            (true, Ok(_)) => remote::reconnect(&self.home).await?,
            (true, Err(_)) => remote::connect(&self.home).await?,
        };
        let _ = end.tx.send(ToHub::KeepsFilesIn(self.home.files()));
        Ok(Joined { end, hub: None })
    }

    /// Tells a new hub everything that the last one knew of this session.
    fn resume(&mut self, tx: UnboundedSender<ToHub>) {
        self.tx = Ok(tx);
        self.attach();
        self.forget_old_prompts();
        for (&serial, (_, request)) in &self.prompts {
            self.send(ToHub::Prompt(serial, request.clone()));
        }
        for (&serial, call) in &self.calls {
            self.ask(serial, call);
        }
    }

    /// Keeps the MCP link up, and honest, until it is time for another try.
    async fn go_without(&mut self, problem: String) {
        let told = self.tx.as_ref().err().filter(|told| !told.is_empty());
        if told != Some(&problem) {
            text::warn(&problem);
            // A network can fail in a new way at every try, and each notice wakes the agent.
            if !(self.is_remote && told.is_some()) {
                self.notice(Event::cannot_receive(&problem));
            }
        }
        for (_, call) in std::mem::take(&mut self.calls) {
            let _ = call.done.send(ToolOutput::error(&problem));
        }
        self.tx = Err(problem);
        let _ = tokio::time::timeout(RETRY, async {
            while let Some(command) = self.commands.recv().await {
                self.obey(command);
            }
        })
        .await;
    }

    fn obey(&mut self, command: Command) {
        self.serial += 1;
        match command {
            Command::Listen => {
                self.info.listening = true;
                self.notices.drain(..).for_each(|notice| self.output.event(&notice));
                self.attach();
            }
            Command::Call(call) => match &self.tx {
                Err(problem) => drop(call.done.send(ToolOutput::error(problem))),
                Ok(_) => {
                    self.ask(self.serial, &call);
                    self.calls.insert(self.serial, call);
                }
            },
            Command::Prompt(request) => {
                self.forget_old_prompts();
                self.send(ToHub::Prompt(self.serial, request.clone()));
                self.prompts.insert(self.serial, (clock::now(), request));
            }
            Command::Written(ids) => self.send(ToHub::Written(ids)),
        }
    }

    async fn receive(&mut self, message: ToLink) {
        match message {
            ToLink::Push(push) => {
                if self.recent.is_new(&push) {
                    self.output.event(&push.event);
                }
                self.output.report_when_written(push.id);
            }
            ToLink::Notice(notice) => self.notice(notice),
            ToLink::Verdict(serial, behavior) => {
                if let Some((_, request)) = self.prompts.remove(&serial) {
                    let verdict = json!({ "request_id": request.request_id, "behavior": behavior });
                    self.output.notify(&self.output.dialect.notification("/permission"), verdict);
                }
            }
            ToLink::File(file) => {
                if let Err(error) = remote::keep(&self.home, file).await {
                    self.notice(Event::notice(&format!("An attachment could not be saved on this machine: {error:#}")));
                }
            }
            ToLink::Superseded => {}
            ToLink::Tools(tools) => self.set_tools(tools),
            ToLink::Answer(serial, answer) => {
                let output = match answer {
                    Ok(Answer::Tool(output)) => output,
                    Ok(_) => return,
                    Err(problem) => ToolOutput::error(problem),
                };
                output.taken.iter().for_each(|&id| self.output.report_when_written(id));
                output.refused.iter().for_each(|id| _ = self.recent.queued.remove(id));
                self.calls.remove(&serial).map(|call| call.done.send(output));
            }
        }
    }

    fn set_tools(&mut self, tools: Vec<ToolInfo>) {
        let old = self.more_tools.send_replace(Some(tools.clone())).unwrap_or_default();
        // Before that, the client's first list is still to come, or still waiting for these.
        if old != tools && self.info.listening {
            self.output.notify("notifications/tools/list_changed", json!({}));
        }
    }

    fn notice(&mut self, notice: Event) {
        if self.info.listening { self.output.event(&notice) } else { self.notices.push(notice) }
    }

    fn forget_old_prompts(&mut self) {
        let now = clock::now();
        self.prompts.retain(|_, (opened, _)| *opened + relay::LIFETIME > now);
    }

    fn attach(&self) {
        let mut info = self.info.clone();
        info.topics.extend_from_slice(&self.git_topics);
        self.send(ToHub::Attach(info));
    }

    fn ask(&self, serial: Serial, call: &Call) {
        let (name, arguments, files) = (call.name.clone(), call.arguments.clone(), call.files.clone());
        self.send(ToHub::Ask(serial, Question::Tool { name, arguments, files }));
    }

    fn send(&self, message: ToHub) {
        if let Ok(tx) = &self.tx {
            let _ = tx.send(message);
        }
    }
}

/// The events last written, which a new hub may send again.
#[derive(Default)]
struct Recent {
    queued: HashMap<EventId, Millis>,
    order: VecDeque<EventId>,
}

impl Recent {
    fn is_new(&mut self, push: &Push) -> bool {
        if self.queued.insert(push.id, push.queued) == Some(push.queued) {
            return false;
        }
        self.order.push_back(push.id);
        if self.order.len() > REMEMBERED_EVENTS {
            self.order.pop_front().map(|oldest| self.queued.remove(&oldest));
        }
        true
    }
}
