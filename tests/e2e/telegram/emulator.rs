//! Against `telegram-test-api`, which others wrote.

use std::process::Command;

use super::*;

#[test]
#[ignore = "needs Node.js and the npm registry"]
fn the_emulators_user_chats_and_approves() {
    const TOKEN: &str = "666:a-token-for-the-emulator";
    let folder = npm_install("tests/emulators/telegram");
    let mut user = Process::piped(Command::new("node").args(["user.js", TOKEN]).current_dir(&folder));
    user.stdout.wait_for("\n");
    let home = home_with(user.stdout.text().trim(), TOKEN, "");
    let mut agent = home.agent();
    home.state_when("connected as @TestNameBot");

    user.type_in("go\n");
    let event = agent.event();
    assert_eq!(event.content, "ping");
    agent.reply(&event, "**pong**").unwrap();
    user.stdout.wait_for("reply: <b>pong</b>");

    agent.ask("abcde", "cargo test");
    agent.expect_verdict("abcde", "allow");
    user.stdout.wait_for("the prompt was closed");
}
