//! Permission prompts and pairing codes.

use http::StatusCode;
use serde::{Deserialize, Serialize};

use super::OPERATOR;
use crate::clock::{self, Millis};
use crate::hub::{Hub, Source};
use crate::ingress::Refusal;
use crate::relay::{Answer, Behavior, LIFETIME, Ruling};
use crate::store::{self, Entry, Pairing, Prompt, PromptId, Store};
use crate::{gate, text};

const CLOSED_SHOWN: u32 = 10;

#[derive(Default, Serialize)]
pub struct Approvals {
    may_approve: bool,
    prompts: Vec<OpenPrompt>,
    closed: Vec<Entry>,
    pairings: Vec<Pairing>,
}

#[derive(Serialize)]
struct OpenPrompt {
    id: PromptId,
    code: String,
    at: Millis,
    project: String,
    tool_name: String,
    description: String,
    input_preview: String,
}

#[derive(Deserialize)]
pub struct Verdict {
    id: PromptId,
    code: String,
    behavior: Behavior,
}

impl Approvals {
    pub fn read(store: &Store, may_approve: bool) -> store::Result<Self> {
        let pairings = store.pairings(clock::now())?;
        if !may_approve {
            return Ok(Self { pairings, ..Self::default() });
        }
        let prompts = store.open_prompts(clock::now())?.into_iter().map(OpenPrompt::from).collect();
        Ok(Self { may_approve, prompts, closed: store.closed_prompts(CLOSED_SHOWN)?, pairings })
    }
}

impl From<Prompt> for OpenPrompt {
    /// Whole, and with whatever would hide or reorder a command spelled out.
    fn from(Prompt { id, code, project, request, closes, .. }: Prompt) -> Self {
        let [project, tool_name, description, input_preview] =
            [project, request.tool_name, request.description, request.input_preview].map(|text| text::printable(&text));
        Self { id, code, at: closes - LIFETIME, project, tool_name, description, input_preview }
    }
}

pub async fn answer(hub: &Hub, source: &Source, Verdict { id, code, behavior }: Verdict) -> Result<(), Refusal> {
    match hub.answer_prompt(source, OPERATOR, Answer { code, behavior, prompt: Some(id) }).await? {
        Some(Ruling::Recorded) => Ok(()),
        Some(Ruling::Closed) | None => Err(Refusal::new(StatusCode::CONFLICT, "that prompt is closed")),
        Some(Ruling::NotAnApprover) => {
            Err(Refusal::forbidden(gate::not_an_approver(&source.name, &source.config, OPERATOR)))
        }
    }
}
