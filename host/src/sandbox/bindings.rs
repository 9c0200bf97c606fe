//! Types and imports generated from the WIT.

wasmtime::component::bindgen!({
    path: "../wit",
    inline: "
        package sluice:host;
        world everything {
            include sluice:channel/imports@0.1.0;
            export sluice:channel/filter@0.1.0;
            export sluice:channel/reply-filter@0.1.0;
            export sluice:channel/tools@0.1.0;
            export sluice:channel/webhook@0.1.0;
            export sluice:channel/listener@0.1.0;
            export sluice:channel/messenger@0.1.0;
        }
    ",
    world: "sluice:host/everything",
    imports: { default: async | trappable },
    with: { "sluice:channel/websocket.connection": super::egress::Connection },
    exports: { default: async },
});

pub use exports::sluice::channel::filter::Decision;
pub use exports::sluice::channel::listener::Stop;
pub use exports::sluice::channel::messenger::{Button, File, Outgoing, Posted};
pub use exports::sluice::channel::reply_filter::ReplyDecision;
pub use exports::sluice::channel::tools::Tool;
pub use exports::sluice::channel::webhook::{Handled, Request};
pub use sluice::channel::adapter::{Batch, Incoming};
pub use sluice::channel::chat::{Attachment, ChatMessage, Quote};
pub use sluice::channel::types::{Message, Reply};
