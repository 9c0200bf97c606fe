//! How far a feed has been read. It goes by GitHub's clock, never by this machine's.
//!
//! GitHub's times are all in UTC and of one length, so they compare as text.

use serde::{Deserialize, Serialize};

use super::feed::Item;
use crate::api::Page;

#[derive(Deserialize, Serialize)]
pub struct Position {
    pub etag: Option<String>,
    /// The first page as it was. A time alone would miss an item that GitHub lists late.
    seen: Vec<String>,
    /// Anything older than this was beyond that page.
    oldest: String,
    pub newest: String,
    /// The newest time in the first round.
    pub began: String,
}

impl Position {
    pub fn after(old: Option<&Self>, items: &[Item], page: &Page) -> Self {
        let times = || items.iter().map(|item| &*item.time);
        let newest = times().chain(old.map(|old| &*old.newest)).max().unwrap_or_default();
        Self {
            etag: page.etag.clone(),
            seen: items.iter().map(|item| item.version.clone()).collect(),
            oldest: times().min().filter(|_| page.has_next).unwrap_or_default().into(),
            newest: newest.into(),
            began: old.map_or(newest, |old| &old.began).into(),
        }
    }

    pub fn is_new(&self, item: &Item) -> bool {
        item.time >= self.oldest && item.time >= self.began && !self.seen.contains(&item.version)
    }
}
