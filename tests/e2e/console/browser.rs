//! The page itself: tests/browser drives it in Chromium, in a home that is made here.

use crate::support::{Home, Process, npm_install};

const SETTINGS: &str = r#"
[sources.deploys]
path = "/deploys"
auth = "header"
allow = ["pipeline"]
filters = ["summary", "redact"]

[sources.alerts]
path = "/alerts"
auth = "none"
filters = ["trap"]

[guests.summary]
use = "jq"
config = { program = 'select(.status == "failed") | "Deploy of \(.service) failed: \(.error)"' }
"#;

const PAIRING: &str = "insert into pairing values ('k7m2qx', 'telegram', '5550123', 'Sam', '5550123',
                       (unixepoch() + 900) * 1000, 0)";

#[test]
#[ignore = "needs Node.js, the npm registry and Chromium"]
fn the_page_works_in_chromium() {
    let folder = npm_install("tests/browser");

    let home = Home::with(SETTINGS).with_guests(&["trap"]);
    drop(home.serve());
    home.database().execute(PAIRING, []).unwrap();
    let mut node = home.program("node");
    node.arg(folder.join("console.test.js")).env("SLUICE", env!("CARGO_BIN_EXE_sluice"));
    node.envs(std::env::var_os("SLUICE_SCREENSHOTS").map(|folder| ("SLUICE_SCREENSHOTS", folder)));
    Process::piped(&mut node).finish().success();
}
