//! Takes a `vera/` request from its check, through the client's edit, to its one answer.
//!
//! It is assessed on the files as they were when it arrived, whatever is typed meanwhile.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use vera_ide::{Interrupter, Speculation};
use vera_report::agent::AssessmentJson;

use super::{Event, Server, request_span};
use crate::agent::{AgentRequest, CheckedEdit, ClientOutcome, ProposalJson};
use crate::context::Context;
use crate::rpc::{Error, Outgoing, Result};

/// Each running proposal has a database of its own.
const MAX_RUNNING: usize = 4;
/// How long the client has to answer `workspace/applyEdit`.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Proposals {
    /// By a number that is also the id of the `workspace/applyEdit`.
    unanswered: BTreeMap<u64, Proposal>,
    running: usize,
    accepted: u64,
}

struct Proposal {
    id: Value,
    request: Arc<AgentRequest>,
    /// The server's generation when its files were taken.
    generation: u64,
    stage: Stage,
}

enum Stage {
    Queued(Box<(Speculation, Context)>),
    Checking(Interrupter),
    Sent { assessment: Box<AssessmentJson>, deadline: Instant },
}

pub(crate) struct ProposalChecked {
    number: u64,
    result: Result<CheckedEdit>,
}

impl Server<'_> {
    pub(super) fn accept_proposal(&mut self, id: Value, request: Result<Arc<AgentRequest>>) {
        self.reload_modified_files();
        match request.and_then(|request| Ok((request, self.host.snapshot().speculate()?))) {
            Ok((request, speculation)) => {
                let stage = Stage::Queued(Box::new((speculation, self.context())));
                let proposal = Proposal { id, request, generation: self.generation, stage };
                self.proposals.accepted += 1;
                self.proposals.unanswered.insert(self.proposals.accepted, proposal);
                self.start_proposals();
            }
            Err(error) => self.send(&Outgoing::error(&id, error)),
        }
    }

    pub(super) fn checked(&mut self, ProposalChecked { number, result }: ProposalChecked) {
        self.proposals.running -= 1;
        if let Some(proposal) = self.proposals.unanswered.remove(&number) {
            match result {
                Ok(CheckedEdit { assessment, workspace_edit: Some(edit) }) => {
                    self.send_edit(number, proposal, assessment, edit);
                }
                Ok(CheckedEdit { assessment, workspace_edit: None }) => {
                    self.send(&proposal.request.response_without_edit(&proposal.id, &assessment));
                }
                Err(error) => self.send(&Outgoing::error(&proposal.id, error)),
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
        self.answer_proposal(number, ClientOutcome::from_answer(answer));
    }

    pub(super) fn expire_proposals(&mut self, now: Instant) {
        let is_late =
            |it: &Proposal| matches!(it.stage, Stage::Sent { deadline, .. } if deadline <= now);
        for number in self.proposals.numbers(is_late) {
            self.answer_proposal(number, ClientOutcome::timed_out(CLIENT_TIMEOUT));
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
        for number in queued.into_iter().take(MAX_RUNNING - self.proposals.running) {
            let Some(proposal) = self.proposals.unanswered.remove(&number) else { continue };
            let Stage::Queued(queued) = proposal.stage else { continue };
            let (speculation, context) = *queued;
            let (stage, request) =
                (Stage::Checking(speculation.interrupter()), Arc::clone(&proposal.request));
            let started = self.spawn_handler(
                request_span(&request.method, &proposal.id),
                move || request.run(speculation, context),
                move |result| Event::ProposalChecked(ProposalChecked { number, result }),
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
    fn send_edit(
        &mut self,
        number: u64,
        proposal: Proposal,
        assessment: AssessmentJson,
        edit: Value,
    ) {
        self.reload_modified_files();
        let assessed = &proposal.request.document;
        match self.open.get(&assessed.uri.0) {
            // The version guard makes the client decline.
            Some(now) if now.version != assessed.version => {}
            Some(now) if now.text() == assessed.text() => {
                // No guard covers the other files that the assessment rests on.
                if proposal.generation != self.generation {
                    return self.accept_proposal(proposal.id, Ok(proposal.request));
                }
            }
            _ => return self.send(&Outgoing::error(&proposal.id, Error::content_modified())),
        }
        let stage = Stage::Sent {
            assessment: Box::new(assessment),
            deadline: Instant::now() + CLIENT_TIMEOUT,
        };
        self.proposals.unanswered.insert(number, Proposal { stage, ..proposal });
        let needed = ["/workspace/applyEdit", "/workspace/workspaceEdit/documentChanges"];
        if needed.iter().all(|capability| self.client.supports(capability)) {
            let params = json!({ "label": "Vera: verified edit", "edit": edit });
            self.send(&Outgoing::request(&number.into(), "workspace/applyEdit", params));
        } else {
            self.answer_proposal(number, ClientOutcome::unsupported());
        }
    }

    /// Answers the request, if its edit was sent.
    fn answer_proposal(&mut self, number: u64, outcome: ClientOutcome) {
        let Some(Proposal { id, stage: Stage::Sent { assessment, .. }, .. }) =
            self.proposals.unanswered.get(&number)
        else {
            return;
        };
        let message = Outgoing::response(id, Ok(ProposalJson { outcome, assessment }));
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
