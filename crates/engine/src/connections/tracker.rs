//! What this process knows of each connection beyond what is stored: its endpoint and its health.

use std::{collections::HashMap, env, sync::Arc, time::Instant};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use plenum_agents::Service;
use plenum_protocol::{Connection, ConnectionEvent, ConnectionId, Credentials, Health, KeySource, Problem, Secret};
use plenum_store::{SecretsPlace, StoredConnection, Vault};

use crate::{core::Core, models, network::blocking, saving};

/// A watched connection keeps sockets open, and a process may start with as few as 256 files.
const FILES_FOR_EACH: u64 = 4;
const SPARE_FILES: u64 = 200;

/// Columns that ask at once share one trip to the keyring.
pub type PendingService = Shared<BoxFuture<'static, Result<Service, Problem>>>;

#[derive(Default)]
pub struct Tracker {
    pub(super) all: HashMap<ConnectionId, Tracked>,
    pub is_watching: bool,
    /// For command-line agents that are given none.
    pub(super) fallback_folder: Option<String>,
    last_edition: u64,
    /// Each check under way holds a clone.
    pub(super) checks: Arc<()>,
}

/// Names a connection as it was, so that a result which arrives after an edit is not taken for the new one's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub(super) id: ConnectionId,
    edition: u64,
}

pub(super) struct Tracked {
    ticket: Ticket,
    /// All that decides where calls go and how.
    route: (Connection, Option<SecretsPlace>),
    endpoint: Option<PendingService>,
    pub health: Health,
    pub failures: u32,
    /// `None` while a check is under way, and for the built-in models, which need none.
    pub next_check: Option<Instant>,
}

impl Tracker {
    pub fn health(&self, id: ConnectionId) -> Health {
        self.all.get(&id).map(|tracked| tracked.health.clone()).unwrap_or_default()
    }

    pub(super) fn get(&mut self, ticket: Ticket) -> Option<&mut Tracked> {
        self.all.get_mut(&ticket.id).filter(|tracked| tracked.ticket == ticket)
    }
}

/// Starts afresh if the connection now leads elsewhere.
pub fn track(core: &mut Core, stored: &StoredConnection) -> Ticket {
    let id = stored.connection.id;
    let mut route = (
        Connection { name: String::new(), models: Vec::new(), profile: None, ..stored.connection.clone() },
        stored.secrets.clone(),
    );
    route.0.options.chat_overrides.clear();
    if let Some(tracked) = core.connections.all.get(&id).filter(|tracked| tracked.route == route) {
        return tracked.ticket;
    }
    plenum_platform::allow_open_files(FILES_FOR_EACH * core.connections.all.len() as u64 + SPARE_FILES);
    core.connections.last_edition += 1;
    let ticket = Ticket { id, edition: core.connections.last_edition };
    let (health, next_check) = match id {
        ConnectionId::LOCAL => (Health::Online { latency_ms: 0 }, None),
        _ => (Health::Unchecked, Some(Instant::now())),
    };
    let fresh = Tracked { ticket, route, endpoint: None, health: health.clone(), failures: 0, next_check };
    if core.connections.all.insert(id, fresh).map(|old| old.health).unwrap_or_default() != health {
        core.clients.emit(ConnectionEvent::Health { connection: id, health });
    }
    ticket
}

pub fn track_all(core: &mut Core) -> Result<Vec<Connection>, Problem> {
    let mut all = core.store.connections()?;
    all.extend(models::connection(core));
    let tickets: HashMap<_, _> = all.iter().map(|stored| (stored.connection.id, track(core, stored))).collect();
    core.connections.all.retain(|id, _| tickets.contains_key(id));
    Ok(all.into_iter().map(|stored| stored.connection).collect())
}

/// One for each connection, since it holds the cap on requests and the open sockets.
pub fn service(core: &mut Core, stored: &StoredConnection) -> PendingService {
    let ticket = track(core, stored);
    let known = core.connections.get(ticket).and_then(|tracked| tracked.endpoint.clone());
    // A failure is not kept: the keyring may have been unlocked since.
    if let Some(known) = known.filter(|known| !matches!(known.peek(), Some(Err(_)))) {
        return known;
    }
    let (handle, vault, stored) = (core.handle.clone(), core.vault.clone(), stored.clone());
    let remember = move |quirks| {
        handle.post(move |core| {
            if core.connections.get(ticket).is_some() {
                let remembered = core.store.set_quirks(ticket.id, &quirks);
                saving::report(core, remembered);
            }
        });
    };
    let fallback_folder = core.connections.fallback_folder.clone();
    let build = move || {
        let credentials = with_variable(saved_secrets(&vault, &stored)?, &stored.connection.key)?;
        Ok(match Service::new(&stored.connection, credentials)? {
            Service::Models(endpoint) => Service::Models(endpoint.with_quirks(stored.quirks, remember)),
            Service::Acp(program) => Service::Acp(program.or_in(fallback_folder)),
            agent => agent,
        })
    };
    let pending = blocking(build).boxed().shared();
    if let Some(tracked) = core.connections.get(ticket) {
        tracked.endpoint = Some(pending.clone());
    }
    pending
}

/// It may block on the keyring, which a connection without secrets never touches.
pub fn saved_secrets(vault: &Vault, stored: &StoredConnection) -> Result<Credentials, Problem> {
    let Some(place) = &stored.secrets else { return Ok(Credentials::default()) };
    vault.get(place)?.ok_or_else(|| Problem::SecretMissing { name: stored.connection.name.clone() })
}

/// Adds the key from the environment, if that is where it lives.
pub fn with_variable(credentials: Credentials, source: &KeySource) -> Result<Credentials, Problem> {
    let KeySource::Variable(variable) = source else { return Ok(credentials) };
    Ok(Credentials { key: Some(key_in(variable)?), ..credentials })
}

fn key_in(variable: &str) -> Result<Secret, Problem> {
    let value = env::var_os(variable).filter(|value| !value.is_empty());
    let value = value.ok_or_else(|| Problem::VariableNotSet { variable: variable.to_owned() })?;
    Ok(plenum_agents::clean_key(&value.to_string_lossy())?)
}
