//! The connection to the gateway: opening it, keeping it alive, and what its end means.

use serde::Deserialize;
use serde_json::{Value, json};
use sluice_guest::Result;
use sluice_guest::adapter::Stop;
use sluice_guest::websocket::{Connection, Frame};

use crate::events::Events;
use crate::heartbeat::Heartbeat;
use crate::rest::{BAD_TOKEN, Refused, Rest};
use crate::session::Session;

const DISPATCH: u8 = 0;
const HEARTBEAT: u8 = 1;
const IDENTIFY: u8 = 2;
const RESUME: u8 = 6;
const RECONNECT: u8 = 7;
const INVALID_SESSION: u8 = 9;
const HELLO: u8 = 10;
const HEARTBEAT_ACK: u8 = 11;

/// GUILDS, GUILD_MESSAGES, DIRECT_MESSAGES and MESSAGE_CONTENT.
const INTENTS: u32 = 1 | 1 << 9 | 1 << 12 | 1 << 15;
/// Sessions of the day's 1,000 that are never started: Discord resets the token of a bot that uses them all.
const SPARE_SESSIONS: u32 = 100;
const HELLO_WAIT_MS: u32 = 20_000;
/// Closing with 1000 or 1001 would end the session.
const BACK_SOON: u16 = 4000;

#[derive(Deserialize)]
struct Payload {
    op: u8,
    #[serde(default)]
    d: Value,
    s: Option<u64>,
    t: Option<String>,
}

pub fn listen() -> Result<Stop> {
    loop {
        let session = Session::load()?;
        let socket = connect(session.as_ref());
        if Refused::status_of(&socket) == Some(401) {
            return Ok(Stop::GiveUp(BAD_TOKEN.into()));
        }
        let socket = socket?;
        let stop = converse(&socket, Events::new(session));
        socket.close(BACK_SOON);
        if let Some(stop) = stop? {
            return Ok(stop);
        }
    }
}

fn connect(session: Option<&Session>) -> Result<Connection> {
    #[derive(Deserialize)]
    struct Gateway {
        url: String,
        session_start_limit: Limit,
    }
    #[derive(Deserialize)]
    struct Limit {
        remaining: u32,
        reset_after: u64,
    }

    let dial = |url: &str| Connection::connect(&format!("{}/?v=10&encoding=json", url.trim_end_matches('/')));
    if let Some(Ok(socket)) = session.map(|session| dial(&session.resume_gateway_url)) {
        return Ok(socket);
    }
    let Gateway { url, session_start_limit: limit } = Rest::new()?.get("/gateway/bot")?;
    if session.is_none() && limit.remaining <= SPARE_SESSIONS {
        let (left, minutes) = (limit.remaining, limit.reset_after.div_ceil(60_000));
        let why = format!("the bot may start only {left} more sessions before Discord resets its token");
        return Err(format!("{why}: waiting {minutes} min for the count to start again").into());
    }
    Ok(dial(&url)?)
}

/// Returns nothing if Discord asks for a new connection, which is routine.
fn converse(socket: &Connection, mut events: Events) -> Result<Option<Stop>> {
    let send = |op: u8, d: Value| socket.send(&json!({ "op": op, "d": d }).to_string());
    let mut heartbeat: Option<Heartbeat> = None;
    loop {
        if heartbeat.as_mut().is_some_and(Heartbeat::take_turn) {
            send(HEARTBEAT, events.sequence().into())?;
        }
        let payload: Payload = match socket.receive(heartbeat.as_ref().map_or(HELLO_WAIT_MS, Heartbeat::due_in_ms))? {
            Some(Frame::Text(text)) => serde_json::from_str(&text)?,
            Some(Frame::Closed(code)) => return closed(code).map(Some),
            None if heartbeat.as_ref().is_none_or(Heartbeat::is_missed) => {
                return Err("the gateway stopped answering".into());
            }
            _ => continue,
        };
        match payload.op {
            HELLO => {
                let interval = payload.d["heartbeat_interval"].as_u64().ok_or("the gateway named no heartbeat")?;
                heartbeat = Some(Heartbeat::new(interval));
                let (op, d) = introduction(events.session());
                send(op, d)?;
            }
            DISPATCH => events.handle(&payload.t.unwrap_or_default(), payload.s.unwrap_or_default(), &payload.d)?,
            HEARTBEAT => send(HEARTBEAT, events.sequence().into())?,
            HEARTBEAT_ACK => heartbeat.iter_mut().for_each(Heartbeat::acknowledge),
            RECONNECT => return Ok(None),
            INVALID_SESSION if payload.d == true => return Err("Discord interrupted the session".into()),
            INVALID_SESSION => return expired().map(Some),
            _ => {}
        }
    }
}

/// The host fills in the token.
fn introduction(session: Option<&Session>) -> (u8, Value) {
    let properties = json!({ "os": "wasi", "browser": "sluice", "device": "sluice" });
    match session {
        Some(session) => (RESUME, json!({ "token": "", "session_id": session.session_id, "seq": session.sequence })),
        None => (IDENTIFY, json!({ "token": "", "intents": INTENTS, "properties": properties })),
    }
}

fn closed(code: u16) -> Result<Stop> {
    Ok(match code {
        4004 => Stop::GiveUp(BAD_TOKEN.into()),
        4014 => Stop::GiveUp("turn on Message Content Intent on the application's Bot page".into()),
        4011 => Stop::GiveUp("the bot is in too many servers for one connection".into()),
        4010 | 4012 | 4013 => Stop::GiveUp(format!("Discord does not accept this client (close code {code})")),
        4003 | 4007 | 4009 => expired()?,
        _ => Stop::Retry(format!("the gateway closed the connection (code {code})")),
    })
}

fn expired() -> Result<Stop> {
    Session::forget()?;
    Ok(Stop::Retry("the session has expired".into()))
}
