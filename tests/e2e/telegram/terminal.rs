//! `sluice add` with a person at a terminal, which `script` provides.

use std::process::Command;

use super::*;

struct Terminal {
    script: Process,
    /// How much of the output has been answered.
    answered: usize,
}

impl Terminal {
    fn add(home: &Home, telegram: &Telegram) -> Self {
        let mut script = home.program("script");
        script.env("SLUICE", env!("CARGO_BIN_EXE_sluice")).env("API", telegram.url());
        let command = r#"tty; "$SLUICE" add telegram --set "api=$API""#;
        script.args(["--quiet", "--return", "--echo", "always", "--command", command, "/dev/null"]);
        Self { script: Process::piped(&mut script), answered: 0 }
    }

    /// Returns what was printed since the last question.
    #[track_caller]
    fn asks(&mut self, question: &str) -> String {
        // The guest may have to be compiled first.
        let printed = within(PATIENCE * 4, question, || {
            Some(self.script.stdout.text().split_off(self.answered)).filter(|new| new.contains(question))
        });
        self.answered += printed.len();
        printed
    }

    #[track_caller]
    fn answer(&mut self, question: &str, answer: &str) -> String {
        let printed = self.asks(question);
        self.script.type_in(&format!("{answer}\n"));
        printed
    }

    #[track_caller]
    fn consent_and_paste(&mut self, token: &str) {
        let printed = self.answer("Add it?", "y");
        self.asks("TELEGRAM_BOT_TOKEN (hidden");
        let device = printed.lines().next().unwrap();
        eventually("the terminal stops echoing", || {
            let modes = Command::new("stty").args(["--all", "--file", device]).output().unwrap().stdout;
            String::from_utf8(modes).unwrap().split_whitespace().any(|mode| mode == "-echo")
        });
        self.script.type_in(&format!("{token}\n"));
    }
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_person_corrects_a_mistyped_token_and_pairs_as_an_approver() {
    for hub_is_running in [false, true] {
        let (home, telegram) = (Home::new(), Telegram::start());
        let bot = telegram.bot("sluice_bot");
        let _hub = hub_is_running.then(|| home.serve());

        let mut terminal = Terminal::add(&home, &telegram);
        terminal.consent_and_paste("1:mistyped");
        assert_eq!(terminal.script.exit_status().code(), Some(1));
        let screen = terminal.script.finish().stdout;
        assert_eq!(screen.matches("the bot's token was refused").count(), 1, "{screen}");
        assert_omits(screen, &["mistyped", "direct message"]);

        let mut terminal = Terminal::add(&home, &telegram);
        terminal.consent_and_paste(&bot.token);
        assert_mentions(terminal.answer("The code", "wrong"), &["connected as @sluice_bot"]);
        bot.deliver(direct("/start"));
        let invitation = bot.call_when("sendMessage", |_| true);
        let whole_command = invitation["shown"].as_str().unwrap().lines().last().unwrap();
        assert_mentions(terminal.answer("The code", whole_command), &["nobody has that code"]);
        assert_mentions(terminal.answer("[y/N]", "y"), &["42", "\"ada\""]);
        terminal.asks("Write to the bot again");
        assert_omits(terminal.script.finish().success(), &[&bot.token]);
        assert_mentions(home.read("sluice.toml"), &["approvers = [\"42\"]"]);

        let mut agent = home.agent();
        bot.deliver(direct("is the build green?"));
        let event = agent.event();
        agent.reply(&event, "Yes.").unwrap();
        bot.call_when("sendMessage", |message| message["text"] == "Yes.");
    }
}
