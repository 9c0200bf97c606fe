//! Opens the WebSocket on a message's first line and sends each other line. Prints and returns the answers.

use sluice_guest::websocket::Connection;
use sluice_guest::{Decision, Message, Result};

fn dial(mut message: Message) -> Result<Decision> {
    let mut lines = message.content.lines();
    let connection = Connection::connect(lines.next().ok_or("expected an address")?)?;
    let mut answers = String::from("connected");
    for line in lines {
        connection.send(line)?;
        answers += &format!("\n{:?}", connection.receive(20_000)?.ok_or("no answer")?);
    }
    println!("{answers}");
    message.content = answers;
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(dial);
