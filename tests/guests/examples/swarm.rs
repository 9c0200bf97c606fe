//! Opens WebSockets to the address in a message, and closes none.

use sluice_guest::websocket::Connection;
use sluice_guest::{Decision, Message, Result};

fn swarm(message: Message) -> Result<Decision> {
    loop {
        std::mem::forget(Connection::connect(&message.content)?);
    }
}

sluice_guest::filter!(swarm);
