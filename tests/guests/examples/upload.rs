//! Sends a body without end to the host and port in a message.

use std::io::Write;

use sluice_guest::{Decision, Message, Result};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{Fields, OutgoingRequest, Scheme};

fn upload(message: Message) -> Result<Decision> {
    let request = OutgoingRequest::new(Fields::new());
    request
        .set_scheme(Some(&Scheme::Http))
        .and(request.set_authority(Some(&message.content)))
        .and(request.set_path_with_query(Some("/")))
        .expect("the address is valid");
    let body = request.body().expect("taken once");
    let mut stream = body.write().expect("taken once");
    let response = outgoing_handler::handle(request, None)?;
    while stream.write_all(&[0; 8192]).is_ok() {}
    response.subscribe().block();
    response.get().expect("it is ready").expect("taken once")?;
    Ok(Decision::Pass)
}

sluice_guest::filter!(upload);
