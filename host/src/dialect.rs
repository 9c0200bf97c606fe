//! The agents that Sluice speaks to. They differ only in names.

use std::fmt;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Dialect {
    /// Claude Code, CodeBuddy and Crush
    #[default]
    Claude,
    /// Fuxi Code
    Fuxi,
}

impl Dialect {
    /// The capability of being a channel, or one below it such as `/permission`.
    pub fn capability(self, suffix: &str) -> String {
        format!("{self}/channel{suffix}")
    }

    pub fn notification(self, suffix: &str) -> String {
        format!("notifications/{}", self.capability(suffix))
    }
}

/// The protocol's prefix, which is also the agent's command.
impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Claude => "claude",
            Self::Fuxi => "fuxi",
        })
    }
}
