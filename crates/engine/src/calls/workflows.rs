//! A workflow's run that a key sets going, and that goes on without the key's client.

use std::sync::Arc;

use futures::{StreamExt, future::BoxFuture, stream};
use jiff::Timestamp;
use plenum_protocol::{
    AgentEvent, AgentName, AgentProblem, Channel, GatewayKey, Problem, RunId, SavedWorkflow, WorkflowId, WorkflowRun,
    workflow::{RunState, RunView},
};

use super::{AnswerStream, Calls, grants, reply::Tab};
use crate::{
    core::Core,
    prices::Tariff,
    workflows::{agent, meter::RunMeter, running},
};

const PROTOCOL: &str = "workflow";

impl Calls {
    /// Whether the key may have it run now. It goes by the id, since another agent may have the workflow's name.
    /// A refusal is journaled.
    pub async fn permit_workflow(&self, key: &GatewayKey, id: WorkflowId) -> Result<AgentName, Problem> {
        let look_up = move |core: &mut Core| {
            let SavedWorkflow { summary, workflow, .. } = core.store.workflow(id, None)?;
            Ok((AgentName::from(summary.name.as_str()), grants::nature_of_workflow(core, id, &workflow)?))
        };
        let (name, nature) = self.0.handle.call(look_up).await?;
        let admitted = async {
            grants::check(key, &name, nature, true)?;
            self.afford(key, false, nature).await
        };
        if let Err(problem) = admitted.await {
            Tab::open(self.0.clone(), key, PROTOCOL, name, None).refuse(problem.clone());
            return Err(problem);
        }
        Ok(name)
    }

    /// If the key may, awaits `set_going`. Until the run rests again it is the key's call, and stops at its limit.
    /// `earlier` is how it stood, unless it is new.
    pub async fn sponsor(
        &self,
        key: &GatewayKey,
        id: WorkflowId,
        earlier: Option<Arc<RunView>>,
        set_going: BoxFuture<'static, Result<RunId, Problem>>,
    ) -> Result<WorkflowRun, Problem> {
        let name = self.permit_workflow(key, id).await?;
        let (handle, mut tab) = (self.0.handle.clone(), Tab::open(self.0.clone(), key, PROTOCOL, name.clone(), None));
        let start = async move {
            let mut meter = RunMeter::new(Timestamp::now(), earlier.as_ref().map_or(0.0, |view| view.dollars));
            let (listening, changes) = agent::listen(&handle);
            let opened = async {
                let id = set_going.await?;
                handle.call(move |core| running::open(core, id)).await
            };
            let run = match opened.await {
                Ok(run) => run,
                Err(problem) => {
                    tab.refuse(problem.clone());
                    return Err(problem);
                }
            };
            let id = run.summary.run;
            let later = changes.filter_map(move |(changed, view)| std::future::ready((changed == id).then_some(view)));
            let events = stream::iter([run.view.clone()]).chain(later).flat_map(move |view| {
                let mut events = vec![AgentEvent::Charged(meter.read(&view))];
                if earlier.as_ref() != Some(&view) {
                    events.extend(outcome(&view));
                }
                stream::iter(events)
            });
            tab.charge_for(name, Tariff::Unknown, false);
            let mut answer = AnswerStream::new(tab, events.boxed());
            tokio::spawn(async move {
                while let Some(event) = answer.next().await {
                    if matches!(event, AgentEvent::GaveUp(Problem::Call(_))) {
                        handle.post(move |core| drop(running::stop(core, id)));
                    }
                }
                drop(listening);
            });
            Ok(run)
        };
        // Its own task, so that a client that leaves does not get a run for free.
        tokio::spawn(start).await.unwrap_or(Err(Problem::Ended))
    }
}

/// Empty while it runs.
fn outcome(view: &RunView) -> Vec<AgentEvent> {
    match view.state {
        RunState::Running => Vec::new(),
        RunState::Waiting => vec![AgentEvent::NeedsInput(String::new())],
        RunState::Done => {
            vec![AgentEvent::Delta(Channel::Text, agent::answer_text(view.output.as_deref())), AgentEvent::End(Ok(()))]
        }
        RunState::Paused | RunState::Stopped | RunState::Interrupted | RunState::Failed => match &view.failure {
            Some(failure) => vec![AgentEvent::GaveUp(failure.problem.clone())],
            None => vec![AgentEvent::End(Err(AgentProblem::StreamCut))],
        },
    }
}
