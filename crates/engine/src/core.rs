//! The store thread: its state, its queue and its timers.

use std::{
    collections::BTreeMap,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use futures::{FutureExt, channel::oneshot, future::BoxFuture};
use plenum_protocol::{Command, HistoryCommand::Restore, Problem, Reply, Role};
use plenum_store::{Store, Vault};

use crate::{
    Config, activity, chat,
    clients::{Clients, Replier},
    compare, connections, conversations, evaluation, files, history, models,
    network::Network,
    peers, runs, saving, scan, settings,
};

/// What the features share, and each one's own state. Their logic is in their modules.
pub struct Core {
    pub store: Store,
    pub vault: Vault,
    pub clients: Clients,
    pub handle: Handle,
    pub network: Network,
    pub timers: Timers,
    /// One for each gateway that listens for this engine.
    pub exposures: Vec<crate::gate::unconfined::Beacon>,
    pub connections: connections::Tracker,
    pub peers: peers::Peers,
    pub pools: crate::pools::State,
    pub runs: runs::LiveRuns,
    pub saving: saving::Saving,
    pub scan: scan::Scanning,
    pub models: models::State,
    pub history: history::State,
    pub files: files::State,
    pub activity: activity::State,
    pub calls: crate::calls::State,
    pub channels: crate::channels::State,
    pub evaluations: evaluation::State,
    pub hercules: crate::hercules::State,
    pub mcp: crate::mcp::State,
    pub mesh: crate::mesh::State,
    pub memory: crate::memory::State,
    pub inbox: crate::inbox::State,
    pub assistants: crate::assistants::State,
    pub skills: crate::skills::State,
    pub tasks: crate::tasks::State,
    pub previews: crate::tasks::Previews,
    pub consultations: crate::consulting::State,
    pub trackers: crate::trackers::status::State,
    pub triggers: crate::workflows::triggers::State,
    pub workflow_runs: crate::workflows::running::State,
}

type Work = Box<dyn FnOnce(&mut Core) + Send>;

#[allow(clippy::large_enum_variant, reason = "a job is moved once, and the queue is short")]
pub enum Job {
    Request { role: Role, command: Command, replier: Replier },
    Work(Work),
    ShutDown,
}

/// The way to the store thread. Its queue is bounded by the limits on open requests and running answers.
#[derive(Clone)]
pub struct Handle(Sender<Job>);

impl Handle {
    pub fn new() -> (Self, Receiver<Job>) {
        let (sender, receiver) = mpsc::channel();
        (Self(sender), receiver)
    }

    /// Once the engine has ended the job is dropped, which tells whoever waits for it.
    pub fn send(&self, job: Job) {
        self.0.send(job).ok();
    }

    pub fn post(&self, work: impl FnOnce(&mut Core) + Send + 'static) {
        self.send(Job::Work(Box::new(work)));
    }

    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Core) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let (sender, receiver) = oneshot::channel();
        // The caller may have been stopped meanwhile.
        self.post(move |core| drop(sender.send(work(core))));
        receiver.await.unwrap_or(Err(Problem::Ended))
    }
}

/// What a feature makes of a command.
pub enum Response {
    Now(Box<Reply>),
    /// It finishes on the network thread.
    Later(BoxFuture<'static, Result<Reply, Problem>>),
}

pub fn now(value: impl Into<Reply>) -> Result<Response, Problem> {
    Ok(Response::Now(Box::new(value.into())))
}

pub fn later<T: Into<Reply>>(
    work: impl Future<Output = Result<T, Problem>> + Send + 'static,
) -> Result<Response, Problem> {
    Ok(Response::Later(work.map(|result| result.map(Into::into)).boxed()))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timer {
    Publish,
    RetrySaving,
    Tasks,
    ListenToPeers,
    CheckHealth,
    AnnounceConnections,
    Models,
    History,
    Files,
    Activity,
    Calls,
    Evaluation,
    Memory,
    Mesh,
    WorkflowRuns,
}

#[derive(Default)]
pub struct Timers(BTreeMap<Timer, Instant>);

impl Timers {
    /// A timer that is already set for sooner stays so.
    pub fn set(&mut self, timer: Timer, delay: Duration) {
        let due = Instant::now() + delay;
        self.0.entry(timer).and_modify(|set| *set = due.min(*set)).or_insert(due);
    }

    fn take_due(&mut self) -> Vec<Timer> {
        let now = Instant::now();
        self.0.extract_if(.., |_, due| *due <= now).map(|(timer, _)| timer).collect()
    }

    fn until_next(&self) -> Duration {
        self.0.values().min().map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()))
    }
}

