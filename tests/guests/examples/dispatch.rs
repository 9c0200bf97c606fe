//! A webhook adapter that makes a message of each line `SENDER: TEXT`, and fails if its config says so.

use sluice_guest::Result;
use sluice_guest::adapter::{Batch, Handled, Incoming, Request};

fn dispatch(request: Request) -> Result<Handled> {
    if sluice_guest::config::<serde_json::Value>()?["broken"] == true {
        return Err("out of order".into());
    }
    if request.body == "headers?" {
        return Ok(Handled { response: Some(format!("{:?}", request.headers)), ..Handled::dropped("only a question") });
    }
    let messages = request.body.lines().map(|line| match line.split_once(": ") {
        Some((sender, text)) => Incoming { sender: Some(sender.into()), ..Incoming::new(text) },
        None => Incoming::new(line),
    });
    Ok(Handled { batch: Batch::of(messages), ..Handled::dropped("") })
}

sluice_guest::webhook!(dispatch);
