//! The one thread that owns the store and the router.
//!
//! Work arrives as closures. Whatever has arrived runs in one transaction, so a burst shares one
//! sync to disk, and nothing leaves the thread before that transaction is over.

mod admit;
mod agent;
mod batch;
mod prompts;
mod sessions;
mod sweep;
mod tray;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, mpsc};

use tokio::runtime::Handle;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{broadcast, oneshot, watch};

pub use self::admit::{Admission, Receipt};
use self::batch::{Job, Undo};
use self::tray::Tray;
use crate::clock::{self, Millis};
use crate::event::Filtered;
use crate::message::EventId;
use crate::process;
use crate::router::Router;
use crate::sandbox::Draft;
use crate::store::{self, Store};
use crate::wire::{SessionId, ToLink};

/// Listeners that fall further behind than this read the store again.
const NEWS_BACKLOG: usize = 256;

/// Tells those who listen that the store has something for them.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    Reply {
        source: String,
        recipient: String,
    },
    /// Something has changed for approvers: a prompt, a pairing code, or who is muted.
    Prompts,
}

/// The store could not be read or written. Nothing of the request was kept.
#[derive(Clone, Debug)]
pub struct Unavailable(Arc<str>);

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Sluice cannot use its store ({}): check that the disk has room", self.0)
    }
}

impl std::error::Error for Unavailable {}

impl From<store::Error> for Unavailable {
    fn from(error: store::Error) -> Self {
        Self(error.to_string().into())
    }
}

/// What the thread owns.
pub struct Books {
    pub store: Store,
    pub router: Router,
    /// When the current batch began.
    pub now: Millis,
    newest_event: EventId,
    links: HashMap<SessionId, UnboundedSender<ToLink>>,
    /// Sessions that changed or ended since they were last stored.
    unsaved: BTreeSet<SessionId>,
    /// When to give up on the last hub's sessions.
    grace_ends: Option<Millis>,
    sweep: sweep::Sweep,
    batch: Batch,
    pub runtime: Handle,
    news: broadcast::Sender<News>,
    changes: watch::Sender<()>,
}

/// What the open transaction has set in train.
#[derive(Default)]
struct Batch {
    /// How many of the router's marks it holds.
    marked: usize,
    undo: Vec<Undo>,
    /// Most are sent at once, and so need not be read back.
    arrived: BTreeMap<EventId, Filtered>,
    /// Sessions and marks are stored now, even if nothing else is.
    must_save: bool,
    /// Sent only if it commits.
    verdicts: Vec<(SessionId, ToLink)>,
    news: Vec<News>,
    /// Each holds its guest's store until the transaction is over.
    drafts: Vec<Draft>,
}

#[derive(Clone)]
pub struct Ledger {
    tray: Arc<Tray>,
    changes: watch::Sender<()>,
    news: broadcast::Sender<News>,
}

impl Ledger {
    pub fn start(store: Store) -> anyhow::Result<Self> {
        let (groups, queue) = mpsc::channel();
        let news = broadcast::Sender::new(NEWS_BACKLOG);
        let changes = watch::Sender::default();
        let mut books = Books {
            newest_event: store.newest_event()?,
            store,
            router: Router::default(),
            now: clock::now(),
            links: HashMap::new(),
            unsaved: BTreeSet::new(),
            grace_ends: None,
            sweep: sweep::Sweep::default(),
            batch: Batch::default(),
            runtime: Handle::current(),
            news: news.clone(),
            changes: changes.clone(),
        };
        books.take_over()?;
        std::thread::Builder::new().name("ledger".into()).spawn(move || process::end_on_panic(|| books.run(&queue)))?;
        Ok(Self { tray: Tray::new(groups), changes, news })
    }

    /// Changes the store. The work is queued at once; the result comes when it is on disk.
    pub fn write<T, F>(&self, work: F) -> impl Future<Output = Result<T, Unavailable>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&mut Books) -> store::Result<T> + Send + 'static,
    {
        self.submit(true, work)
    }

    /// Reads the store or changes the router, which still works when the disk is full.
    pub fn ask<T, F>(&self, work: F) -> impl Future<Output = Result<T, Unavailable>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&mut Books) -> store::Result<T> + Send + 'static,
    {
        self.submit(false, work)
    }

    /// Changes the router, without waiting.
    pub fn tell(&self, work: impl FnOnce(&mut Books) + Send + 'static) {
        self.tray.add(Job::Tell(Box::new(work)));
    }

    pub fn news(&self) -> broadcast::Receiver<News> {
        self.news.subscribe()
    }

    /// Signals that something, anything, has been stored.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn submit<T, F>(&self, writes: bool, work: F) -> impl Future<Output = Result<T, Unavailable>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&mut Books) -> store::Result<T> + Send + 'static,
    {
        let (done, result) = oneshot::channel();
        self.tray.add(Job::answered(writes, work, done));
        async { result.await.unwrap_or_else(|_| Err(Unavailable("it is closed".into()))) }
    }
}

impl Books {
    /// Announces something, if the batch commits.
    pub fn announce(&mut self, news: News) {
        self.batch.news.push(news);
    }
}
