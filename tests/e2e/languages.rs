//! `sluice guest new` and `build`, in every language.
//!
//! The ignored tests need the other toolchains: `.ci/toolchains cargo test --test e2e languages -- --ignored`.
//! They also run the type checkers, which need the bindings of a build.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::mock::{Answer, Mock};
use crate::support::*;

/// A first build may fetch and compile a whole toolchain.
const BUILD_PATIENCE: Duration = Duration::from_secs(900);

/// 16 bytes.
const LINE: &str = "café 🦀 done\n";

/// A guest's project, outside this checkout.
struct Project<'a> {
    home: &'a Home,
    folder: PathBuf,
}

impl<'a> Project<'a> {
    fn new(home: &'a Home, language: &str) -> Self {
        Self::named(home, &format!("short-{language}"), language)
    }

    fn named(home: &'a Home, name: &str, language: &str) -> Self {
        let printed = home.run(&["guest", "new", name, "--lang", language]).success();
        assert_mentions(printed, &[&format!("cd {name} && sluice guest build"), "sluice guest test"]);
        let folder = home.user_path("project").join(name);
        if language == "rust" {
            // The same versions, so that what the workspace has compiled serves.
            fs::copy(checkout("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        }
        Self { home, folder }
    }

    /// With the tester's own environment, which is where toolchains find their caches.
    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.folder).env("SLUICE_HOME", self.home.path(""));
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name(""));
        command
    }

    fn spawn(&self, arguments: &[&str]) -> Process {
        Process::piped(&mut self.command(env!("CARGO_BIN_EXE_sluice"), arguments))
    }

    fn run(&self, arguments: &[&str]) -> Output {
        output_of(self.command(env!("CARGO_BIN_EXE_sluice"), arguments))
    }

    #[track_caller]
    fn check_with(&self, program: &str, arguments: &[&str]) -> String {
        output_of(self.command(program, arguments)).success()
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let (path, draft) = (self.folder.join(file), self.home.user_path("edited"));
        let text = fs::read_to_string(&path).unwrap();
        assert_mentions(&text, &[old]);
        fs::write(&draft, text.replace(old, new)).unwrap();
        fs::rename(draft, path).unwrap();
    }

    /// Builds it, and checks it against its own cases and the shared ones.
    fn build_and_check(&self) {
        self.run(&["guest", "build", "--install"]).success();
        assert_mentions(self.run(&["guest", "test"]).success(), &["3 of 3 cases passed"]);

        fs::copy(checkout("tests/languages/cases.toml"), self.folder.join("shared.toml")).unwrap();
        for mebibytes in [1, 8] {
            let text = LINE.repeat((mebibytes << 20) / LINE.len());
            fs::write(self.folder.join(format!("{mebibytes}-mib.txt")), text).unwrap();
        }
        // By name, so that it has these settings: on a busy machine the large cases take a while.
        let name = self.folder.file_name().unwrap().to_str().unwrap();
        self.home.configure(&format!("[guests.{name}]\ntimeout_ms = 60_000"));
        assert_mentions(self.run(&["guest", "test", name, "--cases", "shared.toml"]).success(), &["12 of 12"]);
    }
}