/// The body of the store thread. It returns whether everything was saved.
pub fn serve(config: Config, handle: Handle, jobs: Receiver<Job>) -> Result<(), Problem> {
    let Some(mut core) = Core::open_or_restore(&config, &handle, &jobs) else { return Ok(()) };
    loop {
        match jobs.recv_timeout(core.timers.until_next()) {
            Ok(Job::Request { role, command, replier }) => core.serve_request(role, command, replier),
            Ok(Job::Work(work)) => work(&mut core),
            Err(RecvTimeoutError::Timeout) => {}
            Ok(Job::ShutDown) | Err(RecvTimeoutError::Disconnected) => break,
        }
        for timer in core.timers.take_due() {
            match timer {
                Timer::Publish => runs::publish(&mut core),
                Timer::Tasks => crate::tasks::look_around(&mut core),
                Timer::RetrySaving => saving::retry(&mut core),
                Timer::ListenToPeers => peers::listen(&mut core),
                Timer::Activity => activity::tick(&mut core),
                Timer::Calls => crate::calls::tick(&mut core),
                Timer::Evaluation => evaluation::advance(&mut core),
                Timer::Mesh => crate::mesh::tick(&mut core),
                Timer::Memory => crate::memory::tick(&mut core),
                Timer::WorkflowRuns => crate::workflows::running::tick(&mut core),
                Timer::Files => files::tick(&mut core),
                Timer::History => history::tick(&mut core),
                Timer::Models => models::tick(&mut core),
                Timer::AnnounceConnections => connections::announce_offers(&mut core),
                Timer::CheckHealth => connections::check_those_due(&mut core),
            }
        }
    }
    let left = crate::workflows::running::end(&mut core);
    crate::inbox::leave(&mut core, None);
    runs::stop_all(&mut core);
    crate::trackers::status::end(&mut core);
    crate::hercules::end(&mut core);
    crate::calls::end(&mut core);
    history::end(&mut core);
    let saved = core.store.save().and(left);
    plenum_agents::a2a::wait_for_cancellations();
    saved
}

impl Core {
    /// While the store cannot be opened, every request but one to restore it is answered with the reason.
    fn open_or_restore(config: &Config, handle: &Handle, jobs: &Receiver<Job>) -> Option<Self> {
        let problem = match Self::open(config, handle.clone()) {
            Ok(core) => return Some(core),
            Err(problem) => problem,
        };
        // Clients that come and go meanwhile.
        let mut put_off = Vec::new();
        for job in jobs {
            match job {
                Job::Request { role: Role::System, command: Command::History(Restore { path }), replier } => {
                    let kept_at = config.folder().and_then(|folder| history::restore_unopened(&folder, &path));
                    match kept_at.and_then(|kept_at| Ok((Self::open(config, handle.clone())?, kept_at))) {
                        Ok((mut core, kept_at)) => {
                            put_off.into_iter().for_each(|work: Work| work(&mut core));
                            core.respond(history::restored(&core, kept_at).and_then(later), replier);
                            return Some(core);
                        }
                        Err(refusal) => replier.reply(Err(refusal)),
                    }
                }
                Job::Request { replier, .. } => replier.reply(Err(problem.clone())),
                Job::Work(work) => put_off.push(work),
                Job::ShutDown => break,
            }
        }
        None
    }

