//! Takes a `vera/` request from its check, through the client's edit, to its one answer.
//!
//! It is judged on the files as they were when it arrived, whatever is typed meanwhile.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use vera_ide::{Interrupter, Speculation};

use super::{Event, Server};
use crate::agent::{Call, Verdict};
use crate::context::Context;
use crate::rpc::{Error, Outgoing, Result};

/// Each has a database of its own.
const MOST_RUNNING: usize = 4;
const CLIENT_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Proposals {
    /// By a number that is also the id of the `workspace/applyEdit`.
    unanswered: BTreeMap<u64, Proposal>,
    running: usize,
    accepted: u64,
}

struct Proposal {
    id: Value,
    call: Arc<Call>,
    /// Of the files that it is judged on.
    generation: u64,
    stage: Stage,
}

enum Stage {
    Queued(Box<(Speculation, Context)>),
    Checking(Interrupter),
    Sent { response: Value, deadline: Instant },
}

pub(crate) struct Checked {
    number: u64,
    verdict: Result<Verdict>,
}

impl Server<'_> {
    pub(super) fn accept_proposal(&mut self, id: Value, call: Result<Arc<Call>>) {
        self.look_at_disk();
        match call.and_then(|call| Ok((call, self.host.snapshot().speculate()?))) {
            Ok((call, speculation)) => {
                let stage = Stage::Queued(Box::new((speculation, self.context())));
                let proposal = Proposal { id, call, generation: self.generation, stage };
                self.proposals.accepted += 1;
                self.proposals.unanswered.insert(self.proposals.accepted, proposal);
                self.start_proposals();
            }
            Err(error) => self.send(&Outgoing::error(&id, error)),
        }
    }

    pub(super) fn checked(&mut self, Checked { number, verdict }: Checked) {
        self.proposals.running -= 1;
        if let Some(proposal) = self.proposals.unanswered.remove(&number) {
            match verdict {
                Ok(Verdict { response, edit: Some(edit) }) => {
                    self.offer(number, proposal, response, edit)
                }
                verdict => {
                    self.send(&Outgoing::response(&proposal.id, verdict.map(|it| it.response)))
                }
            }
        }
        self.start_proposals();
    }

    pub(super) fn client_answered(
        &mut self,
        id: &Value,
        answer: std::result::Result<Value, Value>,
    ) {
        let Some(number) = id.as_u64() else { return };
        let (applied, client, reason) = match answer {
            Ok(answer) => match answer["applied"].as_bool() {
                Some(true) => (Some(true), "applied", Value::Null),
                Some(false) => (Some(false), "declined", answer["failureReason"].as_str().into()),
                None => (None, "failed", "the client's answer has no boolean `applied`".into()),
            },
            Err(error) => {
                let message = error["message"].as_str().unwrap_or("it gave no reason");
                (
                    Some(false),
                    "failed",
                    format!("the client answered with an error: {message}").into(),
                )
            }
        };
        self.conclude(number, applied, client, reason);
    }

    pub(super) fn expire_proposals(&mut self, now: Instant) {
        let is_late =
            |it: &Proposal| matches!(it.stage, Stage::Sent { deadline, .. } if deadline <= now);
        for number in self.proposals.numbers(is_late) {
            let seconds = CLIENT_PATIENCE.as_secs();
            let reason =
                format!("the client did not answer in {seconds} s; the edit may still land");
            self.conclude(number, None, "timeout", reason.into());
        }
    }

    pub(super) fn cancel_proposals(&mut self, is_cancelled: impl Fn(&Value) -> bool) {
        for number in self.proposals.numbers(|proposal| is_cancelled(&proposal.id)) {
            let Some(Proposal { id, stage, .. }) = self.proposals.unanswered.remove(&number) else {
                continue;
            };
            if let Stage::Checking(interrupter) = stage {
                interrupter.interrupt();
            }
            self.send(&Outgoing::error(&id, Error::cancelled()));
        }
    }

    fn start_proposals(&mut self) {
        let queued = self.proposals.numbers(|proposal| matches!(proposal.stage, Stage::Queued(_)));
        for number in queued.into_iter().take(MOST_RUNNING - self.proposals.running) {
            let Some(proposal) = self.proposals.unanswered.remove(&number) else { continue };
            let Stage::Queued(queued) = proposal.stage else { continue };
            let (speculation, context) = *queued;
            let (stage, call) =
                (Stage::Checking(speculation.interrupter()), Arc::clone(&proposal.call));
            let started = self.spawn_handler(
                move || call.run(speculation, context),
                move |verdict| Event::Checked(Checked { number, verdict }),
            );
            match started {
                Ok(()) => {
                    self.proposals.running += 1;
                    self.proposals.unanswered.insert(number, Proposal { stage, ..proposal });
                }
                Err(error) => self.send(&Outgoing::error(&proposal.id, error)),
            }
        }
    }

    /// Sends an edit that passed the gate.
    fn offer(&mut self, number: u64, proposal: Proposal, response: Value, edit: Value) {
        self.look_at_disk();
        let judged = &proposal.call.document;
        match self.open.get(&judged.uri.0) {
            // The version guard makes the client decline.
            Some(now) if now.version != judged.version => {}
            Some(now) if now.text() == judged.text() => {
                // No guard covers the other files that the verdict rests on.
                if proposal.generation != self.generation {
                    return self.accept_proposal(proposal.id, Ok(proposal.call));
                }
            }
            _ => return self.send(&Outgoing::error(&proposal.id, Error::content_modified())),
        }
        let stage = Stage::Sent { response, deadline: Instant::now() + CLIENT_PATIENCE };
        self.proposals.unanswered.insert(number, Proposal { stage, ..proposal });
        let needed = ["/workspace/applyEdit", "/workspace/workspaceEdit/documentChanges"];
        if needed.iter().all(|capability| self.client.supports(capability)) {
            let params = json!({ "label": "Vera: verified edit", "edit": edit });
            self.send(&Outgoing::request(&number.into(), "workspace/applyEdit", params));
        } else {
            let reason = "the client cannot apply an edit under a version guard";
            self.conclude(number, Some(false), "unsupported", reason.into());
        }
    }

    fn conclude(&mut self, number: u64, applied: Option<bool>, client: &str, reason: Value) {
        let Some(Proposal { id, stage: Stage::Sent { response, .. }, .. }) =
            self.proposals.unanswered.get_mut(&number)
        else {
            return;
        };
        response["applied"] = applied.into();
        response["client"] = client.into();
        response["client_reason"] = reason;
        let message = Outgoing::response(id, Ok(response));
        self.proposals.unanswered.remove(&number);
        self.send(&message);
    }
}

impl Proposals {
    fn numbers(&self, is_wanted: impl Fn(&Proposal) -> bool) -> Vec<u64> {
        let wanted = self.unanswered.iter().filter(|(_, proposal)| is_wanted(proposal));
        wanted.map(|(&number, _)| number).collect()
    }
}