/// Waits for as long as a toolchain takes.
fn output_of(mut command: Command) -> Output {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Output { status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

#[test]
fn the_rust_starter_passes_the_shared_cases_and_its_unit_test() {
    let home = Home::new();
    let project = Project::new(&home, "rust");

    project.build_and_check();

    // In this profile, the macros are compiled already.
    assert_mentions(project.check_with(env!("CARGO"), &["test", "--lib", "--profile", "guest"]), &["1 passed"]);
}

#[test]
#[ignore = "needs Node.js and the npm registry"]
fn the_javascript_starter_passes_the_shared_cases_and_has_a_console_and_chance() {
    let home = Home::new();
    let project = Project::new(&home, "js");
    project.build_and_check();

    let gamble = r#"console.log("café", { n: 1 }); return { tag: "drop", val: `${Math.random()}` };"#;
    project.edit("src/guest.js", r#"return { tag: "pass" };"#, gamble);
    let build = project.run(&["guest", "build"]);
    assert!(build.status.success() && build.stderr.is_empty(), "{build:#?}");
    project.check_with("npx", &["--no", "--", "tsc", "--project", "jsconfig.json"]);

    let run = || project.run(&["guest", "test", "--text", "hi", "--json"]).success().parse::<Value>().unwrap();
    let (first, second) = (run(), run());
    assert_eq!(first["log"], "café {\"n\":1}\n");
    assert!((0.0..1.0).contains(&first["reason"].as_str().unwrap().parse::<f64>().unwrap()));
    assert_ne!(first["reason"], second["reason"]);

    project.edit("src/guest.js", "console.log", "fetch");
    assert_mentions(project.run(&["guest", "build"]).failure(), &["import wasi:http/outgoing-handler"]);
}

#[test]
#[ignore = "needs Node.js and the npm registry"]
fn the_typescript_starter_passes_the_shared_cases_and_is_type_checked() {
    let home = Home::new();
    let project = Project::new(&home, "ts");
    project.build_and_check();

    project.edit("src/guest.ts", r#"tag: "pass""#, r#"tag: "allow""#);

    assert_mentions(project.run(&["guest", "build"]).failure(), &["tsc"]);
}

#[test]
#[ignore = "needs Python, PyPI and mypy"]
fn the_python_starter_passes_the_shared_cases() {
    let home = Home::new();
    let project = Project::new(&home, "python");
    project.build_and_check();
    project.check_with("mypy", &[]);
}

#[test]
#[ignore = "needs Go"]
fn the_go_starter_passes_the_shared_cases_and_outlives_its_collector() {
    let home = Home::new();
    let project = Project::new(&home, "go");
    project.build_and_check();
    project.check_with("env", &["GOOS=wasip1", "GOARCH=wasm", "go", "vet", ".", "./export_sluice_channel_filter"]);

    // Enough for several collections, most of which begin while the host writes the message.
    home.configure("[guests.short-go]\nreuse = true\ntimeout_ms = 60_000");
    let _hub = home.serve();
    for _ in 0..200 {
        home.dev().post(LINE.repeat(4000)).id_if("accepted");
    }
}

#[test]
#[ignore = "needs Zig and clang-tidy"]
fn the_c_starter_passes_the_shared_cases_and_takes_another_role() {
    let home = Home::new();
    let project = Project::new(&home, "c");
    project.build_and_check();
    // That one check wants `memcpy_s`, which WASI's libc lacks.
    let checks = "--checks=clang-analyzer-*,-*.DeprecatedOrUnsafeBufferHandling";
    project.check_with("clang-tidy", &["--warnings-as-errors=*", checks, "src/guest.c"]);

    project.edit("wit/world.wit", "// export sluice:channel/reply-filter", "export sluice:channel/reply-filter");
    assert_mentions(project.run(&["guest", "build"]).failure(), &["on_reply"]);

    let on_reply = r#"
        #include "guest.h"
        bool exports_sluice_channel_reply_filter_on_reply(exports_sluice_channel_reply_filter_reply_t *reply,
            exports_sluice_channel_reply_filter_reply_decision_t *decision, guest_string_t *error) {
          decision->tag = EXPORTS_SLUICE_CHANNEL_REPLY_FILTER_REPLY_DECISION_DROP;
          guest_string_dup(&decision->val.drop, "hush");
          return true;
        }"#;
    fs::write(project.folder.join("src/reply.c"), on_reply).unwrap();
    project.run(&["guest", "build"]).success();
    assert_mentions(project.run(&["guest", "test", "--reply", "--text", "hi"]).success(), &["drop: hush"]);
}

#[test]
fn the_rust_replier_calls_an_api_with_a_key_that_it_never_sees() {
    let home = Home::new();
    let project = Project::named(&home, "api", "rust");
    fs::copy(checkout("guest-sdk/examples/api_replier.rs"), project.folder.join("src/lib.rs")).unwrap();
    project.edit("Cargo.toml", "[dependencies]", "[dependencies]\nserde_json = '1'");

    check_replier(&project);
}

#[test]
#[ignore = "needs Node.js and the npm registry"]
fn the_typescript_replier_calls_an_api_with_a_key_that_it_never_sees() {
    let home = Home::new();
    let project = Project::named(&home, "api", "ts");
    for file in ["package.json", "tsconfig.json", "src/guest.ts", "wit/world.wit"] {
        fs::copy(checkout("guest-sdk/examples/typescript-replier").join(file), project.folder.join(file)).unwrap();
    }

    check_replier(&project);
}

fn check_replier(project: &Project) {
    const KEY: &str = "key-7d1e5b90c3a84f26";
    let api = Mock::start(|request| match request.json()["text"].as_str() {
        Some("echo") => Answer::new(403, format!("bad key {}", request.header("x-api-key").unwrap())),
        _ => Answer::new(200, "ok"),
    });
    let home = project.home;
    home.add_secret("API_KEY", KEY);

    project.run(&["guest", "build"]).success();
    let url = format!("url={}/messages", api.url());
    let add = ["add", "api.wasm", "--source", "local", "--set", &url, "--set", "private=true", "--yes"];
    assert_mentions(project.run(&add).success(), &[&api.url(), "API_KEY"]);
    let mut agent = home.agent();

    assert_mentions(agent.answer(&home.dev(), "café \"🦀\"").unwrap(), &["sent"]);
    let request = api.request_when(|request| request.method == "POST" && request.path() == "/messages");
    assert_eq!(request.header("x-api-key"), Some(KEY));
    assert_eq!(request.json(), json!({ "to": "dev", "text": "café \"🦀\"" }));

    let refusal = agent.answer(&home.dev(), "echo").unwrap_err();
    assert_mentions(&refusal, &["the API answered 403: bad key"]);
    assert_omits(refusal, &[KEY]);
}

#[test]
fn watching_installs_each_good_build_and_outlives_a_bad_one() {
    let home = Home::new();
    let project = Project::named(&home, "watched", "rust");
    let installed = || fs::read(home.path("guests/watched.wasm")).unwrap();
    let reason = || home.run(&["guest", "test", "watched", "--text", ""]).success();

    let watcher = project.spawn(&["guest", "build", "--watch", "--install"]);
    let builds = || watcher.stdout.text().matches("Waiting for changes").count();
    let wait_for_build = |count| within(BUILD_PATIENCE, "the build ends", || (builds() >= count).then_some(()));
    wait_for_build(1);
    let first = installed();
    assert_mentions(reason(), &["drop: empty"]);

    project.edit("src/lib.rs", r#""empty".into()"#, "nonsense");
    wait_for_build(2);
    watcher.stderr.wait_for("the build failed");
    assert!(installed() == first);

    project.edit("src/lib.rs", "nonsense", r#""blank".into()"#);
    wait_for_build(3);
    assert_mentions(reason(), &["drop: blank"]);
}

#[test]
fn new_refuses_a_bad_name_or_a_folder_in_use() {
    let home = Home::new();
    let new = |name| home.run(&["guest", "new", name, "--lang", "c"]);
    let folder = home.user_path("project");

    for name in ["", "../up", "a/b", ".", "two words", "9lives", "naïve"] {
        assert_mentions(new(name).failure(), &["cannot name a guest"]);
    }
    assert_mentions(new("redact").failure(), &["bundled"]);
    assert_eq!(folder.read_dir().unwrap().count(), 0);

    fs::create_dir(folder.join("mine")).unwrap();
    new("mine").success();
    fs::write(folder.join("mine/cases.toml"), "my work").unwrap();
    assert_mentions(new("mine").failure(), &["not an empty folder"]);
    assert_eq!(fs::read_to_string(folder.join("mine/cases.toml")).unwrap(), "my work");
}

#[test]
fn build_says_what_is_missing() {
    let home = Home::new();
    assert_mentions(home.run(&["guest", "build"]).failure(), &["sluice guest new"]);

    for (language, tool) in
        [("rust", "Rust"), ("js", "Node.js"), ("ts", "Node.js"), ("python", "Python"), ("go", "Go"), ("c", "Zig")]
    {
        let mut build = home.command(&["guest", "build"]);
        build.current_dir(Project::new(&home, language).folder).env("PATH", home.user_path("no-tools"));
        assert_mentions(output_of(build).failure(), &[&format!("install {tool}")]);
    }
}

#[test]
fn build_points_at_a_mistake_in_the_world() {
    let home = Home::new();
    let project = Project::new(&home, "c");

    project.edit("wit/world.wit", "channel/filter", "channel/fitler");

    assert_mentions(project.run(&["guest", "build"]).failure(), &["world.wit:", "fitler"]);
}

#[test]
fn build_leaves_a_project_that_is_not_a_guest_alone() {
    let home = Home::new();
    let folder = home.user_path("project");
    fs::write(folder.join("go.mod"), "module shop").unwrap();

    assert_mentions(home.run(&["guest", "build"]).failure(), &["no wit/world.wit", "sluice guest new"]);

    assert_eq!(folder.read_dir().unwrap().count(), 1);
}

#[test]
fn build_replaces_the_interface_of_an_earlier_sluice() {
    let home = Home::new();
    let project = Project::new(&home, "c");
    let interface = project.folder.join("wit/deps/sluice");
    fs::write(interface.join("earlier.wit"), "package sluice:channel@0.0.1;").unwrap();

    let mut build = project.command(env!("CARGO_BIN_EXE_sluice"), &["guest", "build"]);
    build.env("PATH", home.user_path("no-tools"));

    assert_mentions(output_of(build).failure(), &["install Zig"]);
    assert_eq!(interface.read_dir().unwrap().count(), checkout("wit").read_dir().unwrap().count());
}
