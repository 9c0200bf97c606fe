//! The lists that are polled, and how their items become the webhook's events.

use forge::Reading;
use forge::ci::Failures;
use serde::Deserialize;
use serde_json::value::RawValue;
use sluice_guest::json::{List, Loose, Text};
use sluice_guest::{Result, payload};

use super::position::Position;
use crate::api::Api;
use crate::jobs::Job;
use crate::parts::{Event, Issue, User};
use crate::runs::Run;
use crate::threads::{self, Comment};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feed {
    Runs,
    /// With pull requests.
    Issues,
    Comments,
    /// Reviews have no list of their own, so this is the list of pull requests that changed.
    Reviews,
    ReviewComments,
}

pub struct Item<'a> {
    /// Changes when there is something new to read in it.
    pub version: String,
    pub time: String,
    entry: Entry<'a>,
    json: &'a str,
}

payload! {
    /// What polling needs of any item.
    struct Entry<'a> {
        id: Text<'a>,
        number: Text<'a>,
        status: Text<'a>,
        created_at: Text<'a>,
        updated_at: Text<'a>,
        submitted_at: Text<'a>,
        issue_url: Text<'a>,
        pull_request_url: Text<'a>,
        actor: Loose<User<'a>>,
        triggering_actor: Loose<User<'a>>,
    }

    struct Actions<'a> {
        workflow_runs: Vec<&'a RawValue>,
        jobs: List<Job<'a>>,
    }
}

impl Feed {
    pub const ALL: [Self; 5] = [Self::Runs, Self::Issues, Self::Comments, Self::Reviews, Self::ReviewComments];

    pub fn path(self) -> &'static str {
        match self {
            Self::Runs => "actions/runs",
            Self::Issues => "issues",
            Self::Comments => "issues/comments",
            Self::Reviews => "pulls",
            Self::ReviewComments => "pulls/comments",
        }
    }

    /// Newest first. It has no `since`, because an ETag holds for one address only.
    pub fn page(self, repo: &str, number: usize) -> String {
        let query = match self {
            // A run keeps its place when it ends or runs again, so more of them are watched.
            Self::Runs => "per_page=100",
            Self::Issues => "state=all&sort=created&direction=desc&per_page=50",
            Self::Comments => "sort=created&direction=desc&per_page=50",
            Self::Reviews => "state=all&sort=updated&direction=desc&per_page=50",
            // One that is drafted in a review is listed only when that is submitted.
            Self::ReviewComments => "sort=updated&direction=desc&per_page=50",
        };
        format!("/repos/{repo}/{}?{query}&page={number}", self.path())
    }

    pub fn items(self, page: &str) -> Result<Vec<Item<'_>>> {
        let list = if self == Self::Runs { parse::<Actions>(page)?.workflow_runs } else { parse(page)? };
        let item = |json| {
            let entry: Entry = parse(json)?;
            let time =
                if matches!(self, Self::Issues | Self::Comments) { &entry.created_at } else { &entry.updated_at };
            let version = match self {
                Self::Runs | Self::Reviews => format!("{} {time} {}", entry.id, entry.status),
                _ => entry.id.to_string(),
            };
            Ok(Item { version, time: time.to_string(), entry, json })
        };
        list.into_iter().map(RawValue::get).map(item).collect()
    }

    /// Newest first.
    pub fn read(self, api: &Api, repo: &str, item: &Item, since: &Position) -> Result<Vec<Reading>> {
        let (reader, Item { entry, json, .. }) = (Reader { api, repo }, item);
        match self {
            Self::Runs if entry.status == *"completed" => Ok(vec![reader.run(entry, json)?]),
            Self::Runs => Ok(Vec::new()),
            Self::Issues => Ok(vec![reader.opened(json)?]),
            Self::Reviews => reader.reviews(json, &since.newest),
            // An old comment that was edited.
            Self::ReviewComments if *entry.created_at < *since.began => Ok(Vec::new()),
            Self::ReviewComments => {
                let pull = reader.parent("pulls", &entry.pull_request_url)?;
                pull.iter().map(|pull| reader.comment("pull_request_review_comment", "created", pull, json)).collect()
            }
            Self::Comments => {
                let issue = reader.parent("issues", &entry.issue_url)?;
                issue.iter().map(|issue| reader.comment("issue_comment", "created", issue, json)).collect()
            }
        }
    }
}

struct Reader<'a> {
    api: &'a Api<'a>,
    repo: &'a str,
}

impl Reader<'_> {
    fn run(&self, entry: &Entry, json: &str) -> Result<Reading> {
        let run: Run = parse(json)?;
        let sender = entry.triggering_actor.login.or(&entry.actor.login);
        run.read(Event { kind: "workflow_run", action: "completed", repo: self.repo, sender }, "", |_| {
            let mut failures = Failures::default();
            if let Some(jobs) = self.find(&format!("actions/runs/{}/jobs?per_page=100", entry.id))? {
                parse::<Actions>(&jobs)?.jobs.iter().for_each(|job| job.add_to(&mut failures));
            }
            Ok(failures)
        })
    }

    fn opened(&self, json: &str) -> Result<Reading> {
        let issue: Issue = parse(json)?;
        // Only the pull request itself has its branch.
        let pull = if issue.is_pull_request() { self.find(&format!("pulls/{}", issue.number))? } else { None };
        let (kind, issue) = match &pull {
            Some(pull) => ("pull_request", parse(pull)?),
            None => ("issues", issue),
        };
        let event = Event { kind, action: "opened", repo: self.repo, sender: &issue.user.login };
        Ok(threads::change(event, &issue, "").id(&format!("opened {}#{}", self.repo, issue.number)).into())
    }

    fn reviews(&self, pull: &str, after: &str) -> Result<Vec<Reading>> {
        let (number, mut readings) = (parse::<Entry>(pull)?.number, Vec::new());
        for page in 1.. {
            let path = format!("/repos/{}/pulls/{number}/reviews?per_page=100&page={page}", self.repo);
            let Some(page) = self.api.find(&path)? else { break };
            for review in parse::<Vec<&RawValue>>(&page.json)?.into_iter().map(RawValue::get) {
                if *parse::<Entry>(review)?.submitted_at > *after {
                    readings.push(self.comment("pull_request_review", "submitted", pull, review)?);
                }
            }
            if !page.has_next {
                break;
            }
        }
        readings.reverse();
        Ok(readings)
    }

    fn comment(&self, kind: &str, action: &str, issue: &str, json: &str) -> Result<Reading> {
        let (comment, id) = (parse::<Comment>(json)?, parse::<Entry>(json)?.id);
        let event = Event { kind, action, repo: self.repo, sender: &comment.user.login };
        Ok(match threads::comment(event, &parse(issue)?, &comment) {
            Reading::News(news) => news.id(&format!("{kind} {id}")).into(),
            nothing => nothing,
        })
    }

    /// The issue or pull request whose number ends `url`.
    fn parent(&self, list: &str, url: &str) -> Result<Option<String>> {
        self.find(&format!("{list}/{}", url.rsplit('/').next().unwrap_or_default()))
    }

    fn find(&self, path: &str) -> Result<Option<String>> {
        Ok(self.api.find(&format!("/repos/{}/{path}", self.repo))?.map(|page| page.json))
    }
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    Ok(serde_json::from_str(json).map_err(|error| format!("GitHub's answer has an unknown form: {error}"))?)
}
