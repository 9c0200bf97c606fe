//! Has the host keep ever more HTTP headers.

use sluice_guest::{Decision, Message, Result};

fn headers(_: Message) -> Result<Decision> {
    let fields = wasip2::http::types::Fields::new();
    loop {
        fields.append("padding", &[b'x'; 4096])?;
    }
}

sluice_guest::filter!(headers);
