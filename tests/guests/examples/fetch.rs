//! Makes the request in a message, `METHOD URL [HEADER VALUE]...`, then prints and returns all that it gets.

use sluice_guest::http::Request;
use sluice_guest::{Decision, Message, Result};

fn fetch(mut message: Message) -> Result<Decision> {
    let (head, body) = message.content.split_once('\n').unwrap_or((&message.content, ""));
    let words: Vec<&str> = head.split(' ').collect();
    let mut pairs = words.chunks(2).map(|pair| (pair[0], pair[1]));
    let (method, url) = pairs.next().ok_or("expected a method and an address")?;
    let request = pairs.fold(Request::new(method, url), |request, (name, value)| request.header(name, value));
    let response = request.body(body).send()?;
    message.content = format!("{} {}\n{:?}", response.status, response.text(), response.headers);
    println!("{}", message.content);
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(fetch);
