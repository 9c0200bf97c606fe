//! What the host does for every chat source, on a platform that is only a script.

mod access;
mod bridge;
mod files;
mod platform;
mod prompts;
mod sessions;
mod tools;
