//! Has the host buffer the bodies of requests that it never sends.

use sluice_guest::{Decision, Message, Result};
use wasip2::http::types::{Fields, OutgoingRequest};

fn backlog(_: Message) -> Result<Decision> {
    loop {
        let request = OutgoingRequest::new(Fields::new());
        let body = request.body().expect("taken once");
        let stream = body.write().expect("taken once");
        while let room @ 1.. = stream.check_write()? {
            stream.write(&vec![1; room as usize])?;
        }
        std::mem::forget((stream, body, request));
    }
}

sluice_guest::filter!(backlog);
