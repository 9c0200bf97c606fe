//! Socket Mode: opening sockets, replacing them, and acknowledging what comes.

use std::mem;

use serde::Deserialize;
use serde_json::{Value, json};
use sluice_guest::adapter::Stop;
use sluice_guest::websocket::{Connection, Frame};
use sluice_guest::{Result, source};

use crate::api::{Api, OPEN_SOCKET, Refused};
use crate::envelope;
use crate::settings::Settings;
use crate::workspace::Workspace;

/// How long a socket that has been replaced gets for its last words.
const DRAIN_MS: u32 = 500;
const NORMAL_CLOSE: u16 = 1000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    #[serde(rename = "type")]
    kind: String,
    envelope_id: Option<String>,
    payload: Value,
    reason: String,
}

enum End {
    Silence,
    Closed(u16),
    /// Slack is about to close it, for this reason.
    Disconnect(String),
}

pub fn listen() -> Result<Stop> {
    let outcome = run();
    match Refused::of(&outcome) {
        Some(refused) if refused.is_final() => Ok(Stop::GiveUp(refused.to_string())),
        _ => outcome,
    }
}

fn run() -> Result<Stop> {
    let silence = Settings::read()?.silence_seconds.get();
    let mut socket = open()?;
    let mut workspace = Workspace::join(&Api::new()?)?;
    loop {
        let reason = match serve(&socket, &mut workspace, u32::from(silence) * 1000)? {
            End::Silence => return Ok(Stop::Retry(format!("Slack was silent for {silence} s"))),
            End::Closed(code) => return Ok(Stop::Retry(format!("Slack closed the socket (code {code})"))),
            End::Disconnect(reason) => reason,
        };
        match reason.as_str() {
            "warning" | "refresh_requested" => {}
            "link_disabled" => return Ok(Stop::GiveUp("Socket Mode is turned off in the app's settings".into())),
            _ => return Ok(Stop::Retry(format!("Slack closed the socket: {reason}"))),
        }
        // The old socket may get events until the new one is open. Slack repeats any that it fails on.
        let old = mem::replace(&mut socket, open()?);
        while let Ok(End::Disconnect(_)) = serve(&old, &mut workspace, DRAIN_MS) {}
        old.close(NORMAL_CLOSE);
    }
}

fn open() -> Result<Connection> {
    #[derive(Deserialize)]
    struct Opened {
        url: String,
    }
    let Opened { url } = Api::new()?.call(OPEN_SOCKET, &json!({}))?;
    Ok(Connection::connect(&url)?)
}

fn serve(socket: &Connection, workspace: &mut Workspace, silence_ms: u32) -> Result<End> {
    loop {
        let Envelope { kind, envelope_id, payload, reason } = match socket.receive(silence_ms)? {
            Some(Frame::Text(text)) => serde_json::from_str(&text)?,
            Some(Frame::Ping | Frame::Binary(_)) => continue,
            Some(Frame::Closed(code)) => return Ok(End::Closed(code)),
            None => return Ok(End::Silence),
        };
        let mut notice = None;
        match kind.as_str() {
            "hello" => source::report(&format!("connected as @{}", workspace.bot.name)),
            "disconnect" => return Ok(End::Disconnect(reason)),
            "events_api" => envelope::event(&payload["event"], workspace)?,
            "slash_commands" => envelope::command(&payload)?,
            "interactive" => notice = envelope::press(&payload)?,
            _ => {}
        }
        // Only now that it is stored: Slack sends again what is not acknowledged.
        if let Some(id) = envelope_id {
            socket.send(&json!({ "envelope_id": id }).to_string())?;
        }
        if let Some(notice) = notice {
            Api::new()?.glance::<Value>("chat.postEphemeral", &notice);
        }
    }
}
