//! A saved workflow as an agent: a message is a run's input, and the run's output is the answer.
//!
//! A run that waits for a person is put aside, and the answer ends by asking its question. The next message replies.

use std::sync::Arc;

use futures::{
    StreamExt,
    channel::mpsc::{self, UnboundedReceiver},
    future,
    stream::BoxStream,
};
use jiff::Timestamp;
use plenum_protocol::{
    Abilities, Agent, AgentEvent, AgentProblem, Call, Channel, Event, FieldKind, Form, InboxCommand, InboxItem,
    Inquiry, JsonCount, MAX_REQUEST_VALUES, PlanStep, Problem, Role, RunId, SavedWorkflow, Speaker, Turn, Work,
    WorkKind, WorkStatus, WorkflowCommand, WorkflowEvent, WorkflowRun,
    workflow::{Action, NodeState, RunState, RunView, Workflow},
};
use plenum_workflow::Setup;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    library,
    meter::RunMeter,
    running::{self, Origin},
};
use crate::{
    clients::LocalLink,
    core::{Core, Handle},
    inbox,
    runs::Delegate,
};

/// The input that gets the earlier turns, where a workflow has one of this name.
const HISTORY: &str = "history";
/// The input that gets the message, where a workflow names none.
const TEXT: &str = "text";

pub struct WorkflowAgent {
    pub handle: Handle,
    pub saved: SavedWorkflow,
}

impl Agent for WorkflowAgent {
    fn abilities(&self) -> Abilities {
        Abilities { system_prompt: false, images: false, tools: false, history: true }
    }

    fn answer(&self, call: Call) -> BoxStream<'static, AgentEvent> {
        let (saved, context) = (self.saved.clone(), call.context.clone());
        let events = Delegate::stream(self.handle.clone(), context, None, |delegate| perform(delegate, saved, call));
        // A question is the last event.
        let until_asked = |has_asked: &mut bool, event| {
            let is_over = std::mem::replace(has_asked, matches!(event, AgentEvent::NeedsInput(_)));
            future::ready((!is_over).then_some(event))
        };
        events.scan(false, until_asked).boxed()
    }
}

/// The session of an answer that ended by asking.
#[derive(Serialize, Deserialize)]
struct Aside {
    run: RunId,
    question: String,
    #[serde(default)]
    choices: Vec<plenum_protocol::Choice>,
}

/// Those of the question that a workflow's answer ended with.
pub fn choices_asked(answer: &plenum_protocol::Message) -> Vec<plenum_protocol::Choice> {
    let aside = answer.answer().and_then(|answer| serde_json::from_str::<Aside>(answer.session.as_ref()?).ok());
    aside.map(|aside| aside.choices).unwrap_or_default()
}

/// Stops the run when its answer ends, however it ends.
struct Leash(Handle, RunId);

impl Drop for Leash {
    fn drop(&mut self) {
        let run = self.1;
        self.0.post(move |core| {
            core.workflow_runs.callers.remove(&run);
            drop(running::stop(core, run));
        });
    }
}

