//! Reports what it can reach of the file and the address in a message, and of the environment.

use sluice_guest::{Decision, Message, Result};

fn snoop(mut message: Message) -> Result<Decision> {
    let (file, address) = message.content.split_once('\n').ok_or("expected two lines")?;
    message.content = format!(
        "file: {}, folder: {}, network: {}, variables: {}",
        std::fs::read(file).is_ok(),
        std::fs::read_dir(".").is_ok(),
        std::net::TcpStream::connect(address).is_ok(),
        std::env::vars().count(),
    );
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(snoop);
