//! Real payloads, in `$SLUICE_PAYLOADS/SERVICE/KIND.VARIANT.json`. `--nocapture` shows what each comes to.

use serde_json::{Value, json};

use super::Forge;
use crate::support::*;

/// Checks each sample. Returns how many times smaller the median event is than its payload.
fn median_ratio(service: &'static str, options: &[&str]) -> f64 {
    let forge = Forge::new(service, &[&["--allow", "*"], options].concat());
    let mut agent = forge.agent();
    let (samples, mut ratios) = (samples(service), Vec::new());
    for (file, payload) in &samples {
        let (outcome, id) = forge.deliver(kind_of(file), payload);
        if outcome == "accepted" {
            let event = agent.event();
            eprintln!("{file}:\n  {}", event.content.replace('\n', "\n  "));
            assert_mentions(&event.content, &[event.get("repo").unwrap_or_default()]);
            let size = json!({ "content": event.content, "meta": event.meta }).to_string().len();
            ratios.push(payload.to_string().len() as f64 / size as f64);
        } else {
            let reason = forge.home.message_when(&id, "dropped")["reason"].to_string();
            eprintln!("{file}: {reason}");
            assert!(["by default", "ping", "job"].iter().any(|word| reason.contains(word)), "{file}: {reason}");
        }
    }
    ratios.sort_by(f64::total_cmp);
    let median = ratios[ratios.len() / 2];
    eprintln!("{service}: {} of {} pass, {median:.1} times smaller at the median", ratios.len(), samples.len());
    median
}

#[test]
#[ignore = "needs SLUICE_PAYLOADS"]
fn every_sample_gives_a_much_smaller_message_or_a_reasoned_drop() {
    assert!(median_ratio("github", &[]) >= 25.0);
    assert!(median_ratio("gitlab", &[]) >= 4.0);
}

/// Replaces about one value in eight, at any depth.
fn spoil(value: &mut Value, random: &mut fastrand::Rng) {
    let odd = [json!(null), json!(""), json!(-1.5), json!(true), json!("\u{0}\n#@!é".repeat(200))];
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|field| match random.u8(..8) {
            0 => *field = random.choice(&odd).unwrap().clone(),
            _ => spoil(field, random),
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| spoil(item, random)),
        _ => {}
    }
}

#[test]
#[ignore = "needs SLUICE_PAYLOADS"]
fn no_sample_is_held_or_unreadable_when_its_fields_are_spoiled() {
    let mut random = fastrand::Rng::with_seed(5);
    for service in ["github", "gitlab"] {
        let forge = Forge::new(service, &["--allow", "*", "--set", "pass=['*']"]);
        let _hub = forge.home.serve();
        for (file, mut payload) in samples(service) {
            for _ in 0..4 {
                assert_ne!(forge.deliver(kind_of(&file), &payload).0, "held", "{file}: {payload}");
                spoil(&mut payload, &mut random);
            }
        }
        let unreadable = "select count(*) from event where reason like '%is not a Git%'";
        assert_eq!(forge.home.database().query_row(unreadable, [], |row| row.get(0)), Ok(0));
    }
}
