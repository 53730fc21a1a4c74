//! Skills: the library, drafts, installing, testing and pushing.
//!
//! Folders are read and written off the store thread. Whatever goes to an agent comes from [`open_for_agents`].

mod agents;
mod assist;
mod drafts;
mod editing;
mod git;
mod install;
mod library;
mod offer;
mod renames;
mod shelves;
mod sources;
mod watching;
mod writing;

use std::{path::PathBuf, sync::Arc};

use plenum_protocol::{Problem, SkillCommand};

use crate::{
    core::{Core, Response, later, now},
    network::blocking,
};
pub use agents::{forget_removed, hear_again};
pub use assist::{check_trust, good_answer};
pub use drafts::announce;
pub use editing::{open, open_for_agents, read, replace_draft};
pub use library::trust_project;
pub use offer::Offer;
pub use shelves::Shelves;
pub use writing::{create, recover};

pub struct State {
    /// Where the user's `.agents` and `.claude` are.
    user_folder: Option<PathBuf>,
    /// Folders are written one at a time, in the order asked.
    writing: Arc<tokio::sync::Mutex<()>>,
    watching: Arc<watching::Watching>,
    last_fetched: Option<Arc<git::Repository>>,
    agents: agents::State,
    authors: assist::Authors,
    opened: drafts::Opened,
}

impl State {
    pub fn new(user_folder: Option<PathBuf>) -> Self {
        Self {
            user_folder,
            writing: Arc::default(),
            watching: Arc::default(),
            last_fetched: None,
            agents: Default::default(),
            authors: Default::default(),
            opened: Default::default(),
        }
    }
}

pub fn serve(core: &mut Core, command: SkillCommand) -> Result<Response, Problem> {
    use SkillCommand::*;
    let handle = core.handle.clone();
    match command {
        List { ask_agents } => later(library::list(handle, ask_agents)),
        OpenProject { path } => later(library::open_project(handle, path)),
        TrustProject { path, is_trusted } => later(library::trust_project(handle, path, is_trusted)),
        CloseProject { path } => later(library::close_project(handle, path)),
        Inspect { path } => later(blocking(move || sources::inspect(&path))),
        Delete { key } => later(writing::remove(handle, key)),
        Save { key, skill, base } => later(writing::save(core, key, skill, base)?),
        Pack { skill, output } => later(blocking(move || writing::pack(&skill, output.as_ref()))),
        Open { key } => later(editing::open_to_edit(handle, key)),
        Read { key, revision } => later(async move { read(&handle, key, revision).await }),
        Create { shelf, skill } => later(async move { create(&handle, shelf, skill).await }),
        KeepDraft { key, skill, base } => now(editing::keep_draft(core, key, skill, base)?),
        DiscardDraft { key } => now(editing::set_draft(core, key, None)?),
        Versions { key } => later(editing::versions(handle, key)),
        Restore { key, revision } => later(editing::restore(handle, key, revision)),
        Assist(command) => assist::serve(core, command),
        Agent(command) => agents::serve(core, command),
        Install(command) => install::serve(core, command),
    }
}
