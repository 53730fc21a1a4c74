//! Connections: the commands, and finding the model behind a name.

mod draft;
mod health;
mod tracker;

use std::mem::discriminant;

use futures::future::OptionFuture;
use plenum_protocol::{AgentName, AgentProblem, ConnectionCommand, ConnectionEvent, KeySource, Kind, LOCAL, Problem};
use plenum_store::{SecretsPlace, Section, StoredConnection};

use crate::{
    core::{Core, Handle, Response, later, now},
    models,
    network::blocking,
};
pub use draft::variable_name;
pub use health::{announce_offers, check, check_those_due, hasten, is_about_the_connection, learn_from};
pub use tracker::{Ticket, Tracker, service, track, track_all, with_variable};

pub fn serve(core: &mut Core, command: ConnectionCommand) -> Result<Response, Problem> {
    let handle = core.handle.clone();
    match command {
        ConnectionCommand::List => {
            let all = tracker::track_all(core)?;
            now(Vec::from_iter(all.into_iter().map(|connection| {
                let health = core.connections.health(connection.id);
                (connection, health)
            })))
        }
        ConnectionCommand::Watch => {
            core.connections.is_watching = true;
            tracker::track_all(core)?;
            check_those_due(core);
            now(crate::hercules::follow(core)?)
        }
        ConnectionCommand::Check { name } if name == LOCAL => {
            now(models::connection(core).ok_or(Problem::NoSuchConnection { name })?.connection)
        }
        ConnectionCommand::Check { name } => {
            let stored = core.store.connection_named(&name)?;
            crate::hercules::wake(core, stored.connection.id);
            later(health::check(core, &stored))
        }
        ConnectionCommand::Card { name } => {
            let stored = core.store.connection_named(&name)?;
            let service = tracker::service(core, &stored);
            later(async move {
                let plenum_agents::Service::A2a(agent) = service.await? else {
                    return Err(Problem::Agent(plenum_protocol::A2aProblem::NotA2a { name }.into()));
                };
                Ok(agent.card().await?)
            })
        }
        ConnectionCommand::Test(draft) => later(draft::Edit::new(core, *draft)?.test()),
        ConnectionCommand::Save(draft) => {
            let edit = draft::Edit::new(core, *draft)?;
            edit.check_name(core)?;
            later(edit.save(handle))
        }
        ConnectionCommand::WorkIn { folder } => {
            core.connections.fallback_folder = Some(folder);
            now(())
        }
        ConnectionCommand::Remove { name } if name == LOCAL => Err(Problem::BuiltInConnection),
        ConnectionCommand::Remove { name } => {
            let stored = core.store.connection_named(&name)?;
            core.store.remove_connection(stored.connection.id)?;
            crate::keys::announce(core)?;
            announce(core)?;
            // Advice to try again would be wrong, since the connection is gone.
            let left_behind = |problem| match problem {
                Problem::KeyringUnavailable { detail } => Problem::SecretLeftBehind { detail },
                other => Problem::SecretLeftBehind { detail: other.to_string() },
            };
            later(async move {
                let own = OptionFuture::from(stored.secrets.map(|place| delete_secrets(&handle, place))).await;
                let system_key = crate::hercules::forget_system_key(handle, stored.connection.id).await;
                own.transpose().and(system_key).map_err(left_behind)
            })
        }
    }
}

pub fn announce(core: &mut Core) -> Result<(), Problem> {
    crate::calls::forget_agents(core);
    let all = tracker::track_all(core)?;
    core.clients.emit(ConnectionEvent::Listed(all));
    crate::mesh::outdate(core);
    check_those_due(core);
    crate::hercules::follow(core)
}

/// Deletes secrets that were just discarded. If that fails they stay listed, and go with the next in the same place.
pub async fn delete_secrets(handle: &Handle, discarded: SecretsPlace) -> Result<(), Problem> {
    let listed = |core: &mut Core| Ok((core.vault.clone(), core.store.values(Section::DiscardedSecrets)?));
    let (vault, places): (_, Vec<SecretsPlace>) = handle.call(listed).await?;
    for place in places.into_iter().filter(|place| discriminant(place) == discriminant(&discarded)) {
        let vault = vault.clone();
        let place = blocking(move || vault.delete(&place).map(|()| place)).await?;
        handle.call(move |core| core.store.set(Section::DiscardedSecrets, place.entry(), None::<&()>)).await?;
    }
    Ok(())
}

/// Keeps command-line agents in the folder that they start in, whichever process asks them next.
pub fn pin_folders(core: &Core, columns: &mut [plenum_protocol::Column]) {
    for column in columns.iter_mut().filter(|column| column.settings.folder.is_none()) {
        if let Ok((StoredConnection { connection, .. }, _)) = find_model(core, &column.agent)
            && connection.kind == Kind::Acp
            && connection.options.folder.is_none()
        {
            column.settings.folder.clone_from(&core.connections.fallback_folder);
        }
    }
}

/// Those that hold a connection's, a tracker's or a gateway's key.
pub fn key_variables(core: &Core) -> Result<Vec<String>, Problem> {
    let variable = |key| if let KeySource::Variable(name) = key { Some(name) } else { None };
    let of_connections = core.store.connections()?.into_iter().map(|stored| stored.connection.key);
    let named = of_connections.chain(crate::trackers::key_sources(core)?).filter_map(variable);
    Ok(named.chain(["PLENUM_KEY".to_owned()]).collect())
}

/// The same if `kind` starts a program, which would inherit them.
pub fn key_variables_for(core: &Core, kind: Option<Kind>) -> Result<Vec<String>, Problem> {
    if kind == Some(Kind::Acp) { key_variables(core) } else { Ok(Vec::new()) }
}

/// A name without a model stands for its connection's only chat model.
pub fn find_model(core: &Core, agent: &AgentName) -> Result<(StoredConnection, String), Problem> {
    if agent.connection() == LOCAL {
        return models::find(core, agent);
    }
    let stored = core.store.connection_named(agent.connection())?;
    let connection = &stored.connection;
    if connection.kind.is_agent() {
        return match agent.model() {
            None => Ok((stored, String::new())),
            Some(_) => Err(AgentProblem::AgentHasNoModels { name: stored.connection.name }.into()),
        };
    }
    let offered: Vec<_> = connection.models.iter().filter(|model| connection.offers_for_chat(model)).collect();
    let model = match (agent.model(), offered.as_slice()) {
        (Some(named), _) => named.to_owned(),
        (None, [only]) => only.name.clone(),
        (None, _) => return Err(Problem::ModelNeeded { name: connection.name.clone(), count: offered.len() }),
    };
    Ok((stored, model))
}
