//! One macro per role.

/// Exports a `fn(Message) -> Result<Decision>` as the filter.
#[macro_export]
macro_rules! filter {
    ($on_message:path) => {
        $crate::export_role! { filter:
            fn on_message(message: $crate::Message) -> $crate::Result<$crate::Decision, String> {
                $on_message(message).map_err(|error| error.to_string())
            }
        }
    };
}

/// Exports a `fn(Reply) -> Result<ReplyDecision>` as the reply filter.
#[macro_export]
macro_rules! reply_filter {
    ($on_reply:path) => {
        $crate::export_role! { reply_filter:
            fn on_reply(reply: $crate::Reply) -> $crate::Result<$crate::ReplyDecision, String> {
                $on_reply(reply).map_err(|error| error.to_string())
            }
        }
    };
}

/// Exports a `fn(Reply) -> Result<String>` as the replier. The agent reads the string.
#[macro_export]
macro_rules! replier {
    ($send:path) => {
        $crate::export_role! { replier:
            fn send(reply: $crate::Reply) -> $crate::Result<String, String> {
                $send(reply).map_err(|error| error.to_string())
            }
        }
    };
}

/// Exports a `fn(Request) -> Result<Handled>` as the webhook adapter.
#[macro_export]
macro_rules! webhook {
    ($on_request:path) => {
        $crate::export_role! { webhook:
            fn on_request(request: $crate::adapter::Request) -> $crate::Result<$crate::adapter::Handled, String> {
                $on_request(request).map_err(|error| error.to_string())
            }
        }
    };
}

/// Exports a `fn() -> Result<Stop>` as the listener. An error is a [`Stop::Retry`](crate::adapter::Stop).
#[macro_export]
macro_rules! listener {
    ($listen:path) => {
        $crate::export_role! { listener:
            fn listen() -> $crate::adapter::Stop {
                $listen().unwrap_or_else(|error| $crate::adapter::Stop::Retry(error.to_string()))
            }
        }
    };
}

/// Exports a type that implements [`Messenger`](crate::chat::Messenger).
#[macro_export]
macro_rules! messenger {
    ($bot:ty) => {
        $crate::export_role! { messenger:
            fn post(outgoing: $crate::chat::Outgoing) -> $crate::chat::Posted {
                let mut message_ids = Vec::new();
                let error = <$bot as $crate::chat::Messenger>::post(outgoing, &mut message_ids).err();
                $crate::chat::Posted { message_ids, error: error.map(|error| error.to_string()) }
            }

            fn edit(chat: String, message_id: String, text: String) -> $crate::Result<(), String> {
                <$bot as $crate::chat::Messenger>::edit(&chat, &message_id, &text).map_err(|error| error.to_string())
            }

            fn react(chat: String, message_id: String, emoji: String) -> $crate::Result<(), String> {
                <$bot as $crate::chat::Messenger>::react(&chat, &message_id, &emoji).map_err(|error| error.to_string())
            }

            fn typing(chat: String) -> $crate::Result<u32, String> {
                <$bot as $crate::chat::Messenger>::typing(&chat).map_err(|error| error.to_string())
            }

            fn download(attachment_id: String) -> $crate::Result<Vec<u8>, String> {
                <$bot as $crate::chat::Messenger>::download(&attachment_id).map_err(|error| error.to_string())
            }

            fn direct_chat(sender: String) -> $crate::Result<String, String> {
                <$bot as $crate::chat::Messenger>::direct_chat(&sender).map_err(|error| error.to_string())
            }
        }
    };
}

/// Exports a `fn(chat: &str, limit: u32) -> Result<Vec<ChatMessage>>` that reads a chat's latest messages.
#[macro_export]
macro_rules! history {
    ($fetch:path) => {
        $crate::export_role! { history:
            fn fetch(chat: String, limit: u32) -> $crate::Result<Vec<$crate::chat::ChatMessage>, String> {
                $fetch(&chat, limit).map_err(|error| error.to_string())
            }
        }
    };
}

/// Exports a `fn() -> Vec<Tool>` and a `fn(name: &str, arguments: &str) -> Result<String>` as tools.
#[macro_export]
macro_rules! tools {
    ($list:path, $call:path) => {
        $crate::export_role! { tools:
            fn list_tools() -> Vec<$crate::Tool> {
                $list()
            }

            fn call_tool(name: String, arguments: String) -> $crate::Result<String, String> {
                $call(&name, &arguments).map_err(|error| error.to_string())
            }
        }
    };
}

/// Exports a `fn() -> Result<T>` that runs when the guest loads. An error refuses the settings.
#[macro_export]
macro_rules! setup {
    ($check:path) => {
        $crate::export_role! { setup:
            fn check() -> $crate::Result<(), String> {
                $check().map(drop).map_err(|error| error.to_string())
            }
        }
    };
}

/// Exports a `fn(name: &str) -> Result<String>` whose TOML says what the guest needs.
#[macro_export]
macro_rules! manifest {
    ($describe:path) => {
        $crate::export_role! { manifest:
            fn describe(name: String) -> $crate::Result<String, String> {
                $describe(&name).map_err(|error| error.to_string())
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_role {
    ($role:ident: $($functions:tt)*) => {
        // Natively nothing is exported, but the functions are still type-checked.
        #[allow(dead_code, unsafe_code)]
        const _: () = {
            use $crate::bindings::$role as role;

            struct Exported;

            impl role::exports::sluice::channel::$role::Guest for Exported {
                $($functions)*
            }

            #[cfg(target_family = "wasm")]
            role::export!(Exported with_types_in role);
        };
    };
}
