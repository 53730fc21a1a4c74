//! Steps that reach outside, each a task on the network thread that ends by telling its run.

use std::{collections::BTreeSet, panic::AssertUnwindSafe, path::PathBuf};

use futures::{
    FutureExt,
    future::{self, AbortHandle},
};
use plenum_agents::{hercules::Hercules, web_request};
use plenum_protocol::{AgentName, CallContext, Inquiry, MessageId, Problem};
use plenum_workflow::{AskedBack, Event, HttpTask, MAX_VALUE_BYTES, Order, Secrets, Task};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::{
    agents,
    bill::{Bill, Spender},
    command,
};
use crate::{
    activity,
    core::{Core, Handle},
    hercules, inbox, saving,
    tasks::Sitting,
    workflows::secrets,
};

/// Commands and requests of all runs together, which keeps within the system's limit on open files.
static TURNS: Semaphore = Semaphore::const_new(64);

/// A shorter secret turns up by chance in the results of steps that never saw it.
const DISTINCT_SECRET_BYTES: usize = 8;

pub struct Underway {
    /// Tells its requests for permission from those of other steps.
    pub call: MessageId,
    bill: Bill,
    abort: AbortHandle,
}

impl Underway {
    /// Returns what it had used by then, if anything.
    pub fn cancel(self, core: &mut Core) -> Option<f64> {
        // First, so that it does not take the end of its comparison for a result.
        self.abort.abort();
        self.bill.settle(core).filter(|dollars| *dollars > 0.0)
    }
}

impl Drop for Underway {
    fn drop(&mut self) {
        self.abort.abort();
    }
}

/// What a task knows of its run, and what it has used.
pub struct Job {
    pub handle: Handle,
    pub context: CallContext,
    pub bill: Bill,
    pub asked_back: Option<AskedBack>,
    folder: PathBuf,
    secrets: Secrets,
}

impl Job {
    async fn load_secrets(&mut self, names: BTreeSet<String>) -> Result<(), Problem> {
        let Secrets(loaded) = self.handle.call(move |core| secrets::load(core, names)).await?.await?;
        self.secrets.0.extend(loaded);
        Ok(())
    }

    async fn perform(&mut self, order: Order) -> Result<Value, Problem> {
        for name in &order.other_secrets {
            // One that cannot be read fails only the steps that name it.
            self.load_secrets([name.clone()].into()).await.ok();
        }
        self.secrets.0.retain(|_, secret| secret.expose().len() >= DISTINCT_SECRET_BYTES);
        if !order.secrets.is_empty() {
            self.load_secrets(order.secrets.iter().cloned().collect()).await?;
        }
        let (names_secrets, task) = (!order.secrets.is_empty(), order.into_task(&self.secrets)?);
        if names_secrets || matches!(task, Task::Command(_)) {
            let run = self.context.run;
            self.handle.call(move |core| crate::gate::unconfined::check_run(core, run)).await?;
        }
        match task {
            Task::Agent { agent, prompt, settings, session, grant } => {
                let _held_while_asking = self.grant(grant.map(|given| *given)).await;
                agents::ask(self, agent, prompt, settings, session).await
            }
            Task::Compare { agents, prompt, method } => agents::compare(self, agents, prompt, method).await,
            Task::Intent { agent, intent, payload } => self.hercules(agent).await?.send_intent(&intent, &payload).await,
            Task::AwaitRecord { agent, record } => self.hercules(agent).await?.await_record(&record).await,
            Task::Http(HttpTask { method, url, headers, body }) => {
                let _turn = TURNS.acquire().await;
                Ok(json!(web_request(&method, &url, headers, body, MAX_VALUE_BYTES as u64 >> 20).await?))
            }
            Task::Command(task) => {
                let _turn = TURNS.acquire().await;
                let key_variables = self.handle.call(|core| crate::connections::key_variables(core)).await?;
                command::run(task, &self.folder, &key_variables).await
            }
            Task::Step(step) if step.stage == plenum_protocol::workflow::Stage::Watch => {
                Box::pin(crate::specialists::watch::run(&self.handle, step.prompt)).await
            }
            Task::Step(step) => {
                let given = step.answered.clone().filter(|given| given.0.is_permission);
                let _held_while_asking = self.grant(given.map(|given| (given.0.question, given.1))).await;
                let mut sitting = Sitting::open(self.handle.clone(), self.context.clone(), step).await?;
                self.bill.open(Spender::Calls(sitting.delegate.clone()));
                // Every step's future would otherwise be as large as this one.
                let result = Box::pin(sitting.perform()).await;
                self.asked_back = sitting.asked_back.take();
                result
            }
            Task::Send { channel, chat, text } => {
                let prepare = move |core: &mut Core| crate::channels::send(core, &channel, chat.as_deref(), text);
                Box::pin(self.handle.call(prepare).await?).await.map(|()| Value::Null)
            }
            Task::Ask(_) => Err(Problem::bad_request("a question goes to the inbox")),
        }
    }

    /// Answers in advance a request for permission that the step is about to repeat.
    async fn grant(&self, given: Option<(Inquiry, Value)>) -> Option<impl Send + use<>> {
        let (call, given) = self.context.answer.zip(given)?;
        self.handle.call(move |core| Ok(inbox::grant(core, call, given))).await.ok()
    }

    async fn hercules(&self, agent: AgentName) -> Result<Hercules, Problem> {
        let find = move |core: &mut Core| {
            let stored = core.store.connection_named(agent.connection())?;
            Ok(hercules::client(core, &stored))
        };
        self.handle.call(find).await?.await
    }
}

/// `tell` gets the step's end, unless it is cancelled first.
pub fn launch(
    core: &mut Core,
    order: Order,
    mut context: CallContext,
    call: MessageId,
    folder: PathBuf,
    tell: impl FnOnce(&mut Core, Event) + Send + 'static,
) -> Underway {
    context.answer = Some(call);
    let (handle, bill, step) = (core.handle.clone(), Bill::default(), order.step);
    let mut job = Job { handle, context, bill: bill.clone(), asked_back: None, folder, secrets: Secrets::default() };
    let (work, abort) = future::abortable(async move {
        // Even a task that panics ends its step.
        let result = AssertUnwindSafe(job.perform(order)).catch_unwind().await;
        let is_done = result.as_ref().is_ok_and(Result::is_ok);
        let mut event = match job.asked_back.take() {
            Some(asked) => Event::AskedBack { step, asked: Box::new(asked), dollars: None },
            None => Event::finished(step, result.unwrap_or(Err(Problem::Ended)), None, &job.secrets),
        };
        let bill = job.bill.clone();
        job.handle.post(move |core| {
            let spent = bill.settle(core);
            if let Event::Finished { dollars, .. } | Event::AskedBack { dollars, .. } = &mut event {
                *dollars = spent;
            }
            if spent > Some(0.0) {
                let announced = activity::announce(core);
                saving::report(core, announced);
            }
            tell(core, event);
            crate::assistants::settle(core, call, is_done);
        });
    });
    core.network.spawn(work.map(drop));
    Underway { call, bill, abort }
}
