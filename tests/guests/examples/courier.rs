//! Handles replies itself, and tells in its receipt what it was given.

use sluice_guest::{Reply, Result};

fn send(reply: Reply) -> Result<String> {
    match reply.text.as_str() {
        "bounce" => return Err("nobody at this address".into()),
        "stall" => std::thread::sleep(std::time::Duration::from_secs(3600)),
        _ => {}
    }
    Ok(format!("carried '{}' to {} in {}", reply.text, reply.recipient, reply.chat))
}

sluice_guest::replier!(send);