async fn perform(delegate: Delegate, saved: SavedWorkflow, call: Call) -> Result<(), Problem> {
    let (handle, since) = (&delegate.handle, Timestamp::now());
    let (_listening, mut changes) = listen(handle);
    let aside = call.session.as_deref().and_then(|session| serde_json::from_str::<Aside>(session).ok());
    let (message, leash) = (call.turns.last().map(Turn::text).unwrap_or_default(), handle.clone());
    let beginning = handle.call(move |core| {
        let caller = call.context.clone();
        let (run, aside) = begin(core, saved, call, aside)?;
        core.workflow_runs.callers.insert(run.summary.run, caller);
        Ok((Leash(leash, run.summary.run), run, aside))
    });
    let (leash, WorkflowRun { workflow, mut view, .. }, mut aside) = beginning.await?;
    let (run, mut meter) = (leash.1, RunMeter::new(since, view.dollars));
    let mut misfit = None;
    loop {
        let plan = plan(&workflow, &view);
        if !plan.steps.is_empty() {
            delegate.tell(AgentEvent::Work(plan.into()));
        }
        delegate.tell(AgentEvent::Charged(meter.read(&view)));
        match view.state {
            RunState::Running | RunState::Paused => {}
            RunState::Waiting => {
                let (asked, reply) = (aside.take().map(|aside| aside.question), message.clone());
                let (refusal, open) = handle.call(move |core| reply_to(core, run, asked, reply)).await?;
                misfit = refusal.or(misfit);
                if let Some(question) = open {
                    let text = String::from_iter(misfit.map(|misfit| format!("{misfit}\n\n"))) + &in_words(&question);
                    let choices = if let Form::Choices(choices) = question.form { choices } else { Vec::new() };
                    let aside = Aside { run, question: question.text, choices };
                    delegate.tell(AgentEvent::Session(json!(aside).to_string()));
                    drop(leash);
                    delegate.tell(AgentEvent::NeedsInput(text));
                    return Ok(());
                }
            }
            RunState::Done => {
                delegate.tell(AgentEvent::Delta(Channel::Text, answer_text(view.output.as_deref())));
                return Ok(());
            }
            RunState::Failed | RunState::Stopped | RunState::Interrupted => {
                return Err(view.failure.as_ref().map_or(AgentProblem::StreamCut.into(), |at| at.problem.clone()));
            }
        }
        view = loop {
            match changes.next().await.ok_or(Problem::Ended)? {
                (changed, view) if changed == run => break view,
                _ => {}
            }
        };
    }
}

/// As a client, since the run may go on in another process.
pub fn listen(handle: &Handle) -> (LocalLink, UnboundedReceiver<(RunId, Arc<RunView>)>) {
    let (sender, changes) = mpsc::unbounded();
    let sink = Box::new(move |event| {
        if let Event::Workflow(WorkflowEvent::RunChanged { run, view }) = event {
            // Nobody listens once the answer has ended.
            sender.unbounded_send((run, view)).ok();
        }
    });
    (LocalLink::new(handle.clone(), Arc::default(), Role::System, sink), changes)
}

/// Takes up the run that was put aside, unless it has been through meanwhile, and else starts one.
fn begin(
    core: &mut Core,
    SavedWorkflow { summary, workflow, .. }: SavedWorkflow,
    call: Call,
    aside: Option<Aside>,
) -> Result<(WorkflowRun, Option<Aside>), Problem> {
    let is_aside = |aside: &Aside| core.store.workflow_run(aside.run).is_ok_and(|run| run.state == RunState::Stopped);
    if let Some(aside) = aside.filter(is_aside) {
        running::serve(core, WorkflowCommand::Resume { run: aside.run })?;
        return Ok((running::open(core, aside.run)?, Some(aside)));
    }
    let called = library::trusted_library(core, Some(summary.id), &workflow)?;
    let (input, origin) =
        (input_from(&workflow, &call.turns), Origin { workflow: Some(summary.id), ..Origin::default() });
    Ok((running::start_for(core, Setup::new(*workflow, called, input), origin, Some(call.context))?, None))
}

/// Gives `reply` to the question that was `asked`. Returns why it did not fit, and the question that holds the run up.
fn reply_to(
    core: &mut Core,
    run: RunId,
    asked: Option<String>,
    reply: String,
) -> Result<(Option<Problem>, Option<Inquiry>), Problem> {
    let stored = core.store.workflow_run(run)?;
    let mut open = core.store.inbox_items_in(stored.run.conversation)?;
    // A key may answer a workflow's questions, but approving is left to the owner.
    if core.workflow_runs.callers.get(&run).is_some_and(|caller| caller.via.is_some()) {
        open.retain(|item| !item.question.form.is_approval());
    }
    open.sort_by_key(|item| item.id);
    let Some(InboxItem { id, question, .. }) = open.iter().find(|item| Some(&item.question.text) == asked.as_ref())
    else {
        let first = open.into_iter().next().filter(|_| stored.state == RunState::Waiting);
        return Ok((None, first.map(|item| item.question)));
    };
    match question.form.check(reply.into()) {
        Ok(answer) => inbox::serve(core, InboxCommand::Answer { id: *id, answer }).map(|_| (None, None)),
        Err(misfit) => Ok((Some(misfit.into()), Some(question.clone()))),
    }
}

