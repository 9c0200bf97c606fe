//! Telegram's HTML.

use super::Part;
use super::dialect::{Dialect, escape_html};

/// In UTF-16 units, once the markup is parsed.
const LONGEST_TEXT: usize = 4096;
/// In bytes.
const LONGEST_MARKUP: usize = 32_768;
/// Telegram drops the formatting of any more.
const MOST_ELEMENTS: usize = 100;

pub struct Telegram;

impl Dialect for Telegram {
    fn emphasis(&self) -> [(&str, &str); 3] {
        [("<b>", "</b>"), ("<i>", "</i>"), ("<s>", "</s>")]
    }

    fn prose(&self, text: &str) -> String {
        escape_html(text)
    }

    fn link(&self, label: &str, url: &str) -> String {
        format!("<a href=\"{}\">{}</a>", escape_html(url), escape_html(label))
    }

    fn code(&self, code: &str) -> String {
        format!("<code>{}</code>", escape_html(code))
    }

    fn code_block(&self, code: &str, language: &str) -> String {
        match language {
            "" => format!("<pre>{}</pre>", escape_html(code)),
            _ => format!("<pre><code class=\"language-{language}\">{}</code></pre>", escape_html(code)),
        }
    }

    fn quote(&self, markup: &str) -> String {
        format!("<blockquote>{markup}</blockquote>")
    }

    fn plain(&self, text: &str) -> String {
        text.into()
    }

    fn fits(&self, part: &Part) -> bool {
        part.plain.encode_utf16().count() <= LONGEST_TEXT
            && part.markup.len() <= LONGEST_MARKUP
            && part.markup.matches("</").count() <= MOST_ELEMENTS
    }
}
