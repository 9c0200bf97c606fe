//! Markdown, as the messages that a chat platform takes. Needs the `markdown` feature.
//!
//! ```
//! use sluice_guest::markdown::{Flavor, render};
//!
//! let parts = render("**Done**: 1 < 2", Flavor::TelegramHtml);
//! assert_eq!(parts[0].markup, "<b>Done</b>: 1 &lt; 2");
//! assert_eq!(parts[0].plain, "Done: 1 < 2");
//! ```
//!
//! Headings become bold lines, and tables code blocks. Raw HTML and mentions stay text. Code is shown
//! as it is, except that on Discord and Slack, which have no escape for a fence, a zero-width space
//! parts two backticks in a row.

mod dialect;
mod discord;
mod document;
mod slack;
mod split;
mod table;
mod telegram;
#[cfg(test)]
mod tests;
mod walk;

/// A platform's markup and limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// For `parse_mode: "HTML"`. Up to 4,096 characters, not counting markup.
    TelegramHtml,
    /// Up to 2,000 characters. Mentions in code are left alone, so send `allowed_mentions: {parse: []}`.
    Discord,
    /// mrkdwn of up to 3,000 characters, which fits a section block too. Mark such a block `verbatim`.
    Slack,
}

/// One message. Both forms are within the platform's limit, and neither is blank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub markup: String,
    /// What to send, with markup switched off, if the platform refuses `markup`.
    pub plain: String,
}

/// The messages that show `markdown`, in order. There are none if it shows nothing.
pub fn render(markdown: &str, flavor: Flavor) -> Vec<Part> {
    let dialect: &dyn dialect::Dialect = match flavor {
        Flavor::TelegramHtml => &telegram::Telegram,
        Flavor::Discord => &discord::Discord,
        Flavor::Slack => &slack::Slack,
    };
    split::split(&walk::read(markdown), dialect)
}
