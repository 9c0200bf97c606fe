//! A network between one home and NATS, which a test can spoil.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

use crate::support::eventually;

#[derive(Default)]
struct State {
    sockets: Vec<TcpStream>,
    is_down: bool,
    /// While set, what the server sends ends up here.
    swallowed: Option<Vec<u8>>,
}

pub struct Line {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Line {
    pub fn to(server: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let line = Self { url: format!("nats://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = line.state.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten().filter(|_| !state.lock().is_down) {
                let _ = join(near, server, &state);
            }
        });
        line
    }

    /// Loses what the server sends, from before `cause` until `text` has gone by.
    pub fn swallow<T>(&self, text: &str, cause: impl FnOnce() -> T) -> T {
        self.state.lock().swallowed = Some(Vec::new());
        let caused = cause();
        eventually("it is lost", || {
            String::from_utf8_lossy(self.state.lock().swallowed.as_ref().unwrap()).contains(text)
        });
        caused
    }

    pub fn cut(&self) {
        let mut state = self.state.lock();
        state.is_down = true;
        state.sockets.drain(..).for_each(|socket| _ = socket.shutdown(Shutdown::Both));
    }

    pub fn mend(&self) {
        let mut state = self.state.lock();
        (state.is_down, state.swallowed) = (false, None);
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.cut();
    }
}

fn join(mut near: TcpStream, server: SocketAddr, state: &Arc<Mutex<State>>) -> io::Result<()> {
    let mut far = TcpStream::connect(server)?;
    let (mut from_near, mut to_far, state) = (near.try_clone()?, far.try_clone()?, state.clone());
    state.lock().sockets.extend([near.try_clone()?, far.try_clone()?]);
    thread::spawn(move || io::copy(&mut from_near, &mut to_far));
    thread::spawn(move || -> io::Result<()> {
        let mut chunk = vec![0; 64 * 1024];
        while let length @ 1.. = far.read(&mut chunk)? {
            let is_lost = state.lock().swallowed.as_mut().map(|lost| lost.extend(&chunk[..length])).is_some();
            near.write_all(if is_lost { &[] } else { &chunk[..length] })?;
        }
        Ok(())
    });
    Ok(())
}
