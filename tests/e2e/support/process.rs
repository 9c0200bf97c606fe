//! Child processes that end with their test, and what they print.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};

use super::guests::COMPILE_PATIENCE;
use super::{eventually, within};

pub struct Process {
    child: Child,
    pub stdout: Transcript,
    pub stderr: Transcript,
}

impl Process {
    /// Starts `command` with all three streams piped to the test.
    pub fn piped(command: &mut Command) -> Self {
        Self::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let stdout = Transcript::record(child.stdout.take());
        let stderr = Transcript::record(child.stderr.take());
        Self { child, stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn type_in(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// Sends SIGKILL, and returns when the process is gone.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    #[track_caller]
    pub fn exit_status(&mut self) -> ExitStatus {
        within(COMPILE_PATIENCE, "the process exits", || self.child.try_wait().unwrap())
    }

    /// Closes stdin, and waits for the exit and the last output.
    #[track_caller]
    pub fn finish(mut self) -> Output {
        drop(self.child.stdin.take());
        let status = self.exit_status();
        eventually("its output ends", || self.stdout.ended() && self.stderr.ended());
        Output { status, stdout: self.stdout.text(), stderr: self.stderr.text() }
    }
}

#[cfg(target_os = "linux")]
impl Process {
    /// Resident memory that no file backs.
    pub fn heap_bytes(&self) -> usize {
        let status = self.proc_file("status");
        let size = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        size.trim_end_matches("kB").trim().parse::<usize>().unwrap() * 1024
    }

    /// Processor time used so far, in hundredths of a second.
    pub fn cpu_ticks(&self) -> u64 {
        let stat = self.proc_file("stat");
        let user_and_system = stat.split(' ').skip(13).take(2);
        user_and_system.map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    fn proc_file(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.id())).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            eprintln!("--- process {}\n{}{}", self.id(), self.stdout.text(), self.stderr.text());
        }
    }
}

/// Everything written to one stream so far.
pub struct Transcript {
    bytes: Arc<Mutex<Vec<u8>>>,
    recorder: Option<JoinHandle<io::Result<()>>>,
}

impl Transcript {
    fn record(stream: Option<impl Read + Send + 'static>) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&bytes);
        let recorder = stream.map(|mut stream| {
            thread::spawn(move || {
                let mut chunk = [0; 4096];
                while let length @ 1.. = stream.read(&mut chunk)? {
                    sink.lock().extend_from_slice(&chunk[..length]);
                }
                Ok(())
            })
        });
        Self { bytes, recorder }
    }

    fn ended(&self) -> bool {
        self.recorder.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock()).into_owned()
    }

    #[track_caller]
    pub fn wait_for(&self, part: &str) {
        eventually(&format!("{part:?} is printed"), || self.text().contains(part));
    }
}

#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// The stdout of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert!(self.status.success(), "{self:#?}");
        self.stdout
    }

    /// The stderr of a command that must have failed, without a panic.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(matches!(self.status.code(), Some(1 | 2)), "{self:#?}");
        self.stderr
    }
}
