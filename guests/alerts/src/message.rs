//! The text and meta for some news. What all of its alerts share is said once.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sluice_guest::adapter::Incoming;
use sluice_guest::text::one_line;

use crate::history::News;
use crate::words::{NAME_CHARS, label, paragraph};
use crate::{Alert, Labels, Settings};

/// Alerts that are shown in full. The rest are counted by name.
const SHOWN: usize = 10;
const LIST_CHARS: usize = 800;

type Item<'a> = (News, &'a Alert<'a>);

/// `news` is not empty.
pub fn of(mut news: Vec<Item>, settings: &Settings) -> Incoming {
    news.sort_by_key(|(what, alert)| (Reverse(settings.urgency(alert)), *what));
    let (_, first) = news[0];
    let status = if first.firing { "firing" } else { "resolved" };
    let labels = shared_labels(&news);
    let routed = settings.meta.iter().filter_map(|name| Some((name.clone(), *labels.get(name.as_str())?)));
    let meta = [("status".into(), status)].into_iter().chain(routed).filter(|(_, value)| !value.is_empty());
    Incoming {
        meta: meta.map(|(name, value)| (name, one_line(value, NAME_CHARS))).collect(),
        urgent: settings.urgency(first) > 0,
        ..Incoming::new(text(&news, settings))
    }
}

fn text(news: &[Item], settings: &Settings) -> String {
    let (shown, rest) = news.split_at(news.len().min(SHOWN));
    let (_, first) = shown[0];
    let labels = shared_labels(shown);
    let is_shared = |line: &&String| shown.iter().all(|(_, alert)| alert.lines.contains(line));
    let is_uniform = news.iter().all(|item| headline(item) == headline(&news[0]));

    let mut lines = vec![match news.len() {
        1 => headline(&news[0]),
        count if is_uniform => format!("{} ({count} alerts)", headline(&news[0])),
        count => format!("{count} alerts"),
    }];
    lines.push(label_list(first, |name| labels.contains_key(name)));
    lines.extend(first.lines.iter().filter(is_shared).cloned());
    for item @ (_, alert) in shown {
        let head = [
            if is_uniform { String::new() } else { headline(item) },
            label_list(alert, |name| !labels.contains_key(name)),
        ];
        let own = paragraph(head.iter().chain(alert.lines.iter().filter(|line| !is_shared(line))));
        lines.extend((!own.is_empty()).then(|| format!("- {}", own.replace('\n', "\n  "))));
    }
    lines.extend((!rest.is_empty()).then(|| format!("And {} more. {}", rest.len(), tally(rest))));
    if news.iter().any(|(what, _)| *what == News::Flapping) {
        let minutes = settings.flap_minutes;
        lines.push(format!(
            "Changes of a flapping alert are not reported until it has been steady for {minutes} minutes."
        ));
    }
    paragraph(&lines)
}

fn headline((what, alert): &Item) -> String {
    let what = match what {
        News::Firing => "Firing",
        News::Flapping => "Firing again, flapping",
        News::StillFiring => "Still firing",
        News::Resolved => "Resolved",
    };
    format!("{what}: {}", one_line(&alert.title, NAME_CHARS))
}

fn shared_labels<'a>(news: &[Item<'a>]) -> Labels<'a> {
    let mut shared = news[0].1.labels.clone();
    shared.retain(|name, value| news.iter().all(|(_, alert)| alert.labels.get(name) == Some(value)));
    shared
}

fn label_list(alert: &Alert, is_wanted: impl Fn(&str) -> bool) -> String {
    let shown = alert.labels.iter().filter(|(name, value)| is_wanted(name) && !["", &alert.title].contains(value));
    one_line(&shown.map(|(name, value)| label(name, value)).collect::<Vec<_>>().join(" "), LIST_CHARS)
}

fn tally(news: &[Item]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    news.iter().for_each(|item| *counts.entry(headline(item)).or_default() += 1);
    let counts: Vec<_> = counts.iter().map(|(headline, count)| format!("{headline} ({count})")).collect();
    one_line(&counts.join("; "), LIST_CHARS)
}
