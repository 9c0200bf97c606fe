//! From Markdown to a [`Document`].

use std::mem;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::dialect::encode_url;
use super::document::{Document, Kind, Style};
use super::table;

/// In bytes. A longer target is written out as text, since a link cannot span two messages.
const LONGEST_URL: usize = 500;
const LONGEST_LANGUAGE: usize = 20;
/// Lists nested deeper than this are indented no further.
const DEEPEST_INDENT: usize = 6;

pub fn read(markdown: &str) -> Document {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut events = Parser::new_ext(markdown, options);
    let mut walk = Walk::default();
    while let Some(event) = events.next() {
        match event {
            Event::Start(tag) => walk.start(tag, &mut events),
            Event::End(tag) => walk.end(tag),
            Event::Code(code) => walk.write_as(Kind::Code, &code),
            Event::SoftBreak | Event::HardBreak => walk.owe(1),
            Event::TaskListMarker(done) => walk.write(if done { "☑ " } else { "☐ " }),
            Event::Rule => walk.block(Kind::Prose, "———"),
            other => walk.write(text_of(&other)),
        }
    }
    walk.document
}

#[derive(Default)]
struct Walk {
    document: Document,
    style: Style,
    /// The style to go back to as each open element ends.
    outer: Vec<Style>,
    /// For each open list, its next number if it has numbers.
    lists: Vec<Option<u64>>,
    /// Line breaks to write before any more text.
    owed: usize,
    /// List markers to write after them.
    marker: String,
}

impl Walk {
    fn start<'a>(&mut self, tag: Tag<'a>, events: &mut impl Iterator<Item = Event<'a>>) {
        let mut inner = self.style.clone();
        let end = tag.to_end();
        match tag {
            // These are read whole, with their end.
            Tag::CodeBlock(kind) => return self.block(Kind::CodeBlock(language(&kind)), &text_until(end, events)),
            Tag::HtmlBlock => return self.block(Kind::Prose, &text_until(end, events)),
            Tag::Table(_) => return self.block(Kind::CodeBlock(String::new()), &table::lay_out(events)),
            Tag::Link { link_type: LinkType::Email, .. } => return self.write(&text_until(end, events)),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                return self.link(&text_until(end, events), &dest_url);
            }
            Tag::Strong | Tag::Heading { .. } => inner.bold = true,
            Tag::Emphasis => inner.italic = true,
            Tag::Strikethrough => inner.struck = true,
            Tag::BlockQuote(_) => inner.quoted = true,
            Tag::List(first) => self.lists.push(first),
            Tag::Item => self.item(),
            _ => {}
        }
        if is_block(end) {
            self.end_block();
        }
        self.outer.push(mem::replace(&mut self.style, inner));
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Item if !self.marker.is_empty() => self.write(""),
            TagEnd::List(_) => drop(self.lists.pop()),
            _ => {}
        }
        self.style = self.outer.pop().unwrap_or_default();
        if is_block(tag) {
            self.end_block();
        }
    }

    fn item(&mut self) {
        if self.marker.is_empty() {
            self.marker = "  ".repeat((self.lists.len() - 1).min(DEEPEST_INDENT));
        }
        match self.lists.last_mut() {
            Some(Some(number)) => {
                self.marker += &format!("{number}. ");
                *number += 1;
            }
            _ => self.marker += "• ",
        }
    }

    fn link(&mut self, label: &str, target: &str) {
        let label = if label.trim().is_empty() { target } else { label };
        let url = encode_url(target);
        if (url.starts_with("https://") || url.starts_with("http://")) && url.len() <= LONGEST_URL {
            self.write_as(Kind::Link(url), label);
        } else if label == target || target.is_empty() {
            self.write(label);
        } else {
            self.write(&format!("{label} ({target})"));
        }
    }

    /// Writes lines of their own.
    fn block(&mut self, kind: Kind, text: &str) {
        if !self.marker.is_empty() {
            self.write("");
        }
        self.end_block();
        self.write_as(kind, text.strip_suffix('\n').unwrap_or(text));
        self.end_block();
    }

    fn end_block(&mut self) {
        self.owe(if self.lists.is_empty() { 2 } else { 1 });
    }

    fn owe(&mut self, line_breaks: usize) {
        self.owed = self.owed.max(line_breaks);
    }

    fn write(&mut self, text: &str) {
        self.write_as(Kind::Prose, text);
    }

    fn write_as(&mut self, kind: Kind, text: &str) {
        // A quote's markup would end up inside the code.
        let quoted = self.style.quoted && !matches!(kind, Kind::CodeBlock(_));
        let between = Style { quoted: quoted && self.document.ends_in_quote(), ..Style::default() };
        self.document.push(&"\n".repeat(mem::take(&mut self.owed)), &between);
        self.document.push(&mem::take(&mut self.marker), &Style { quoted, ..Style::default() });
        self.document.push(text, &Style { kind, quoted, ..self.style });
    }
}

fn is_block(tag: TagEnd) -> bool {
    !matches!(tag, TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough)
}

fn language(kind: &CodeBlockKind) -> String {
    let CodeBlockKind::Fenced(info) = kind else { return String::new() };
    info.chars().take_while(|&c| c.is_ascii_alphanumeric() || "+-#".contains(c)).take(LONGEST_LANGUAGE).collect()
}

fn text_until<'a>(end: TagEnd, events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let mut text = String::new();
    // An image can hold another.
    let mut depth = 1;
    for event in events {
        match event {
            Event::Start(tag) if tag.to_end() == end => depth += 1,
            Event::End(tag) if tag == end => depth -= 1,
            other => text += text_of(&other),
        }
        if depth == 0 {
            break;
        }
    }
    text
}

pub fn text_of<'a>(event: &'a Event) -> &'a str {
    match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => text,
        Event::SoftBreak | Event::HardBreak => " ",
        _ => "",
    }
}
