//! WebSocket connections to the addresses in the guest's `hosts`. They work only inside Sluice.
//!
//! ```no_run
//! use sluice_guest::websocket::{Connection, Frame};
//!
//! let connection = Connection::connect("wss://chat.example.com/socket")?;
//! connection.send("hello")?;
//! if let Some(Frame::Text(answer)) = connection.receive(5000)? {
//!     println!("{answer}");
//! }
//! connection.close(1000);
//! # sluice_guest::Result::<()>::Ok(())
//! ```

pub use crate::bindings::sluice::channel::websocket::{Connection, Frame};
