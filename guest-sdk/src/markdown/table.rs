//! Tables, which no chat platform has, as columns of text.

use std::mem;

use pulldown_cmark::{Event, Tag, TagEnd};
use unicode_width::UnicodeWidthStr;

use super::walk::text_of;

/// One long cell pads the rest of its column to no more than this.
const WIDEST_COLUMN: usize = 40;

/// Reads the rest of a table.
pub fn lay_out<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let mut rows = read_rows(events);
    let cells_of = |column: usize| rows.iter().filter_map(move |row| row.get(column));
    let width_of = |column| cells_of(column).map(|cell| cell.width()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let widths: Vec<usize> = (0..rows[0].len()).map(width_of).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());

    let pad = |(cell, width): (&String, &usize)| format!("{cell}{}", " ".repeat(width.saturating_sub(cell.width())));
    let line = |row: &Vec<String>| row.iter().zip(&widths).map(pad).collect::<Vec<_>>().join(" | ");
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}

/// The first is the head, which every table has.
fn read_rows<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> Vec<Vec<String>> {
    let (mut rows, mut row, mut cell, mut targets) = (Vec::new(), Vec::new(), String::new(), Vec::new());
    for event in events {
        match event {
            Event::End(TagEnd::Table) => break,
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push(mem::take(&mut row)),
            Event::End(TagEnd::TableCell) => row.push(mem::take(&mut cell)),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => targets.push(dest_url),
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some(target) = targets.pop().filter(|target| !cell.ends_with(&**target)) {
                    cell += &format!(" ({target})");
                }
            }
            other => cell += text_of(&other),
        }
    }
    rows
}
