//! Plenum's features behind Command and Event.
//!
//! - One thread owns the store and all state. It writes, then emits, so a reply and later events leave no gap.
//! - That thread never waits for the network or the keyring. Such work runs on a second one, started when first needed.
//! - Every request gets exactly one reply, even if the engine ends first.
//! - With nothing to do, both threads sleep.

mod activity;
mod artifacts;
mod assistants;
mod audit;
mod calls;
mod channels;
mod chat;
mod checks;
mod clients;
mod compare;
mod connections;
mod consulting;
mod conversations;
mod core;
mod councils;
mod decide;
mod desktop;
mod evaluation;
mod files;
mod gate;
mod hercules;
mod history;
pub mod hosted;
mod inbox;
mod keys;
mod leaderboard;
mod log;
mod mcp;
mod memory;
mod mesh;
mod models;
mod namespace;
mod network;
mod peers;
mod pools;
mod prices;
mod runs;
mod saving;
mod scan;
mod settings;
mod skills;
mod specialists;
mod tasks;
mod tool_settings;
mod trackers;
mod undo;
mod workflows;

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicUsize},
    thread::{self, JoinHandle},
};

use parking_lot::Mutex;
pub use plenum_agents::via::VIA_HEADER;
use plenum_protocol::{EventSink, Link, Problem, Role};
pub use plenum_store::examine as examine_store;
use plenum_workflow::cluster::{Cluster, Host};

pub use crate::calls::{AnswerStream, Ask, Calls, Offered};
use crate::core::{Handle, Job};
pub use crate::desktop::gateways::GatewayKeys;
pub use crate::gate::unconfined::Exposure;
pub use crate::{decide::begin as begin_verdict, runs::quote_file};

#[derive(Clone, Debug)]
pub struct Config {
    /// The data folder. `None` is `PLENUM_HOME`, or else the system's usual place.
    pub home: Option<PathBuf>,
    /// Without the keyring, secrets go to an owner-only file in the data folder.
    pub use_keyring: bool,
    /// The user's home, whose `.agents` and `.claude` hold skills.
    pub user_folder: Option<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Self { home: None, use_keyring: true, user_folder: std::env::home_dir() }
    }
}

impl Config {
    fn folder(&self) -> Result<PathBuf, Problem> {
        let homeless = || Problem::FolderUnusable { path: "~".into(), detail: "this user has no home folder".into() };
        self.home.clone().or_else(plenum_platform::data_folder).ok_or_else(homeless)
    }
}

pub struct Engine {
    handle: Handle,
    open_requests: Arc<AtomicUsize>,
    calls: std::sync::OnceLock<Calls>,
    thread: Mutex<Option<JoinHandle<Result<(), Problem>>>>,
}

impl Engine {
    /// Returns at once. If the store cannot be opened, every request is answered with the reason.
    pub fn start(config: Config) -> Self {
        let (handle, jobs) = Handle::new();
        let own_handle = handle.clone();
        let thread = thread::spawn(move || core::serve(config, own_handle, jobs));
        Self { handle, open_requests: Arc::default(), calls: Default::default(), thread: Mutex::new(Some(thread)) }
    }

    /// The client gets events until its link is dropped.
    pub fn connect(&self, role: Role, sink: EventSink) -> Box<dyn Link> {
        Box::new(clients::LocalLink::new(self.handle.clone(), self.open_requests.clone(), role, sink))
    }

    pub fn gateway_keys(&self) -> GatewayKeys {
        GatewayKeys(self.handle.clone())
    }

    /// From here on its workflows run on `cluster`. Returns the name that the cluster knows its data folder by.
    pub fn join(&self, cluster: Arc<dyn Cluster>) -> impl Future<Output = Result<String, Problem>> + use<> {
        let handle = self.handle.clone();
        async move { handle.call(|core| workflows::running::submitted::join(core, cluster)).await }
    }

    /// The way for a cluster to have steps performed and runs recorded.
    pub fn host(&self) -> Arc<dyn Host> {
        Arc::new(self.handle.clone())
    }

    /// The way to ask agents on behalf of a gateway's keys.
    pub fn calls(&self) -> &Calls {
        self.calls.get_or_init(|| Calls::new(self.handle.clone()))
    }

    /// Serves what was sent so far, stops this process's runs and keeps what they produced.
    /// An error means that something could not be saved.
    pub fn shut_down(&self) -> Result<(), Problem> {
        let Some(thread) = self.thread.lock().take() else { return Ok(()) };
        self.handle.send(Job::ShutDown);
        thread.join().unwrap_or(Err(Problem::Ended))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // Clients have been sent `NotSaved`, and a caller who wants the result asks for it.
        self.shut_down().ok();
    }
}
