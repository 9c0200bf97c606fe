//! Printing and asking. Whatever is printed may hold other people's text.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use serde::Serialize;

use crate::text;

macro_rules! say {
    ($($format:tt)*) => { $crate::cli::terminal::print(&format!($($format)*)) };
}
pub(super) use say;

pub fn print(line: &str) {
    if writeln!(io::stdout(), "{}", text::printable(line)).is_err() {
        // The reader, such as `head`, has had enough.
        std::process::exit(0);
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&text::printable_json(value)?);
    Ok(())
}

/// Rows with aligned columns, indented.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| cell.replace('\n', " "))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for row in rows {
        let cells =
            row.iter().zip(widths).filter(|&(_, width)| width > 0).map(|(cell, width)| format!("  {cell:width$}"));
        print(cells.collect::<String>().trim_end());
    }
}

/// Indented, so that no line of it can pass for one of ours.
pub fn block(text: &str) {
    text.trim_matches('\n').lines().for_each(|line| say!("    {line}"));
}

/// `None` for an empty answer, or when there is nobody to ask.
pub fn ask(question: &str) -> Result<Option<String>> {
    let mut answer = String::new();
    if io::stdin().is_terminal() {
        write!(io::stderr(), "{} ", text::printable(question))?;
        io::stdin().read_line(&mut answer)?;
    }
    Ok(Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty()))
}

pub fn confirm(question: &str) -> Result<bool> {
    Ok(ask(&format!("{question} [y/N]"))?.is_some_and(|answer| ["y", "yes"].contains(&answer.to_lowercase().as_str())))
}

pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| String::new(), Into::into)
}