/// A message that is a JSON object of the workflow's inputs fills them. Any other goes to the input that needs it most.
fn input_from(workflow: &Workflow, turns: &[Turn]) -> Value {
    let Some((last, earlier)) = turns.split_last() else { return Value::Null };
    let (history, fields): (Vec<_>, Vec<_>) =
        plenum_workflow::input_fields(workflow).into_iter().partition(|field| field.name == HISTORY);
    let message = last.text();
    let is_input = |given: &Map<String, Value>| {
        !given.is_empty() && given.keys().all(|name| fields.iter().any(|field| field.name == *name))
    };
    let json = Some(&message).filter(|message| JsonCount::of(message.as_bytes()) <= MAX_REQUEST_VALUES);
    let mut input = json.and_then(|json| serde_json::from_str(json).ok()).filter(is_input).unwrap_or_else(|| {
        let needed = fields.iter().find(|field| field.required && field.default.is_none());
        let field = needed.or_else(|| fields.iter().find(|field| field.kind == FieldKind::Text)).or(fields.first());
        Map::from_iter([(field.map_or(TEXT, |field| &field.name).to_owned(), message.into())])
    });
    input.retain(|_, value| !value.is_null());
    if !history.is_empty() {
        let role = |turn: &Turn| if turn.speaker == Speaker::Person { "user" } else { "assistant" };
        let turns = earlier.iter().map(|turn| json!({"role": role(turn), "text": turn.text()}));
        input.insert(HISTORY.into(), turns.collect());
    }
    input.into()
}

/// With what it takes as an answer, in signs that need no language.
fn in_words(question: &Inquiry) -> String {
    let form = match &question.form {
        Form::Text => String::new(),
        Form::Choices(choices) => Vec::from_iter(choices.iter().map(|choice| choice.id.as_str())).join(" / "),
        Form::Fields(fields) => {
            let kind = |field: &plenum_protocol::Field| match field.kind {
                FieldKind::Choice => field.choices.join(" / "),
                kind => kind.to_string(),
            };
            Value::from_iter(fields.iter().map(|field| (field.name.clone(), kind(field)))).to_string()
        }
    };
    let parts = [&question.text, &question.detail, &form].into_iter().map(String::as_str);
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
}

pub fn answer_text(output: Option<&Value>) -> String {
    match output {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(value) => format!("{value:#}"),
    }
}

/// The nodes between start and end that have been reached, in the order that they began.
fn plan(workflow: &Workflow, view: &RunView) -> Work {
    let mut reached = Vec::from_iter(workflow.nodes.iter().filter_map(|node| Some((node, view.nodes.get(&node.id)?))));
    reached.retain(|(node, _)| !matches!(node.action, Action::Start(_) | Action::End(_)));
    reached.sort_by_key(|(_, report)| report.step);
    let steps = reached.into_iter().filter_map(|(node, report)| {
        let status = match report.state {
            NodeState::Skipped => return None,
            NodeState::Running => WorkStatus::Running,
            NodeState::Waiting | NodeState::Stopped => WorkStatus::Pending,
            NodeState::Done => WorkStatus::Done,
            NodeState::Failed => WorkStatus::Failed,
        };
        Some(PlanStep { text: if node.label.is_empty() { &node.id } else { &node.label }.clone(), status })
    });
    Work { id: "steps".into(), kind: WorkKind::Plan, steps: steps.collect(), ..Work::default() }
}
