//! `sluice status`.

use anyhow::Result;

use super::Format;
use super::client::{self, Client};
use super::terminal::{print_json, say, table};
use crate::home::Home;
use crate::message::name_of;
use crate::wire::status::{SessionStatus, SourceStatus, Status};

pub async fn run(home: &Home, format: Format) -> Result<()> {
    let mut client = Client::connect(home).await?;
    let status = client.status(false).await?;
    client.close().await;
    if format.json {
        return print_json(&status);
    }
    match &status.hub {
        None => say!("No hub is running, so nothing is received. Start a session, or `sluice serve`."),
        Some(hub) if client::is_remote(home) => {
            say!("Hub {} answers over NATS. Only this user's sessions are shown.", hub.version)
        }
        Some(hub) if hub.listening => say!("Hub {} (pid {}) is listening on {}.", hub.version, hub.pid, status.listen),
        Some(hub) => say!("Hub {} (pid {}) is not listening.", hub.version, hub.pid),
    }
    section("Problems", status.problems.iter().map(|problem| [problem.clone()]));
    section("Sessions", status.sessions.iter().map(session_row));
    section("Sources", status.sources.iter().map(source_row));
    section(
        "Guests",
        status.guests.iter().map(|guest| {
            let calls = format!("{} calls, {} failed", guest.calls, guest.failures);
            [guest.name.clone(), name_of(guest.state), guest.roles.join(", "), calls]
        }),
    );
    let ignored =
        status.guests.iter().flat_map(|guest| guest.ignored.iter().map(|role| [guest.name.clone(), role.clone()]));
    section("Ignored roles", ignored);
    print_queue(&status);
    Ok(())
}

fn section<const N: usize>(title: &str, rows: impl Iterator<Item = [String; N]>) {
    let mut rows = rows.peekable();
    if rows.peek().is_some() {
        say!("\n{title}");
        table(rows);
    }
}

fn source_row(source: &SourceStatus) -> [String; 5] {
    let guests: Vec<_> = source.adapter.iter().chain(&source.filters).map(String::as_str).collect();
    let [path, auth, state] = [&source.path, &source.auth, &source.state].map(|text| text.clone().unwrap_or_default());
    [source.name.clone(), path, auth, guests.join(" → "), state]
}

fn session_row(session: &SessionStatus) -> [String; 5] {
    let state = match session {
        SessionStatus { stalled: true, .. } => "not reading",
        SessionStatus { confirmed: true, .. } => "confirmed",
        _ => "unconfirmed",
    };
    let mut queue = format!("{} offered, {} waiting", session.offered, session.waiting);
    if session.over_budget > 0 {
        queue += &format!(" ({} beyond its budget)", session.over_budget);
    }
    let place = session.user.as_ref().map_or(String::new(), |user| format!(" at {user}"));
    let topics = session.topics.join(" ") + if session.pool { " (in a pool)" } else { "" };
    [session.name.clone(), format!("pid {}{place}", session.pid), state.into(), queue, topics]
}

fn print_queue(status: &Status) {
    let queue = &status.queue;
    say!(
        "\nMessages: {} waiting, {} offered, {} held, {} expired",
        queue.waiting,
        queue.offered,
        queue.held,
        queue.expired
    );
    let unmatched =
        queue.unmatched.iter().map(|wait| format!("{} wait for a session with the topic {}", wait.count, wait.topic));
    let held = status.held.iter().map(|held| format!("{} held by {}: {}", held.count, held.guest, held.reason));
    let hints = [
        (queue.waiting > 0 && status.sessions.is_empty(), "No session is open."),
        (queue.offered > 0, "Offered ones were written to a session that has not confirmed: see `sluice doctor`."),
        (queue.held > 0, "Held ones run again when their guest changes, or on `sluice retry`."),
        (queue.expired > 0, "`sluice retry ID` sends an expired one."),
    ];
    let hints = hints.into_iter().filter(|&(applies, _)| applies).map(|(_, hint)| hint.into());
    table(unmatched.chain(held).chain(hints).map(|line| [line]));
}
