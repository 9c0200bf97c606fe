//! Shows what jq's `debug` and `stderr` print, which jaq hands to the `log` crate.

use log::{LevelFilter, Log, Metadata, Record};

struct Stderr;

pub fn print_to_log() {
    if log::set_logger(&Stderr).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

impl Log for Stderr {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    #[expect(clippy::print_stderr, reason = "a guest's stderr is its log")]
    fn log(&self, record: &Record) {
        eprintln!("{}", record.args());
    }

    fn flush(&self) {}
}
