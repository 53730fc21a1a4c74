//! What each agent last said of its skills, so that listing the library waits for none.

use std::collections::{HashMap, HashSet};

use futures::{StreamExt, stream};
use plenum_agents::hercules::HeldSkill;
use plenum_protocol::{
    AgentProblem, ConnectionId, Kind, Problem, SkillEvent, SkillKey, SkillPush, SkillShelf, SkillSummary,
};
use tokio::time::timeout;

use super::{ASKING_LIMIT, Agent};
use crate::core::{Core, Handle};

const AGENTS_AT_ONCE: usize = 64;

#[derive(Default)]
pub struct State {
    agents: HashMap<ConnectionId, Heard>,
    /// Until the library is first listed, no agent is asked unbidden.
    is_followed: bool,
}

#[derive(Default)]
struct Heard {
    /// They stay while the agent is away.
    skills: Vec<SkillSummary>,
    failure: Option<Problem>,
    /// Questions are numbered, so that a slow answer cannot replace a later one.
    asked: u64,
    answered: u64,
}

type Listing = (Vec<SkillSummary>, Vec<(SkillShelf, Problem)>);

/// The agents' skills and failures: as last heard, unless `asks`. A skill with a draft is there even if it was not heard of.
pub async fn list(handle: &Handle, asks: bool) -> Result<Listing, Problem> {
    let begin = move |core: &mut Core| {
        let all = core.store.connections()?.into_iter().map(|stored| stored.connection);
        let agents = Vec::from_iter(all.filter(|one| one.kind == Kind::Hercules).map(|one| one.id));
        if core.connections.is_watching && !std::mem::replace(&mut core.skills.agents.is_followed, true) && !asks {
            agents.iter().for_each(|agent| hear_again(core, *agent));
        }
        Ok(agents)
    };
    let agents = handle.call(begin).await?;
    if asks {
        let questions = Vec::from_iter(agents.iter().map(|agent| ask(Agent::of(handle, *agent))));
        stream::iter(questions).buffer_unordered(AGENTS_AT_ONCE).count().await;
    }
    let gather = move |core: &mut Core| {
        let mut listing = Listing::default();
        for (agent, heard) in agents.iter().filter_map(|agent| core.skills.agents.agents.get_key_value(agent)) {
            listing.0.extend_from_slice(&heard.skills);
            listing.1.extend(heard.failure.clone().map(|problem| (SkillShelf::Agent(*agent), problem)));
        }
        for key in core.store.skills_with_drafts()? {
            if let SkillKey::Agent { connection, id } = &key
                && agents.contains(connection)
                && listing.0.iter().all(|skill| skill.key != key)
                && let Some(draft) = core.store.skill_draft(&key)?
            {
                let mut fields = plenum_skills::Document::read(draft.skill.main()).fields;
                let name = fields.metadata.remove(plenum_skills::TITLE).unwrap_or(fields.name);
                listing.0.push(bare_summary(*connection, id.clone(), name, fields.description));
            }
        }
        Ok(listing)
    };
    handle.call(gather).await
}

/// Marks those whose copy on another shelf is no longer at the version that was pushed or pulled.
pub fn mark_changed(skills: &mut [SkillSummary], pushes: Vec<(SkillKey, SkillPush)>) {
    let versions: HashMap<_, _> =
        skills.iter().filter_map(|skill| Some((&skill.key, skill.on_agent.as_ref()?.version))).collect();
    let changed = pushes.into_iter().filter_map(|(key, SkillPush { connection, id, version, .. })| {
        let copy = SkillKey::Agent { connection, id };
        (copy != key && *versions.get(&copy)? != version).then_some(key)
    });
    let changed: HashSet<_> = changed.collect();
    skills.iter_mut().for_each(|skill| skill.is_changed_on_agent = changed.contains(&skill.key));
}

/// Agents do not tell of changes, so this is called with every heartbeat.
pub fn hear_again(core: &mut Core, connection: ConnectionId) {
    if core.skills.agents.is_followed {
        core.network.spawn(ask(Agent::of(&core.handle, connection)));
    }
}

pub fn forget_removed(core: &mut Core) {
    let store = &core.store;
    if core.skills.agents.agents.extract_if(|id, _| store.connection(*id).is_err()).count() > 0 {
        core.clients.emit(SkillEvent::LibraryChanged);
    }
}

pub(super) async fn ask(agent: Agent) {
    let connection = agent.connection;
    let begin = move |core: &mut Core| {
        let url = core.store.connection(connection)?.connection.url;
        let heard = core.skills.agents.agents.entry(connection).or_default();
        heard.asked += 1;
        Ok((heard.asked, url))
    };
    let Ok((number, url)) = agent.handle.call(begin).await else { return };
    let answer = timeout(ASKING_LIMIT, async { agent.client().await?.skills().await }).await;
    let answer = answer.unwrap_or(Err(AgentProblem::TimedOut { url, seconds: ASKING_LIMIT.as_secs() }.into()));
    let answer = answer.map(|skills| skills.into_iter().map(|held| summary(connection, held)).collect());
    agent.handle.post(move |core| take(core, connection, number, answer));
}

fn take(core: &mut Core, connection: ConnectionId, number: u64, answer: Result<Vec<SkillSummary>, Problem>) {
    let Some(heard) = core.skills.agents.agents.get_mut(&connection).filter(|heard| heard.answered < number) else {
        return;
    };
    heard.answered = number;
    let (skills, failure) = answer.map_or_else(|problem| (heard.skills.clone(), Some(problem)), |new| (new, None));
    if (&skills, &failure) == (&heard.skills, &heard.failure) {
        return;
    }
    let state = |skill: &SkillSummary| skill.on_agent.clone().map(|standing| (standing.version, standing.deprecated));
    let states: HashMap<_, _> = skills.iter().map(|skill| (&skill.key, state(skill))).collect();
    for changed in heard.skills.iter().filter(|old| states.get(&old.key) != Some(&state(old))) {
        core.clients.emit(SkillEvent::Changed(changed.key.clone()));
    }
    (heard.skills, heard.failure) = (skills, failure);
    core.clients.emit(SkillEvent::LibraryChanged);
}

fn summary(connection: ConnectionId, HeldSkill { skill, standing }: HeldSkill) -> SkillSummary {
    SkillSummary { on_agent: Some(standing), ..bare_summary(connection, skill.id, skill.name, skill.description) }
}

fn bare_summary(connection: ConnectionId, id: String, name: String, description: String) -> SkillSummary {
    SkillSummary {
        title: None,
        name: if name.is_empty() { id.clone() } else { name },
        key: SkillKey::Agent { connection, id },
        shelf: SkillShelf::Agent(connection),
        description,
        unreadable: None,
        has_draft: false,
        shadowed_by: None,
        on_agent: None,
        is_changed_on_agent: false,
    }
}
