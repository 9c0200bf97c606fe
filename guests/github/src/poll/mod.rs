//! For a machine with no public address: asks GitHub for what its webhook would have sent.

mod feed;
mod position;

use std::thread;
use std::time::Duration;

use forge::{Place, Settings};
use sluice_guest::adapter::{Batch, Incoming, Stop};
use sluice_guest::json::List;
use sluice_guest::{Result, source, store};

use self::feed::Feed;
use self::position::Position;
use crate::api::{Api, BadToken, Page};
use crate::parts::Repository;

const USUAL_SECONDS: u32 = 60;
/// What is polled if the settings name no repositories.
const BUSIEST_REPOS: &str = "/user/repos?sort=pushed&per_page=10";
/// Of one feed in one round, so that a long absence cannot use up the rate limit.
const MOST_PAGES: usize = 10;

struct Poller<'a> {
    settings: &'a Settings,
    api: Api<'a>,
    repos: Vec<String>,
    repos_etag: Option<String>,
}

pub fn run(settings: &Settings) -> Result<Stop> {
    let seconds = settings.config.poll_seconds.unwrap_or(USUAL_SECONDS);
    let repos = settings.config.repos.clone();
    let mut poller = Poller { settings, api: Api::new(&settings.api), repos, repos_etag: None };
    loop {
        match poller.round() {
            Err(error) if error.is::<BadToken>() => return Ok(Stop::GiveUp(error.to_string())),
            round => round?,
        }
        source::report(&format!("polling every {seconds} s: {}", poller.repos.join(", ")));
        thread::sleep(Duration::from_secs(seconds.into()));
    }
}

impl Poller<'_> {
    /// A feed that fails keeps its position, and does not hold up the others.
    fn round(&mut self) -> Result<()> {
        if self.settings.config.repos.is_empty() {
            self.find_repos()?;
        }
        let prefix = format!("{}/poll/", source::name());
        let (mut unused, mut problem) = (store::keys(&prefix)?, None);
        for (repo, feed) in self.repos.iter().flat_map(|repo| Feed::ALL.map(|feed| (repo, feed))) {
            let key = format!("{prefix}{repo}/{feed:?}");
            unused.retain(|other| *other != key);
            match self.follow(repo, feed, &key) {
                Err(error) if error.is::<BadToken>() => return Err(error),
                Err(error) => problem = problem.or(Some(format!("{repo}/{}: {error}", feed.path()))),
                Ok(()) => {}
            }
        }
        if !unused.is_empty() {
            unused.iter().try_for_each(|key| store::delete(key))?;
            source::emit(&Batch::of([]))?;
        }
        problem.map_or(Ok(()), |problem| Err(problem.into()))
    }

    fn find_repos(&mut self) -> Result<()> {
        if let Some(page) = self.api.changed(BUSIEST_REPOS, self.repos_etag.as_deref())? {
            let repos: List<Repository> = serde_json::from_str(&page.json)?;
            self.repos = repos.iter().map(|repo| repo.full_name.to_string()).collect();
            self.repos_etag = page.etag;
        }
        if self.repos.is_empty() { Err("the token has no repositories: name some in `repos`".into()) } else { Ok(()) }
    }

    fn follow(&self, repo: &str, feed: Feed, key: &str) -> Result<()> {
        let old = store::load::<Position>(key)?;
        let etag = old.as_ref().and_then(|old| old.etag.as_deref());
        let Some(first) = self.api.changed(&feed.page(repo, 1), etag)? else { return Ok(()) };
        let position = Position::after(old.as_ref(), &feed.items(&first.json)?, &first);
        // The first round only takes note of what is there.
        let news = old.map(|old| self.catch_up(repo, feed, first, &old)).transpose()?.unwrap_or_default();
        // Each message has an id, so a stop before the position is saved repeats none.
        news.iter().rev().try_for_each(source::emit)?;
        store::save(key, &position)?;
        source::emit(&Batch::of([]))
    }

    /// Newest first, so that a failure which a later run has mended is never told.
    fn catch_up(&self, repo: &str, feed: Feed, mut page: Page, since: &Position) -> Result<Vec<Batch>> {
        let mut news = Vec::new();
        for next in 2..=MOST_PAGES + 1 {
            let items = feed.items(&page.json)?;
            for item in items.iter().filter(|item| since.is_new(item)) {
                let readings = feed.read(&self.api, repo, item, since)?;
                news.extend(readings.into_iter().map(|reading| self.settings.decide(reading).batch));
            }
            let goes_on = page.has_next && items.last().is_some_and(|item| since.is_new(item));
            match goes_on.then(|| self.api.find(&feed.page(repo, next))).transpose()?.flatten() {
                Some(older) => page = older,
                None => return Ok(news),
            }
        }
        let notice = format!("Too much has happened in {repo}: the oldest news in its {} was skipped.", feed.path());
        news.push(Batch::of([Incoming { topic: Place::repo(repo).topic(), ..Incoming::new(notice) }]));
        Ok(news)
    }
}
