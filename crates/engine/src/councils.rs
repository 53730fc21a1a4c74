//! Councils: saved line-ups that answer as one agent.

use futures::{future, stream::BoxStream};
use plenum_consensus::Case;
use plenum_protocol::{
    Abilities, Agent, AgentEvent, AgentName, AgentSettings, Call, CallContext, Channel, Council, Message, Notice,
    Problem, RunId, RunKind, Speaker, Turn, Verdict, VerdictProblem,
};
use plenum_store::Section;

use crate::{
    checks,
    core::{Core, Handle, Response},
    decide::{self, Deliberation, Forecaster},
    keys, namespace,
    runs::{Delegate, Purpose},
    settings,
};

pub fn all(core: &Core) -> Result<Vec<Council>, Problem> {
    core.store.values(Section::Councils)
}

pub fn find(core: &Core, agent: &AgentName) -> Result<Option<Council>, Problem> {
    if agent.model().is_some() {
        return Ok(None);
    }
    Ok(all(core)?.into_iter().find(|council| council.name == agent.as_str()))
}

pub fn save(core: &mut Core, Council { name, seats, method }: Council) -> Result<Response, Problem> {
    let name = checks::agent_name(&name)?.to_owned();
    if namespace::is_taken(core, &name)? && find(core, &name.as_str().into())?.is_none() {
        return Err(Problem::NameTaken { name });
    }
    checks::seats(RunKind::Compare, seats.iter().map(|(_, settings)| settings))?;
    // A council gives only its answer, so nobody would read an analysis.
    let method = decide::checked(core, plenum_protocol::Method { analyst: None, ..method })?;
    let council = Council { name, seats, method };
    Forecaster::new(core)?.council(&CallContext::root(RunId::generate(), council.agent()), &council, 0)?;
    settings::set(core, Section::Councils, &council.name, Some(&council))
}

pub fn remove(core: &mut Core, name: &str) -> Result<Response, Problem> {
    let council = find(core, &name.into())?.ok_or_else(|| VerdictProblem::NoSuchCouncil { name: name.into() })?;
    crate::core::now(keys::remove_agent(core, Section::Councils, &council.name)?)
}

pub struct CouncilAgent {
    pub handle: Handle,
    pub council: Council,
}

impl Agent for CouncilAgent {
    fn abilities(&self) -> Abilities {
        Abilities { system_prompt: true, images: true, tools: false, history: true }
    }

    fn answer(&self, call: Call) -> BoxStream<'static, AgentEvent> {
        let (council, payer) = (self.council.clone(), Some(self.council.agent()));
        Delegate::stream(self.handle.clone(), call.context.clone(), payer, |delegate| sit(delegate, council, call))
    }
}

async fn sit(delegate: Delegate, council: Council, call: Call) -> Result<(), Problem> {
    check_size(&delegate, &council, &call).await?;
    let ask = |(member, own): &'_ (AgentName, AgentSettings)| (member.clone(), combined(&call.settings, own));
    let seats: Vec<_> = council.seats.iter().map(ask).collect();
    let seats: Vec<_> = delegate.handle.call(|core| kept_apart(core, seats)).await?;
    let asked = seats.iter().map(|seat| delegate.ask(&seat.0, seat.1.clone(), call.turns.clone(), Purpose::Answer));
    let replies = future::join_all(Vec::from_iter(asked)).await;
    let questions: Vec<_> = call.turns.iter().filter(|turn| turn.speaker == Speaker::Person).map(Turn::text).collect();
    let (case, left_out) = Case::new(decide::question_text(&questions), &Vec::from_iter(&replies));
    let answer_of = |id| replies.iter().find(|reply| reply.id == id).and_then(Message::answer);
    if case.entrants.is_empty() {
        let cause = replies.iter().find_map(|reply| reply.answer()?.problem.clone());
        return Err(cause.unwrap_or(VerdictProblem::NothingToDecide.into()));
    }
    for answer in left_out.iter().filter_map(|(id, _)| answer_of(*id)) {
        delegate.tell(AgentEvent::Notice(Notice::MemberLeftOut { agent: answer.agent.clone() }));
    }

    let mut verdict = Verdict { method: council.method, ..Default::default() };
    decide::begin(&case, &mut verdict);
    let parts = call.turns.last().into_iter().flat_map(|turn| &turn.parts);
    let images = parts.filter(|part| part.loaded_image().is_some()).cloned().collect();
    let deliberation = Deliberation { delegate: &delegate, case: &case, images };
    deliberation.weigh(&mut verdict).await;
    if let Some(merger) = &verdict.method.merger {
        return deliberation.merge(merger, &verdict).await;
    }
    let found = verdict.finding.chosen();
    let chosen = found.or(verdict.leaders.first().copied());
    let chosen = case.entrants.iter().find(|entrant| Some(entrant.id) == chosen);
    let chosen = chosen.ok_or(VerdictProblem::NothingToDecide)?;
    if found.is_none() {
        // Between judges who disagree there is no verdict, and the first one's must not pass for the council's.
        if call.settings.reply_schema.is_some() && !case.is_unanimous() {
            return Err(VerdictProblem::ReplyUnreadable.into());
        }
        delegate.tell(AgentEvent::Notice(Notice::CouncilUndecided { agent: chosen.agent.clone() }));
    }
    for notice in answer_of(chosen.id).into_iter().flat_map(|answer| &answer.notices) {
        delegate.tell(AgentEvent::Notice(notice.clone()));
    }
    delegate.tell(AgentEvent::Delta(Channel::Text, chosen.text.clone()));
    Ok(())
}

/// Members answer at once, and only one answer counts. So where several have a project, they only read it.
fn kept_apart(
    core: &Core,
    mut seats: Vec<(AgentName, AgentSettings)>,
) -> Result<Vec<(AgentName, AgentSettings)>, Problem> {
    let mut working = Vec::new();
    for (member, AgentSettings { assignment, .. }) in &mut seats {
        if assignment.project.is_some()
            || crate::assistants::find(core, member)?.is_some_and(|own| own.project.is_some())
        {
            working.push(assignment);
        }
    }
    if working.len() > 1 {
        working.into_iter().for_each(|assignment| assignment.is_read_only = true);
    }
    Ok(seats)
}

/// Councils within it may have been changed since it was saved. An agent that is gone fails only its own seat.
async fn check_size(delegate: &Delegate, council: &Council, call: &Call) -> Result<(), Problem> {
    let (council, context) = (council.clone(), call.context.clone());
    let forecast = delegate.handle.call(move |core| Forecaster::new(core)?.council(&context, &council, 0)).await;
    match forecast {
        Err(Problem::NoSuchConnection { .. } | Problem::ModelNeeded { .. } | Problem::Agent(_)) => Ok(()),
        other => other,
    }
}

/// What is set for the call goes before what is set for the seat, and both system prompts hold.
fn combined(call: &AgentSettings, seat: &AgentSettings) -> AgentSettings {
    AgentSettings {
        system_prompt: [seat.system_prompt.as_str(), &call.system_prompt].join("\n\n").trim().to_owned(),
        skill: None,
        ..call.over(seat)
    }
}
