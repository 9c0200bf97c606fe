//! Answers to prompts, typed or pressed.

use anyhow::Result;

use crate::hub::{Hub, Source};
use crate::relay::{Answer, Behavior, Ruling};

const CLOSED: &str = "That prompt is closed.";
const NOT_AN_APPROVER: &str = "Only an approver can answer a prompt.";

impl Hub {
    /// What to tell the sender; `None` if the text is ordinary chat.
    pub(super) async fn typed_verdict(&self, source: &Source, sender: &str, text: &str) -> Result<Option<&str>> {
        match Answer::parse(text) {
            Some(answer) => self.rule_on(source, sender, answer).await,
            None => Ok(None),
        }
    }

    /// What to show to whoever pressed a button.
    pub async fn press(&self, source: &Source, sender: &str, data: &str) -> Result<String> {
        let said = match Answer::from_button(data) {
            _ if !source.gate.approves(sender) => Some(NOT_AN_APPROVER),
            Some(answer) => self.rule_on(source, sender, answer).await?,
            None => None,
        };
        Ok(said.unwrap_or(CLOSED).into())
    }

    async fn rule_on(&self, source: &Source, sender: &str, answer: Answer) -> Result<Option<&'static str>> {
        let behavior = answer.behavior;
        Ok(self.answer_prompt(source, sender, answer).await?.map(|ruling| match (ruling, behavior) {
            // Whether it was first, or the terminal was, only the agent knows.
            (Ruling::Recorded, Behavior::Allow) => "Sent: allow.",
            (Ruling::Recorded, Behavior::Deny) => "Sent: deny.",
            (Ruling::Closed, _) => CLOSED,
            (Ruling::NotAnApprover, _) => NOT_AN_APPROVER,
        }))
    }
}
