//! Pools: several connections to one model, which answer as one agent.
//!
//! Limits are stored with the pool, so that all processes know of them. The load is each process's own.

mod agent;

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use plenum_protocol::{AgentName, LOCAL, Pool, PoolMember, PoolProblem, Price, Problem};
use plenum_store::Section;

pub use self::agent::PoolAgent;
use crate::{
    checks, connections,
    core::{Core, Response},
    keys, namespace,
    prices::Tariff,
    runs, settings,
};

const MIN_MEMBERS: usize = 2;
const MAX_MEMBERS: usize = 32;
/// For this long, a member that failed is asked last.
const DISGRACE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct State {
    uses: HashMap<AgentName, Use>,
    /// It differs between processes, so that short-lived ones do not all begin with the same member.
    shuffle: RandomState,
}

#[derive(Default)]
struct Use {
    /// Each running call holds one.
    calls: Arc<()>,
    taken_at: Option<Instant>,
    failed_at: Option<Instant>,
}

pub fn all(core: &Core) -> Result<Vec<Pool>, Problem> {
    core.store.values(Section::Pools)
}

pub fn find(core: &Core, agent: &AgentName) -> Result<Option<Pool>, Problem> {
    if agent.model().is_some() {
        return Ok(None);
    }
    Ok(all(core)?.into_iter().find(|pool| pool.name == agent.as_str()))
}

fn named(core: &Core, name: &str) -> Result<Pool, Problem> {
    Ok(find(core, &name.into())?.ok_or_else(|| PoolProblem::NoSuchPool { name: name.into() })?)
}

pub fn save(core: &mut Core, name: &str, agents: &[AgentName]) -> Result<Response, Problem> {
    let name = checks::agent_name(name)?.to_owned();
    if namespace::is_taken(core, &name)? && find(core, &name.as_str().into())?.is_none() {
        return Err(Problem::NameTaken { name });
    }
    let mut members = Vec::new();
    for agent in agents.iter().take(MAX_MEMBERS + 1) {
        let member = PoolMember { agent: model_name(core, agent)?, spent_until: None };
        if !members.contains(&member) {
            members.push(member);
        }
    }
    if members.len() < MIN_MEMBERS || agents.len() > MAX_MEMBERS {
        return Err(PoolProblem::PoolSize { minimum: MIN_MEMBERS, maximum: MAX_MEMBERS }.into());
    }
    store(core, &Pool { name, members })
}

fn model_name(core: &Core, agent: &AgentName) -> Result<AgentName, Problem> {
    let refusal = || PoolProblem::NotForPool { agent: agent.clone() }.into();
    if agent.connection() == LOCAL || namespace::is_composite(core, agent)? {
        return Err(refusal());
    }
    let (stored, model) = connections::find_model(core, agent)?;
    if model.is_empty() { Err(refusal()) } else { Ok(AgentName::new(&stored.connection.name, &model)) }
}

fn store(core: &mut Core, pool: &Pool) -> Result<Response, Problem> {
    settings::set(core, Section::Pools, &pool.name, Some(pool))
}

pub fn remove(core: &mut Core, name: &str) -> Result<(), Problem> {
    let pool = named(core, name.trim())?;
    keys::remove_agent(core, Section::Pools, &pool.name)
}

/// The members whose connections still exist.
pub fn present<'a>(core: &'a Core, pool: &'a Pool) -> impl Iterator<Item = &'a AgentName> {
    pool.members.iter().map(|member| &member.agent).filter(|agent| connections::find_model(core, agent).is_ok())
}

/// The dearest member's, since a budget must hold whichever one answers.
pub fn tariff(core: &Core, prices: &[Price], pool: &Pool) -> Tariff {
    let rank = |tariff: &Tariff| match tariff {
        Tariff::Free => -1.0,
        Tariff::Unknown => 0.0,
        Tariff::PerMillion { input_dollars, output_dollars } => input_dollars + output_dollars,
    };
    let tariffs = present(core, pool).map(|agent| runs::price(core, prices, agent).1);
    tariffs.max_by(|one, other| rank(one).total_cmp(&rank(other))).unwrap_or_default()
}

#[derive(Debug, PartialEq)]
enum Choice {
    /// With a share of its load, to hold while it is asked.
    Ask(AgentName, Arc<()>),
    WaitUntil(Timestamp),
    NoneLeft,
}

impl State {
    /// The least busy member that is not spent, and among equals the one that has waited longest.
    fn choose(&mut self, members: &[PoolMember], now: Timestamp) -> Choice {
        let rank = |member: &&PoolMember| {
            let load = self.uses.get(&member.agent).map(|used| {
                let has_failed = used.failed_at.is_some_and(|at| at.elapsed() < DISGRACE);
                (has_failed, Arc::strong_count(&used.calls), used.taken_at)
            });
            (load, self.shuffle.hash_one(&member.agent))
        };
        let Some(best) = members.iter().filter(|member| member.reset_after(now).is_none()).min_by_key(rank) else {
            return members
                .iter()
                .filter_map(|member| member.spent_until)
                .min()
                .map_or(Choice::NoneLeft, Choice::WaitUntil);
        };
        let used = self.uses.entry(best.agent.clone()).or_default();
        used.taken_at = Some(Instant::now());
        Choice::Ask(best.agent.clone(), used.calls.clone())
    }

    fn mark_failed(&mut self, agent: AgentName) {
        self.uses.entry(agent).or_default().failed_at = Some(Instant::now());
    }
}

fn mark_spent(core: &mut Core, name: &str, agent: &AgentName, reset: Timestamp) -> Result<(), Problem> {
    let mut pool = named(core, name)?;
    for member in pool.members.iter_mut().filter(|member| member.agent == *agent) {
        member.spent_until = member.spent_until.max(Some(reset));
    }
    store(core, &pool).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn calls_are_spread_over_those_not_spent_and_the_first_reset_is_awaited() {
        let member = |(name, reset): (&str, i64)| PoolMember { agent: name.into(), spent_until: Some(at(reset)) };
        let (members, mut state) = ([("a/m", 10), ("b/m", 20), ("c/m", 30)].map(member), State::default());
        assert_eq!(state.choose(&members, at(5)), Choice::WaitUntil(at(10)));
        assert_eq!(state.choose(&[], at(5)), Choice::NoneLeft);
        let held = Vec::from_iter((0..6).map(|_| state.choose(&members, at(25))));
        let share =
            |name: &str| held.iter().filter(|choice| **choice == Choice::Ask(name.into(), Arc::new(()))).count();
        assert_eq!(["a/m", "b/m", "c/m"].map(share), [3, 3, 0]);
        state.mark_failed("c/m".into());
        assert_eq!(state.choose(&members[1..], at(35)), Choice::Ask("b/m".into(), Arc::new(())));
    }
}
