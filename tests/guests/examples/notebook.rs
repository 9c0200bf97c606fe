//! Runs each line of a message against its store, and returns what it read.

use sluice_guest::{Decision, Message, Result, store};

fn notebook(mut message: Message) -> Result<Decision> {
    let mut read = vec!["ok".to_owned()];
    for line in message.content.lines() {
        match line.split(' ').collect::<Vec<&str>>()[..] {
            ["get", key] => read.push(store::get(key)?.unwrap_or("-".into())),
            ["keys", prefix] => read.push(store::keys(prefix)?.join(",")),
            ["set", key, value] => store::set(key, value)?,
            ["delete", key] => store::delete(key)?,
            ["increment", key] => store::save(key, &(store::load::<u32>(key)?.unwrap_or(0) + 1))?,
            ["say", word] => read.push(word.into()),
            ["drop"] => return Ok(Decision::Drop("as told".into())),
            ["fail"] => return Err("as told".into()),
            _ => panic!("cannot {line}"),
        }
    }
    message.content = read.join(" ");
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(notebook);