    fn open(config: &Config, handle: Handle) -> Result<Self, Problem> {
        let store = Store::open(&config.folder()?)?;
        let mut core = Self {
            vault: store.vault(config.use_keyring),
            store,
            handle,
            clients: Default::default(),
            network: Default::default(),
            timers: Default::default(),
            connections: Default::default(),
            peers: Default::default(),
            pools: Default::default(),
            runs: Default::default(),
            saving: Default::default(),
            scan: Default::default(),
            models: Default::default(),
            history: Default::default(),
            files: Default::default(),
            activity: Default::default(),
            calls: Default::default(),
            channels: Default::default(),
            evaluations: Default::default(),
            hercules: Default::default(),
            mcp: Default::default(),
            mesh: Default::default(),
            memory: Default::default(),
            inbox: Default::default(),
            exposures: Vec::new(),
            assistants: Default::default(),
            skills: crate::skills::State::new(config.user_folder.clone()),
            tasks: Default::default(),
            previews: Default::default(),
            consultations: Default::default(),
            trackers: Default::default(),
            triggers: Default::default(),
            workflow_runs: Default::default(),
        };
        peers::start(&mut core);
        history::start(&mut core);
        files::sweep_soon(&mut core);
        Ok(core)
    }

    pub fn serve_request(&mut self, role: Role, command: Command, replier: Replier) {
        let response = match command {
            command if role < command.required_role() => Err(Problem::NotAllowed),
            Command::Scan(command) => scan::serve(self, command),
            Command::Connection(command) => connections::serve(self, command),
            Command::Conversation(command) => conversations::serve(self, command),
            Command::Compare(command) => compare::serve(self, command),
            Command::Decide(command) => crate::decide::serve(self, command),
            Command::Run(command) => runs::serve(self, command),
            Command::Activity(command) => activity::serve(self, command),
            Command::Evaluation(command) => evaluation::serve(self, command),
            Command::Audit(command) => crate::audit::serve(self, command),
            Command::Calls(command) => crate::calls::serve(self, command),
            Command::Undo(command) => crate::undo::serve(self, command),
            Command::Chat(command) => chat::serve(self, command),
            Command::File(command) => files::serve(self, command),
            Command::History(command) => history::serve(self, command),
            Command::Leaderboard(command) => crate::leaderboard::serve(self, command),
            Command::Mcp(command) => crate::mcp::serve(self, command),
            Command::Mesh(command) => crate::mesh::serve(self, command),
            Command::Memory(command) => crate::memory::serve(self, command),
            Command::Artifact(command) => crate::artifacts::serve(self, command),
            Command::Inbox(command) => crate::inbox::serve(self, command),
            Command::Hercules(command) => crate::hercules::serve(self, command),
            Command::Workflow(command) => crate::workflows::serve(self, command),
            Command::Assistant(command) => crate::assistants::serve(self, command),
            Command::Skill(command) => crate::skills::serve(self, command),
            Command::Task(command) => crate::tasks::serve(self, command),
            Command::Change(command) => crate::tasks::changes::serve(self, command),
            Command::Model(command) => models::serve(self, command),
            Command::Tracker(command) => crate::trackers::serve(self, command),
            Command::Specialist(command) => crate::specialists::serve(self, command),
            Command::Key(command) => crate::keys::serve(self, command),
            Command::Channel(command) => crate::channels::serve(self, command),
            Command::Desktop(command) => crate::desktop::serve(self, command),
            Command::Settings(command) => settings::serve(self, command),
        };
        self.respond(response, replier);
    }

    fn respond(&mut self, response: Result<Response, Problem>, replier: Replier) {
        match response {
            Err(problem) => replier.reply(Err(problem)),
            Ok(Response::Now(reply)) => replier.reply(Ok(*reply)),
            Ok(Response::Later(work)) => {
                let handle = self.handle.clone();
                // The reply joins the queue behind the events that the work caused.
                self.network.spawn(work.map(move |result| handle.post(|_| replier.reply(result))));
            }
        }
    }
}
