//! `sluice init` and `sluice try`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::*;

fn init(home: &Home, options: &[&str]) -> Output {
    let address = home.address.to_string();
    home.run(&[&["init", "--listen", &address], options].concat())
}

fn read_json(home: &Home, name: &str) -> Value {
    serde_json::from_slice(&fs::read(home.user_path(name)).unwrap()).unwrap()
}

#[test]
fn init_makes_a_private_home_and_is_safe_to_repeat() {
    let (home, other) = (Home::unmade(), Home::unmade());
    init(&home, &["--no-register"]).success();
    init(&other, &["--no-register"]).success();

    for name in ["", "guests", "sluice.toml", "secrets.env"] {
        let mode = fs::metadata(home.path(name)).unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name:?} has mode {mode:o}");
    }
    assert_ne!(home.read("secrets.env"), other.read("secrets.env"));

    home.edit("[sources.local]", "# mine\n[sources.local]");
    let files = || ["sluice.toml", "secrets.env"].map(|name| home.read(name));
    let before = files();
    init(&home, &["--no-register"]).success();
    assert_eq!(files(), before);
}

#[test]
#[ignore = "needs curl"]
fn the_curl_line_that_init_prints_works() {
    let home = Home::unmade();
    let printed = init(&home, &["--no-register"]).success();
    home.share_compile_cache();
    let mut agent = home.session().unconfirmed();

    let line = printed.lines().find(|line| line.trim().starts_with("curl ")).unwrap();
    assert_mentions(line, &[&home.address.port().to_string()]);
    let answer = Process::piped(home.program("sh").args(["-c", line])).finish().success();

    assert_eq!(answer.trim(), "ok");
    assert_eq!(agent.event().get("user"), Some("dev"));
}

#[test]
fn after_init_the_send_command_reaches_a_session_that_starts_later() {
    let home = Home::unmade();
    init(&home, &["--no-register"]).success();
    home.share_compile_cache();

    home.run(&["send", "first words"]).success();

    assert_eq!(home.session().unconfirmed().event().content, "first words");
}

#[test]
fn init_registers_in_either_dialect_and_keeps_other_entries() {
    for dialect in DIALECTS {
        let home = Home::unmade();
        let (servers, settings) = (format!(".{dialect}.json"), format!(".{dialect}/settings.json"));
        let other = json!({ "theme": "dark", "mcpServers": { "other": { "command": "other" } } });
        let rules = json!({ "permissions": { "allow": ["Bash(ls)"], "deny": ["WebFetch"] } });
        fs::create_dir(home.user_path(&format!(".{dialect}"))).unwrap();
        fs::write(home.user_path(&servers), other.to_string()).unwrap();
        fs::write(home.user_path(&settings), rules.to_string()).unwrap();

        init(&home, &["--dialect", dialect, "--yes"]).success();
        let printed = init(&home, &["--dialect", dialect, "--yes"]).success();

        let launch = format!("{dialect} --dangerously-load-development-channels server:sluice");
        assert_mentions(printed, &[&launch]);

        let mut permissions = read_json(&home, &settings)["permissions"].take();
        permissions["allow"].as_array_mut().unwrap().sort_by_key(Value::to_string);
        let allow = ["Bash(ls)", "mcp__sluice__ack", "mcp__sluice__inbox", "mcp__sluice__reply"];
        assert_eq!(permissions, json!({ "allow": allow, "deny": ["WebFetch"] }));

        let mut registered = read_json(&home, &servers);
        let entry = registered["mcpServers"].as_object_mut().unwrap().remove("sluice").unwrap();
        assert_eq!(registered, other);

        let mut command = home.program(entry["command"].as_str().unwrap());
        command.args(items(&entry["args"]).iter().map(|argument| argument.as_str().unwrap()));
        home.share_compile_cache();
        let server = Agent::spawn(command, "registered", dialect).handshake();
        assert!(server["capabilities"]["experimental"][format!("{dialect}/channel")].is_object());
    }
}

#[test]
fn init_registers_nothing_without_consent() {
    let home = Home::unmade();

    assert_mentions(init(&home, &[]).success(), &["--yes"]);

    assert!(!home.user_path(".claude.json").exists());
    assert!(!home.user_path(".claude").exists());
}

#[test]
fn init_leaves_a_client_file_that_it_cannot_parse() {
    let home = Home::unmade();
    fs::write(home.user_path(".claude.json"), "{ half").unwrap();

    assert_mentions(init(&home, &["--yes"]).failure(), &[".claude.json"]);

    assert_eq!(fs::read_to_string(home.user_path(".claude.json")).unwrap(), "{ half");
}

#[test]
fn try_plays_the_whole_loop_with_no_set_up() {
    let home = Home::unmade();
    let mut terminal = home.spawn(&["try"]);
    within(COMPILE_PATIENCE, "a guest has rewritten the sample", || {
        terminal.stdout.text().contains("[redacted]").then_some(())
    });

    terminal.type_in("is anyone there\n");
    terminal.stdout.wait_for("is anyone there");
    terminal.type_in("/reply loud and clear\n");
    terminal.stdout.wait_for("loud and clear");

    terminal.type_in("/prompt rm -rf build\n");
    let answer = within(PATIENCE, "the prompt shows", || {
        let screen = terminal.stdout.text();
        let (_, prompt) = screen.split_once("rm -rf build")?;
        Some(prompt[prompt.find("yes ")?..].get(.."yes abcde".len())?.to_owned())
    });
    terminal.type_in(&format!("{answer}\n"));
    terminal.stdout.wait_for("allow");

    terminal.type_in("/quit\n");
    assert!(terminal.exit_status().success());
    assert_mentions(terminal.finish().stdout, &["<channel source=\"sluice\"", "chat_id="]);
    assert!(!home.path("").exists());
}

#[test]
fn try_uses_a_given_home_and_finishes_piped_input() {
    let home = Home::new().with_guests(&["shout"]);
    let folder = home.path("");
    let mut terminal = home.spawn(&["try", "--dialect", "fuxi", "--home", folder.to_str().unwrap()]);

    terminal.type_in("piped in\n");

    assert_mentions(terminal.finish().success(), &["PIPED IN"]);
}
