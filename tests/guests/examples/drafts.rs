//! Has the host keep requests that it never sends, each with a huge method, host or path.

use sluice_guest::{Decision, Message, Result};
use wasip2::http::types::{Fields, Method, OutgoingRequest};

fn drafts(message: Message) -> Result<Decision> {
    let huge = "a".repeat(1 << 20);
    for _ in 0..500 {
        let request = OutgoingRequest::new(Fields::new());
        let set = match message.content.as_str() {
            "method" => request.set_method(&Method::Other(huge.clone())),
            "host" => request.set_authority(Some(&huge)),
            _ => request.set_path_with_query(Some(&format!("/#{huge}"))),
        };
        set.map_err(|()| "the host would not take it")?;
        std::mem::forget(request);
    }
    Ok(Decision::Pass)
}

sluice_guest::filter!(drafts);
