//! The parts of a webhook that are used.

use alerts::words::Person;
use sluice_guest::json::{Loose, Text};
use sluice_guest::payload;

use crate::event::Event;

payload! {
    pub struct Payload<'a> {
        pub action: Text<'a>,
        pub actor: Loose<Actor<'a>>,
        pub data: Loose<Data<'a>>,

        // The legacy webhook plugin's, which sends an event and its issue at the top.
        pub event: Loose<Event<'a>>,
        pub id: Text<'a>,
        pub project_slug: Text<'a>,
        pub message: Text<'a>,
        pub url: Text<'a>,
    }

    pub struct Actor<'a> {
        #[serde(rename = "type")]
        pub kind: Text<'a>,
        id: Text<'a>,
        name: Text<'a>,
    }

    pub struct Data<'a> {
        pub issue: Loose<Issue<'a>>,

        pub event: Loose<Event<'a>>,
        pub error: Loose<Event<'a>>,
        pub triggered_rule: Text<'a>,

        pub metric_alert: Loose<MetricAlert<'a>>,
        pub description_title: Text<'a>,
        pub description_text: Text<'a>,
        pub web_url: Text<'a>,

        pub comment: Text<'a>,
        pub issue_id: Text<'a>,
        pub project_slug: Text<'a>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Issue<'a> {
        pub id: Text<'a>,
        pub short_id: Text<'a>,
        pub title: Text<'a>,
        pub culprit: Text<'a>,
        pub level: Text<'a>,
        pub substatus: Text<'a>,
        pub last_seen: Text<'a>,
        pub project: Loose<Project<'a>>,
        pub metadata: Loose<Metadata<'a>>,
        pub permalink: Text<'a>,
        #[serde(rename = "web_url")]
        pub web_url: Text<'a>,
    }

    pub struct Project<'a> {
        pub slug: Text<'a>,
    }

    pub struct Metadata<'a> {
        pub filename: Text<'a>,
    }

    pub struct MetricAlert<'a> {
        pub id: Text<'a>,
        pub title: Text<'a>,
        pub projects: Loose<Vec<Text<'a>>>,
        pub alert_rule: Loose<Rule<'a>>,
    }

    pub struct Rule<'a> {
        pub id: Text<'a>,
        pub name: Text<'a>,
        pub environment: Text<'a>,
    }
}

impl Actor<'_> {
    pub fn person(&self) -> Person<'_> {
        Person { id: &self.id, name: &self.name }
    }
}
