//! What a guest cannot do, and what each grant adds. Every address here is a mock of the test's own.

mod bench;
mod calls;
mod http;
mod limits;
mod loads;
mod secrets;
mod store;
mod tools;
mod websocket;
