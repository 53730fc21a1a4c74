//! One answer of a pool. A member's events pass through as they are, and one that has begun is never replaced.

use std::{collections::HashMap, time::Duration};

use async_stream::try_stream;
use futures::{Stream, StreamExt, stream::BoxStream};
use jiff::Timestamp;
use plenum_protocol::{
    Abilities, Agent, AgentEvent, AgentName, AgentProblem, Call, Happening, PoolProblem, Problem, Resolver, Wait,
};

use super::Choice;
use crate::{
    connections,
    core::{Core, Handle},
};

const HOUR_SECS: u64 = 3600;
const MAX_WAIT_SECS: u64 = 6 * HOUR_SECS;
/// A server may name any time at all.
const MAX_REST_SECS: u64 = 31 * 24 * HOUR_SECS;
/// How often one member may turn one call down. The least pause doubles each time.
const MAX_REFUSALS: u32 = 7;

#[derive(Clone)]
pub struct PoolAgent {
    pub handle: Handle,
    pub name: String,
}

/// Why a member does not answer.
enum Setback {
    /// It may after this long.
    Spent {
        seconds: u64,
        problem: Problem,
    },
    Broken(Problem),
}

impl Agent for PoolAgent {
    fn abilities(&self) -> Abilities {
        Abilities { system_prompt: true, images: true, tools: true, history: true }
    }

    fn answer(&self, call: Call) -> BoxStream<'static, AgentEvent> {
        let ending = |problem| match problem {
            Problem::Agent(problem) => AgentEvent::End(Err(problem)),
            other => AgentEvent::GaveUp(other),
        };
        self.clone().ask_around(call).map(move |event| event.unwrap_or_else(ending)).boxed()
    }
}

impl PoolAgent {
    fn ask_around(self, call: Call) -> impl Stream<Item = Result<AgentEvent, Problem>> {
        try_stream! {
            let (mut given_up, mut refusals) = (Vec::new(), HashMap::<AgentName, u32>::new());
            let mut last_problem = Problem::from(PoolProblem::NoSuchPool { name: self.name.clone() });
            'members: loop {
                let (member, _load) = match self.choose(given_up.clone()).await? {
                    Choice::Ask(member, load) => (member, load),
                    Choice::NoneLeft => Err(last_problem.clone())?,
                    Choice::WaitUntil(reset) => {
                        let (pause, seconds) = self.pause_until(reset)?;
                        yield AgentEvent::Waiting(Wait::Retry { seconds });
                        tokio::time::sleep(pause).await;
                        continue;
                    }
                };
                let mut events = match self.handle.resolve(&member).await {
                    Ok(agent) => agent.answer(call.clone()),
                    Err(problem) => futures::stream::iter([AgentEvent::GaveUp(problem)]).boxed(),
                };
                let (mut has_begun, mut rejection) = (false, None);
                let setback = loop {
                    let Some(event) = events.next().await else { break 'members };
                    if let Some(setback) = setback(&event, &mut rejection).filter(|_| !has_begun) {
                        break setback;
                    }
                    has_begun |= matches!(event, AgentEvent::Delta(..) | AgentEvent::Part(_) | AgentEvent::Opaque(_));
                    yield event;
                };
                // The member would wait and try again by itself.
                drop(events);
                let count = *refusals.entry(member.clone()).and_modify(|count| *count += 1).or_default();
                last_problem = match setback {
                    Setback::Spent { seconds, problem } if count < MAX_REFUSALS => {
                        self.rest(member, seconds.clamp(1 << count, MAX_REST_SECS)).await?;
                        problem
                    }
                    Setback::Spent { problem, .. } | Setback::Broken(problem) => {
                        given_up.push(member.clone());
                        self.handle.post(|core| core.pools.mark_failed(member));
                        problem
                    }
                };
            }
        }
    }

    async fn choose(&self, given_up: Vec<AgentName>) -> Result<Choice, Problem> {
        let name = self.name.clone();
        let choose = move |core: &mut Core| {
            let mut members = super::named(core, &name)?.members;
            members.retain(|member| !given_up.contains(&member.agent));
            Ok(core.pools.choose(&members, Timestamp::now()))
        };
        self.handle.call(choose).await
    }

    /// With its length in whole seconds.
    fn pause_until(&self, reset: Timestamp) -> Result<(Duration, u64), PoolProblem> {
        let pause = Duration::try_from(reset.duration_since(Timestamp::now())).unwrap_or_default();
        match pause.as_secs_f64().ceil() as u64 {
            seconds @ ..=MAX_WAIT_SECS => Ok((pause, seconds)),
            seconds => Err(PoolProblem::PoolSpent { name: self.name.clone(), hours: seconds.div_ceil(HOUR_SECS) }),
        }
    }

    async fn rest(&self, member: AgentName, seconds: u64) -> Result<(), Problem> {
        let (name, reset) = (self.name.clone(), Timestamp::now() + Duration::from_secs(seconds));
        self.handle.call(move |core| super::mark_spent(core, &name, &member, reset)).await
    }
}

/// A fault of the request itself is none, since every member would find the same.
fn setback(event: &AgentEvent, rejection: &mut Option<Problem>) -> Option<Setback> {
    use AgentProblem::{Busy, Forbidden, ServerError, TimedOut};
    match event {
        AgentEvent::Journal(Happening::Rejected(problem)) => {
            *rejection = Some(problem.clone().into());
            None
        }
        AgentEvent::Waiting(Wait::Retry { seconds }) => Some(match rejection.take()? {
            problem if connections::is_about_the_connection(&problem) => Setback::Broken(problem),
            problem => Setback::Spent { seconds: *seconds, problem },
        }),
        AgentEvent::End(Err(busy @ Busy { seconds, .. })) => {
            Some(Setback::Spent { seconds: *seconds, problem: busy.clone().into() })
        }
        AgentEvent::End(Err(problem)) => {
            // 200 is an error within a stream, and a 429 that is not retried is a used-up quota.
            let is_members = matches!(problem, ServerError { status: 200 | 402 | 404 | 429 | 500.., .. })
                || matches!(problem, Forbidden { .. } | TimedOut { .. })
                || problem.is_interruption()
                || connections::is_about_the_connection(&problem.clone().into());
            is_members.then(|| Setback::Broken(problem.clone().into()))
        }
        AgentEvent::GaveUp(problem) => Some(Setback::Broken(problem.clone())),
        _ => None,
    }
}
