//! Where something happened: its topic, and the conversation that a reply goes to.

use std::fmt;

const INTERNAL: &str = "+internal";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place<'a> {
    /// `owner/name`, or empty.
    pub repo: &'a str,
    /// Only ever one of the repository's own, since it picks the session.
    pub branch: Option<&'a str>,
    pub thread: Option<Thread>,
    /// Replies must be hidden from outsiders, as the comment was.
    pub internal: bool,
}

/// What can be commented on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Thread {
    /// On GitHub, a pull request too.
    Issue(u64),
    MergeRequest(u64),
}

impl Thread {
    pub fn number(self) -> u64 {
        let (Self::Issue(number) | Self::MergeRequest(number)) = self;
        number
    }
}

impl fmt::Display for Thread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Issue(number) => write!(f, "#{number}"),
            Self::MergeRequest(number) => write!(f, "!{number}"),
        }
    }
}

impl<'a> Place<'a> {
    pub fn repo(repo: &'a str) -> Self {
        Self { repo, ..Self::default() }
    }

    pub fn topic(&self) -> Option<String> {
        (!self.repo.is_empty()).then(|| format!("repo:{}{}", self.repo, self.at_branch()))
    }

    /// It has the branch, because a conversation stays with the session that its first topic chose.
    pub fn chat(&self) -> Option<String> {
        let internal = if self.internal { INTERNAL } else { "" };
        Some(format!("{}{}{internal}{}", self.repo, self.thread?, self.at_branch()))
    }

    /// Reads what [`Self::chat`] wrote. The repository is then safe to put in an address.
    pub fn of_chat(chat: &'a str) -> Option<Self> {
        let (name, branch) = chat.split_once('@').map_or((chat, None), |(name, branch)| (name, Some(branch)));
        let (name, internal) = name.strip_suffix(INTERNAL).map_or((name, false), |name| (name, true));
        let (repo, number) = name.split_once(['#', '!'])?;
        let thread = if name.contains('#') { Thread::Issue } else { Thread::MergeRequest };
        is_repo(repo).then_some(Self { repo, branch, thread: Some(thread(number.parse().ok()?)), internal })
    }

    fn at_branch(&self) -> String {
        self.branch.map_or(String::new(), |branch| format!("@{branch}"))
    }
}

/// Such as `acme/app#12 (branch fix)`.
impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.repo.is_empty() { "no repository" } else { self.repo })?;
        self.thread.map_or(Ok(()), |thread| thread.fmt(f))?;
        self.branch.map_or(Ok(()), |branch| write!(f, " (branch {branch})"))
    }
}

pub(crate) fn is_repo(path: &str) -> bool {
    let is_name = |name: &str| {
        !matches!(name, "" | "." | "..") && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    path.contains('/') && path.split('/').all(is_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_branch_name_changes_where_a_reply_goes() {
        let mut random = fastrand::Rng::with_seed(5);
        let pieces = ["a", "/", "#7", "!7", "@", "..", INTERNAL, "other/repo"];
        for _ in 0..1000 {
            let branch: String = (0..random.usize(1..6)).filter_map(|_| random.choice(pieces)).collect();
            let place = Place {
                repo: "acme/team/app.js",
                branch: random.bool().then_some(&branch),
                thread: random.choice([Thread::Issue(12), Thread::MergeRequest(12)]),
                internal: random.bool(),
            };
            assert_eq!(Place::of_chat(&place.chat().unwrap()), Some(place));
        }
    }

    #[test]
    fn other_names_lead_nowhere() {
        for chat in ["c12", "app#1", "acme/app", "acme/../user#1", "acme/app?x=#1", "acme/app#1/labels", "/app#1"] {
            assert_eq!(Place::of_chat(chat), None, "{chat}");
        }
    }
}
