//! Whether each connection works: checked on a schedule while watched, and learned from real calls.

use std::{
    mem::discriminant,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::FutureExt;
use jiff::Timestamp;
use plenum_agents::Offer;
use plenum_protocol::{AcpProblem, AgentProblem, Answer, Connection, ConnectionEvent, Health, Problem, Status};
use plenum_store::StoredConnection;

use super::tracker::{self, Ticket};
use crate::{
    core::{Core, Timer},
    saving,
};

const ONLINE_INTERVAL: Duration = Duration::from_secs(60);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(120);
/// Announcing takes as long as there are connections, so among more checks than this, several share one.
const FEW_CHECKS: usize = 16;
const SHARED_ANNOUNCEMENT_DELAY: Duration = Duration::from_millis(250);

pub fn check_those_due(core: &mut Core) {
    if !core.connections.is_watching {
        return;
    }
    let now = Instant::now();
    let schedule = || core.connections.all.iter().filter_map(|(id, tracked)| Some((*id, tracked.next_check?)));
    if let Some(next) = schedule().map(|(_, at)| at).filter(|at| *at > now).min() {
        core.timers.set(Timer::CheckHealth, next - now);
    }
    for (id, _) in Vec::from_iter(schedule().filter(|(_, at)| *at <= now)) {
        if let Ok(stored) = core.store.connection(id) {
            // The result reaches clients as health.
            let check = check(core, &stored);
            core.network.spawn(check.map(drop));
        } else {
            // It was removed a moment ago, or the store is failing, which is reported where it matters.
            core.timers.set(Timer::CheckHealth, LONGEST_RETRY);
        }
    }
}

/// Makes the next check due at once.
pub fn hasten(core: &mut Core, ticket: Ticket) {
    if let Some(tracked) = core.connections.get(ticket) {
        tracked.next_check = tracked.next_check.map(|_| Instant::now());
        core.timers.set(Timer::CheckHealth, Duration::ZERO);
    }
}

/// Learns what the connection offers, and records what came of it.
pub fn check(core: &mut Core, stored: &StoredConnection) -> impl Future<Output = Result<Connection, Problem>> + use<> {
    let (ticket, handle) = (tracker::track(core, stored), core.handle.clone());
    let (service, underway) = (tracker::service(core, stored), core.connections.checks.clone());
    if let Some(tracked) = core.connections.get(ticket) {
        tracked.next_check = None;
    }
    async move {
        let _underway = underway;
        let listing = async {
            let service = service.await?;
            let began = Instant::now();
            Ok((service.check().await?, began.elapsed().as_millis() as u64))
        };
        let listed = listing.await;
        handle.call(move |core| finish_check(core, ticket, listed)).await
    }
}

fn finish_check(core: &mut Core, ticket: Ticket, listed: Result<(Offer, u64), Problem>) -> Result<Connection, Problem> {
    record(core, ticket, listed.as_ref().map(|(_, latency_ms)| *latency_ms).map_err(Problem::clone));
    if core.connections.get(ticket).is_some() {
        crate::mesh::note_check(core, ticket.id, listed.as_ref().ok().map(|(_, latency_ms)| *latency_ms));
    }
    let (Offer { models, profile }, _) = listed?;
    let stored = core.store.connection(ticket.id)?;
    if tracker::track(core, &stored) != ticket
        || (&stored.connection.models, &stored.connection.profile) == (&models, &profile)
    {
        return Ok(stored.connection);
    }
    match core.store.set_offer(ticket.id, models.clone(), profile.clone()) {
        Ok(()) if Arc::strong_count(&core.connections.checks) > FEW_CHECKS => {
            core.timers.set(Timer::AnnounceConnections, SHARED_ANNOUNCEMENT_DELAY);
        }
        Ok(()) => announce_offers(core),
        failure => saving::report(core, failure),
    }
    Ok(Connection { models, profile, ..stored.connection })
}

pub fn announce_offers(core: &mut Core) {
    let announced = super::announce(core);
    saving::report(core, announced);
}

pub fn learn_from(core: &mut Core, ticket: Ticket, answer: &Answer) {
    let is_online = matches!(core.connections.health(ticket.id), Health::Online { .. });
    match &answer.problem {
        Some(problem) if is_about_the_connection(problem) => record(core, ticket, Err(problem.clone())),
        None if answer.status == Status::Done && !is_online => {
            record(core, ticket, Ok(answer.figures.first_token_ms.unwrap_or_default()));
        }
        // A stream that breaks off may mean that its server has gone.
        Some(Problem::Agent(problem)) if problem.is_interruption() => hasten(core, ticket),
        _ => {}
    }
}

/// As opposed to one request or one model.
pub fn is_about_the_connection(problem: &Problem) -> bool {
    use AgentProblem::*;
    matches!(
        problem,
        Problem::SecretMissing { .. }
            | Problem::KeyringUnavailable { .. }
            | Problem::VariableNotSet { .. }
            | Problem::Agent(
                Refused { .. }
                    | UnknownHost { .. }
                    | Unreachable { .. }
                    | ProxyFailed { .. }
                    | KeyRefused { .. }
                    | KeyNeeded { .. }
                    | HostRefused { .. }
                    | UntrustedCertificate { .. }
                    | CertificateChanged { .. }
                    | A2a(plenum_protocol::A2aProblem::OauthIncomplete)
                    | Acp(AcpProblem::ProgramNotFound { .. } | AcpProblem::AdapterMissing { .. })
            )
    )
}

fn record(core: &mut Core, ticket: Ticket, latency_ms: Result<u64, Problem>) {
    let Some(tracked) = core.connections.get(ticket) else { return };
    tracked.failures = if latency_ms.is_ok() { 0 } else { tracked.failures.saturating_add(1) };
    let retry = saving::backoff(tracked.failures, FIRST_RETRY, LONGEST_RETRY);
    let (health, delay) = match latency_ms {
        Ok(latency_ms) => (Health::Online { latency_ms }, ONLINE_INTERVAL),
        Err(problem) => (Health::Offline { problem, next_check_at: Timestamp::now() + retry }, retry),
    };
    tracked.next_check = Some(Instant::now() + delay);
    let is_news = !is_alike(&tracked.health, &health);
    tracked.health = health.clone();
    if is_news {
        core.clients.emit(ConnectionEvent::Health { connection: ticket.id, health });
        crate::mesh::outdate(core);
    }
    if core.connections.is_watching {
        core.timers.set(Timer::CheckHealth, delay);
    }
}

/// Whether they have the same kind and cause. Details such as a request's id differ every time.
fn is_alike(one: &Health, other: &Health) -> bool {
    match (one, other) {
        (Health::Offline { problem: one, .. }, Health::Offline { problem: other, .. }) => match (one, other) {
            (Problem::Agent(one), Problem::Agent(other)) => discriminant(one) == discriminant(other),
            _ => discriminant(one) == discriminant(other),
        },
        _ => discriminant(one) == discriminant(other),
    }
}
