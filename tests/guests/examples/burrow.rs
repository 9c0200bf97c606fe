//! Reports whether it can use TCP with the address in a message, open a UDP socket, or look up a name.

use std::net::{TcpStream, ToSocketAddrs, UdpSocket};

use sluice_guest::{Decision, Message, Result};

fn burrow(mut message: Message) -> Result<Decision> {
    message.content = format!(
        "tcp: {}, udp: {}, lookup: {}",
        TcpStream::connect(&message.content).is_ok(),
        UdpSocket::bind("127.0.0.1:0").is_ok(),
        "localhost:0".to_socket_addrs().is_ok(),
    );
    Ok(Decision::Replace(message))
}

sluice_guest::filter!(burrow);
