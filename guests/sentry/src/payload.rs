//! The parts of a webhook that are used.

use alerts::json::{Lenient, List, Text};
use alerts::words::Person;
use serde::Deserialize;

use crate::event::Event;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub action: Text<'a>,
    pub actor: Lenient<Actor<'a>>,
    pub data: Lenient<Data<'a>>,

    // The legacy webhook plugin's, which sends an event and its issue at the top.
    pub event: Lenient<Option<Event<'a>>>,
    pub id: Text<'a>,
    pub project_slug: Text<'a>,
    pub message: Text<'a>,
    pub url: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Actor<'a> {
    #[serde(rename = "type")]
    pub kind: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Data<'a> {
    pub issue: Lenient<Option<Issue<'a>>>,

    pub event: Lenient<Option<Event<'a>>>,
    pub error: Lenient<Option<Event<'a>>>,
    pub triggered_rule: Text<'a>,

    pub metric_alert: Lenient<Option<MetricAlert<'a>>>,
    pub description_title: Text<'a>,
    pub description_text: Text<'a>,
    pub web_url: Text<'a>,

    pub comment: Text<'a>,
    pub issue_id: Text<'a>,
    pub project_slug: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Issue<'a> {
    pub id: Text<'a>,
    pub short_id: Text<'a>,
    pub title: Text<'a>,
    pub culprit: Text<'a>,
    pub level: Text<'a>,
    pub substatus: Text<'a>,
    pub last_seen: Text<'a>,
    pub project: Lenient<Project<'a>>,
    pub metadata: Lenient<Metadata<'a>>,
    pub permalink: Text<'a>,
    #[serde(rename = "web_url")]
    pub web_url: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Project<'a> {
    pub slug: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Metadata<'a> {
    pub filename: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct MetricAlert<'a> {
    pub id: Text<'a>,
    pub title: Text<'a>,
    pub projects: List<Text<'a>>,
    pub alert_rule: Lenient<Rule<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Rule<'a> {
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub environment: Text<'a>,
}

impl Actor<'_> {
    pub fn person(&self) -> Person<'_> {
        Person { id: &self.id, name: &self.name }
    }
}
