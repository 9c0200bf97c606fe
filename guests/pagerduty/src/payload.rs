//! The parts of a webhook that are used.

use alerts::json::{Lenient, Text};
use alerts::words::Person;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub event: Lenient<Event<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    pub event_type: Text<'a>,
    /// Always in UTC, so it sorts as text.
    pub occurred_at: Text<'a>,
    pub agent: Lenient<Reference<'a>>,
    pub data: Lenient<Data<'a>>,
}

/// An incident, something that belongs to one, or a service.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Data<'a> {
    pub id: Text<'a>,
    pub html_url: Text<'a>,
    pub summary: Text<'a>,

    pub number: Text<'a>,
    pub title: Text<'a>,
    pub status: Text<'a>,
    pub urgency: Text<'a>,
    pub priority: Lenient<Reference<'a>>,
    pub service: Lenient<Reference<'a>>,

    pub incident: Lenient<Reference<'a>>,
    pub content: Text<'a>,
    pub message: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Reference<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    pub id: Text<'a>,
    pub summary: Text<'a>,
    pub html_url: Text<'a>,
}

impl Reference<'_> {
    pub fn person(&self) -> Person<'_> {
        Person { id: &self.id, name: &self.summary }
    }
}
