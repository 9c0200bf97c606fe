//! Generated from the WIT: one module per role, so that a guest exports only what it uses.

wit_bindgen::generate!({
    world: "imports",
    additional_derives: [PartialEq],
    generate_unused_types: true,
});

macro_rules! role {
    ($module:ident, $world:tt) => {
        pub mod $module {
            wit_bindgen::generate!({
                world: $world,
                pub_export_macro: true,
                additional_derives: [PartialEq],
                with: {
                    "sluice:channel/types@0.1.0": crate::bindings::sluice::channel::types,
                    "sluice:channel/config@0.1.0": crate::bindings::sluice::channel::config,
                    "sluice:channel/store@0.1.0": crate::bindings::sluice::channel::store,
                    "sluice:channel/websocket@0.1.0": crate::bindings::sluice::channel::websocket,
                    "sluice:channel/adapter@0.1.0": crate::bindings::sluice::channel::adapter,
                    "sluice:channel/source@0.1.0": crate::bindings::sluice::channel::source,
                    "sluice:channel/chat@0.1.0": crate::bindings::sluice::channel::chat,
                },
            });
        }
    };
}

role!(filter, "filter-guest");
role!(reply_filter, "reply-filter-guest");
role!(replier, "replier-guest");
role!(tools, "tools-guest");
role!(webhook, "webhook-guest");
role!(listener, "listener-guest");
role!(messenger, "messenger-guest");
role!(history, "history-guest");
role!(setup, "setup-guest");
role!(manifest, "manifest-guest");
