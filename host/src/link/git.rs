//! The topics of the session's project: `repo:<owner>/<name>@<branch>` for each remote.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use tokio::sync::watch;

use crate::changes::Changes;
use crate::text;

const GIT_TIME: Duration = Duration::from_secs(5);
/// Where git keeps the current branch and the remotes. The last is for reftable repositories.
const WATCHED: [&str; 3] = ["HEAD", "config", "tables.list"];

/// `None` until the topics are known. Outside a repository, or without git, there are none.
pub fn follow(project: PathBuf) -> watch::Receiver<Option<Vec<String>>> {
    let (tx, rx) = watch::channel(None);
    tokio::spawn(async move {
        let Some(dirs) = git(&project, &["rev-parse", "--git-dir", "--git-common-dir"]).await else {
            tx.send_replace(Some(Vec::new()));
            return;
        };
        let mut changes = watch_dirs(dirs.lines().map(|dir| project.join(dir)))
            .inspect_err(|error| text::warn(&format!("a change of branch will go unnoticed: {error:#}")));
        loop {
            let topics = Some(topics(&project).await);
            tx.send_if_modified(|old| std::mem::replace(old, topics.clone()) != topics);
            let Ok(changes) = &mut changes else { return };
            changes.next().await;
        }
    });
    rx
}

fn watch_dirs(dirs: impl Iterator<Item = PathBuf>) -> anyhow::Result<Changes> {
    let mut changes = Changes::new(|path| WATCHED.iter().any(|name| path.ends_with(name)))?;
    for dir in dirs.flat_map(|dir| [dir.join("reftable"), dir]).filter(|dir| dir.is_dir()) {
        changes.watch(&dir)?;
    }
    Ok(changes)
}

async fn topics(project: &Path) -> Vec<String> {
    let (remotes, head) = tokio::join!(git(project, &["remote", "-v"]), git(project, &["symbolic-ref", "-q", "HEAD"]));
    let branch = head.as_deref().and_then(|head| head.trim().strip_prefix("refs/heads/"));
    let branch = branch.map_or(String::new(), |branch| format!("@{branch}"));
    let remotes = remotes.unwrap_or_default();
    let repositories: BTreeSet<_> =
        remotes.lines().filter_map(|line| repository(line.split_whitespace().nth(1)?)).collect();
    repositories.into_iter().map(|repository| format!("repo:{repository}{branch}")).collect()
}

/// The path in a remote's address, such as `owner/name`. A local remote has none.
fn repository(address: &str) -> Option<&str> {
    let path = match address.split_once("://") {
        Some(("file", _)) => return None,
        Some((_, rest)) => rest.split_once('/')?.1,
        None => address.split_once("]:").or(address.split_once(':')).filter(|(host, _)| !host.contains('/'))?.1,
    };
    let path = path.trim_matches('/');
    Some(path.strip_suffix(".git").unwrap_or(path)).filter(|path| !path.is_empty())
}

async fn git(project: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.args(arguments).current_dir(project).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(GIT_TIME, git.output()).await.ok()?.ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::repository;

    #[test]
    fn every_form_of_remote_names_its_repository() {
        for address in [
            "git@github.com:acme/app.git",
            "work:acme/app",
            "ssh://git@host:2222/acme/app.git",
            "https://user:token@github.com/acme/app/",
        ] {
            assert_eq!(repository(address), Some("acme/app"), "{address}");
        }
        assert_eq!(repository("https://gitlab.com/acme/team/app.git"), Some("acme/team/app"));
        assert_eq!(["../app", "/srv/a:b", "file:///srv/app"].map(repository), [None; 3]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_host_or_password_gets_into_a_topic(
            start in "(ssh|https)://([^/@]{1,4}@)?(host|\\[::1\\])(:22)?/|(git@)?(host|\\[::1\\]|\\[host:22\\]):/?",
            path in "[a-z.-]{1,3}(/[a-z]{1,3}){1,2}",
            end in "(\\.git)?/?",
        ) {
            let address = format!("{start}{path}{end}");
            prop_assert_eq!(repository(&address), Some(path.as_str()));
        }

        #[test]
        fn no_address_names_an_empty_repository(address in "(://|\\.git|[:/@\\]]|.){0,8}") {
            prop_assert_ne!(repository(&address), Some(""));
        }
    }
}
