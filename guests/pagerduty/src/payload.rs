//! The parts of a webhook that are used.

use alerts::words::Person;
use sluice_guest::json::{Loose, Text};
use sluice_guest::payload;

payload! {
    pub struct Payload<'a> {
        pub event: Loose<Event<'a>>,
    }

    pub struct Event<'a> {
        pub event_type: Text<'a>,
        /// Always in UTC, so it sorts as text.
        pub occurred_at: Text<'a>,
        pub agent: Loose<Reference<'a>>,
        pub data: Loose<Data<'a>>,
    }

    /// An incident, something that belongs to one, or a service.
    pub struct Data<'a> {
        pub id: Text<'a>,
        pub html_url: Text<'a>,
        pub summary: Text<'a>,

        pub number: Text<'a>,
        pub title: Text<'a>,
        pub status: Text<'a>,
        pub urgency: Text<'a>,
        pub priority: Loose<Reference<'a>>,
        pub service: Loose<Reference<'a>>,

        pub incident: Loose<Reference<'a>>,
        pub content: Text<'a>,
        pub message: Text<'a>,
    }

    pub struct Reference<'a> {
        #[serde(rename = "type")]
        pub kind: Text<'a>,
        pub id: Text<'a>,
        pub summary: Text<'a>,
        pub html_url: Text<'a>,
    }
}

impl Reference<'_> {
    pub fn person(&self) -> Person<'_> {
        Person { id: &self.id, name: &self.summary }
    }
}
