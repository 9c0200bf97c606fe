//! Stdout, written by one thread: whole lines, in order, many to a system call.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use rustix::event::{PollFd, PollFlags};
use serde::Serialize;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use super::uplink::Command;
use crate::dialect::Dialect;
use crate::event::Event;
use crate::message::EventId;

const ITEMS_PER_WRITE: usize = 128;
const USUAL_LINE_BYTES: usize = 512;

enum Item {
    Lines(Vec<u8>),
    /// Reported once everything before it is written.
    Written(EventId),
    Flushed(oneshot::Sender<()>),
}

#[derive(Clone)]
pub struct Output {
    items: UnboundedSender<Item>,
    pub dialect: Dialect,
    event_method: String,
}

impl Output {
    pub fn start(dialect: Dialect, reports: UnboundedSender<Command>) -> io::Result<Self> {
        let stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let (items, queue) = unbounded_channel();
        std::thread::Builder::new().name("stdout".into()).spawn(move || write_out(stdout, queue, &reports))?;
        Ok(Self { items, dialect, event_method: dialect.notification("") })
    }

    /// `lines` must end at the end of a line.
    pub fn raw(&self, lines: Vec<u8>) {
        let _ = self.items.send(Item::Lines(lines));
    }

    pub fn message(&self, message: &impl Serialize) {
        let mut line = Vec::with_capacity(USUAL_LINE_BYTES);
        if serde_json::to_writer(&mut line, message).is_ok() {
            line.push(b'\n');
            self.raw(line);
        }
    }

    pub fn notify(&self, method: &str, params: impl Serialize) {
        #[derive(Serialize)]
        struct Notification<'a, P> {
            jsonrpc: &'a str,
            method: &'a str,
            params: P,
        }
        self.message(&Notification { jsonrpc: "2.0", method, params });
    }

    pub fn event(&self, event: &Event) {
        self.notify(&self.event_method, event);
    }

    pub fn report_when_written(&self, id: EventId) {
        let _ = self.items.send(Item::Written(id));
    }

    pub async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        let _ = self.items.send(Item::Flushed(done));
        let _ = flushed.await;
    }

    /// Ends when nobody reads stdout any more.
    pub async fn closed(&self) {
        self.items.closed().await;
    }
}

fn write_out(
    mut stdout: File,
    mut queue: UnboundedReceiver<Item>,
    reports: &UnboundedSender<Command>,
) -> io::Result<()> {
    let mut items = Vec::new();
    while queue.blocking_recv_many(&mut items, ITEMS_PER_WRITE) > 0 {
        let (mut lines, mut written, mut flushes) = (Vec::new(), Vec::new(), Vec::new());
        for item in items.drain(..) {
            match item {
                Item::Lines(more) => lines.push(more),
                Item::Written(id) => written.push(id),
                Item::Flushed(done) => flushes.push(done),
            }
        }
        write_all(&mut stdout, &lines.concat())?;
        if !written.is_empty() {
            let _ = reports.send(Command::Written(written));
        }
    }
    Ok(())
}

/// The client may hand over a descriptor that does not block.
fn write_all(stdout: &mut File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match stdout.write(bytes) {
            Ok(count) => bytes = &bytes[count..],
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {
                let _ = rustix::event::poll(&mut [PollFd::new(stdout, PollFlags::OUT)], None);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
