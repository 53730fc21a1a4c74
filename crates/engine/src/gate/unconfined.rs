//! What could read the account's secrets once it runs: a program outside the sandbox, or a step that names a secret.
//!
//! A system key can feed, approve, chain and schedule whatever the engine runs, so who asked for it says little. While a
//! gateway listens, it therefore runs only if the owner has granted it to every system key.

use std::{
    fs::{File, TryLockError},
    net::SocketAddr,
};

use plenum_platform::files;
use plenum_protocol::{AgentName, Problem, RemoteProblem, Role, RunId};
use plenum_workflow::{Setup, cluster::Bounds};

use super::programs::is_potent;
use crate::{
    Engine,
    core::{Core, Handle},
};

const LOCK_FILE: &str = "gateway.lock";

/// Keys can reach the engine for as long as this is held.
pub struct Exposure(Handle, Option<SocketAddr>);

impl Engine {
    /// `address` is where it listens. A worker has none.
    pub fn expose(&self, address: Option<SocketAddr>) -> Exposure {
        self.handle.post(move |core| {
            let beacon = Beacon::new(core, address);
            core.exposures.push(beacon);
        });
        Exposure(self.handle.clone(), address)
    }
}

impl Drop for Exposure {
    fn drop(&mut self) {
        let address = self.1;
        self.0.post(move |core| drop(core.exposures.extract_if(.., |beacon| beacon.address == address).next()));
    }
}

/// Tells the data folder's other processes that a gateway listens.
pub struct Beacon {
    lock: Option<File>,
    pub address: Option<SocketAddr>,
}

impl Beacon {
    fn new(core: &Core, address: Option<SocketAddr>) -> Self {
        let opened = files::open_private(&core.store.folder().join(LOCK_FILE));
        let locked = opened.and_then(|file| file.lock_shared().map(|()| file));
        let lock =
            locked.inspect_err(|error| tracing::warn!(%error, "other processes cannot tell that it listens")).ok();
        Self { lock, address }
    }
}

/// A child that was forked meanwhile would keep the lock.
impl Drop for Beacon {
    fn drop(&mut self) {
        self.lock.iter().for_each(|file| drop(file.unlock()));
    }
}

/// A worker takes up what keys have queued or scheduled, and so does a studio beside a gateway.
fn is_exposed(core: &Core) -> bool {
    let is_held = |file: File| {
        matches!(
            file.try_lock().and_then(|()| file.unlock().map_err(TryLockError::Error)),
            Err(TryLockError::WouldBlock)
        )
    };
    !core.exposures.is_empty()
        || core.workflow_runs.joined.is_some()
        || core.workflow_runs.lending.is_worker
        || core.tasks.attends && File::open(core.store.folder().join(LOCK_FILE)).is_ok_and(is_held)
}

/// A program is not told which step it serves, so on a worker the keys of all steps in flight count.
fn bounded_keys(core: &Core) -> Result<Vec<(String, Vec<AgentName>)>, Problem> {
    let own = if is_exposed(core) { core.store.gateway_keys()? } else { Vec::new() };
    let own = own.into_iter().filter(|key| key.role == Role::System && !key.has_account);
    let lent = core.workflow_runs.lending.bounds().flat_map(|(_, bounds)| bounds.keys.clone());
    Ok(own.map(|key| (key.name, key.limits.grants)).chain(lent).collect())
}

/// `name` is what a grant calls it.
pub fn check(core: &Core, name: &str) -> Result<(), Problem> {
    match bounded_keys(core)?.into_iter().find(|(_, grants)| grants.iter().all(|granted| granted.as_str() != name)) {
        Some((key, _)) => Err(RemoteProblem::RemoteGuardsUngranted { name: name.into(), key }.into()),
        None => Ok(()),
    }
}

/// What a cluster's workers must hold a run to.
pub fn bounds(core: &Core, setup: impl FnOnce() -> Result<Setup, Problem>) -> Result<Bounds, Problem> {
    let keys = bounded_keys(core)?;
    let refusal = if keys.is_empty() { None } else { check_workflows(core, &setup()?).err() };
    Ok(Bounds { keys, refusal })
}

/// Each by its own name, since any workflow can call the owner's.
pub fn check_workflows(core: &Core, setup: &Setup) -> Result<(), Problem> {
    for workflow in setup.library.values().chain([&setup.workflow]) {
        if let Err(refusal) = check(core, &workflow.name)
            && is_potent(workflow)?
        {
            return Err(refusal);
        }
    }
    Ok(())
}

/// The run may have begun in another process, or before the key was made. A worker has its gateway's word.
pub fn check_run(core: &Core, run: RunId) -> Result<(), Problem> {
    let lending = &core.workflow_runs.lending;
    if lending.is_worker {
        let refusal = lending.bounds().find_map(|(lent, bounds)| bounds.refusal.clone().filter(|_| lent == run));
        refusal.map_or(Ok(()), Err)
    } else if is_exposed(core) {
        check_workflows(core, &core.store.workflow_setup(run)?)
    } else {
        Ok(())
    }
}
