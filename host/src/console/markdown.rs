//! Markdown as a tree that is safe to build a page from: a fixed set of tags, and text that stays text.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use serde::Serialize;
use url::Url;

/// Deeper markup is left out and its text kept, so that nothing recurses without bound.
const DEPTH: usize = 24;

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Node {
    Text(String),
    Element(Element),
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Element {
    tag: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<u64>,
    children: Vec<Node>,
}

fn events(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
}

pub fn parse(text: &str) -> Vec<Node> {
    nodes(&mut events(text), 0)
}

/// The text without its markup.
pub fn words(text: &str) -> String {
    let pieces = events(text).map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => text,
        Event::SoftBreak | Event::HardBreak | Event::Start(Tag::Paragraph | Tag::Item | Tag::TableCell) => " ".into(),
        Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_)) => " ".into(),
        _ => "".into(),
    });
    pieces.fold(String::new(), |words, piece| words + &piece)
}

/// Reads to the end of the element that is open.
fn nodes(events: &mut Parser, depth: usize) -> Vec<Node> {
    let leaf = |tag, children| Node::Element(Element { tag, children, ..Element::default() });
    let (mut found, mut left_out) = (Vec::new(), 0);
    while let Some(event) = events.next() {
        match event {
            Event::Start(_) if depth == DEPTH => left_out += 1,
            Event::Start(tag) => found.push(Node::Element(element(tag, nodes(events, depth + 1)))),
            Event::End(_) if left_out > 0 => left_out -= 1,
            Event::End(_) => break,
            Event::Code(code) => found.push(leaf("code", vec![Node::Text(code.into_string())])),
            Event::SoftBreak | Event::HardBreak => found.push(leaf("br", Vec::new())),
            Event::Rule => found.push(leaf("hr", Vec::new())),
            Event::TaskListMarker(done) => found.push(Node::Text(if done { "☑ " } else { "☐ " }.into())),
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => found.push(Node::Text(text.into_string())),
        }
    }
    found
}

fn element(tag: Tag, children: Vec<Node>) -> Element {
    let mut element = Element { children, ..Element::default() };
    element.tag = match tag {
        Tag::Paragraph => "p",
        Tag::Heading { .. } => "h3",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) | Tag::HtmlBlock => "pre",
        Tag::List(None) => "ul",
        Tag::List(start) => {
            element.start = start;
            "ol"
        }
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead => "thead",
        Tag::TableRow => "tr",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        // An image is a link, since loading it would tell its server.
        Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. } => {
            let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
            let url = Url::parse(&format!("{scheme}{dest_url}")).ok();
            element.href = url.filter(|url| matches!(url.scheme(), "http" | "https" | "mailto")).map(String::from);
            if element.children.is_empty() {
                element.children.push(Node::Text(dest_url.into_string()));
            }
            if element.href.is_some() { "a" } else { "span" }
        }
        _ => "span",
    };
    element
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_web_and_mail_addresses_are_links() {
        let first = |text| json!(parse(text))[0]["children"][0].take();
        assert_eq!(first("![a](HTTPS://x.test)"), json!({ "tag": "a", "href": "https://x.test/", "children": ["a"] }));
        assert_eq!(first("<me@x.test>")["href"], "mailto:me@x.test");
        for text in ["[a](javascript:alert(1))", "[a](java&#9;script:1)", "[a](data:text/html,b)", "[a](/console)"] {
            assert_eq!(first(text), json!({ "tag": "span", "children": ["a"] }), "{text}");
        }
    }

    #[test]
    fn deep_nesting_keeps_its_text_and_what_follows() {
        let tree = json!(parse(&format!("{} deep\n\nafter", ">".repeat(50_000))));
        assert!(tree[0].to_string().contains("deep"));
        assert_eq!(tree[1], json!({ "tag": "p", "children": ["after"] }));
    }
}
