//! Clients in this process, and the promise of one reply to each request.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use plenum_protocol::{Event, EventSink, Link, Problem, Reply, Request, RequestId, Role};

use crate::{
    core::{Handle, Job},
    gate::Gate,
};

const MAX_OPEN_REQUESTS: usize = 100_000;

#[derive(Default)]
pub struct Clients(Vec<Arc<EventSink>>);

impl Clients {
    pub fn emit(&self, event: impl Into<Event>) {
        if let Some((last, others)) = self.0.split_last() {
            let event = event.into();
            others.iter().for_each(|sink| sink(event.clone()));
            last(event);
        }
    }
}

pub struct LocalLink {
    handle: Handle,
    open_requests: Arc<AtomicUsize>,
    role: Role,
    sink: Arc<EventSink>,
    gate: Option<Arc<Gate>>,
}

impl LocalLink {
    pub fn new(handle: Handle, open_requests: Arc<AtomicUsize>, role: Role, sink: EventSink) -> Self {
        let sink = Arc::new(sink);
        let joining = sink.clone();
        handle.post(move |core| {
            if let Some(problem) = core.saving.problem() {
                joining(Event::NotSaved(Some(problem.clone())));
            }
            core.clients.0.push(joining);
        });
        Self { handle, open_requests, role, sink, gate: None }
    }

    pub fn behind(mut self, gate: Arc<Gate>) -> Self {
        self.gate = Some(gate);
        self
    }
}

impl Link for LocalLink {
    fn send(&self, Request { id, command }: Request) {
        let already_open = self.open_requests.fetch_add(1, Ordering::Relaxed);
        let replier = Replier { request: Some(id), sink: self.sink.clone(), open_requests: self.open_requests.clone() };
        if already_open >= MAX_OPEN_REQUESTS {
            replier.reply(Err(Problem::TooBusy { limit: MAX_OPEN_REQUESTS }));
        } else if let Some(gate) = self.gate.clone() {
            self.handle.post(move |core| gate.serve(core, command, replier));
        } else {
            self.handle.send(Job::Request { role: self.role, command, replier });
        }
    }
}

impl Drop for LocalLink {
    fn drop(&mut self) {
        let leaving = self.sink.clone();
        self.handle.post(move |core| core.clients.0.retain(|sink| !Arc::ptr_eq(sink, &leaving)));
    }
}

/// Replies once. If it is dropped first, it replies that the engine ended.
pub struct Replier {
    request: Option<RequestId>,
    sink: Arc<EventSink>,
    open_requests: Arc<AtomicUsize>,
}

impl Replier {
    pub fn reply(mut self, result: Result<Reply, Problem>) {
        self.send(result);
    }

    fn send(&mut self, result: Result<Reply, Problem>) {
        if let Some(request) = self.request.take() {
            self.open_requests.fetch_sub(1, Ordering::Relaxed);
            if let Err(problem) = &result {
                crate::log::failure("a request failed", problem);
            }
            (self.sink)(Event::Reply { request, result });
        }
    }
}

impl Drop for Replier {
    fn drop(&mut self) {
        self.send(Err(Problem::Ended));
    }
}

#[cfg(test)]
mod tests {
    use plenum_protocol::ConnectionCommand;

    use super::*;

    #[test]
    fn a_request_past_the_limit_is_refused_at_once_and_a_reply_makes_room() {
        let ((handle, jobs), (sender, events)) = (Handle::new(), std::sync::mpsc::channel());
        let open = Arc::new(AtomicUsize::new(MAX_OPEN_REQUESTS - 1));
        let link = LocalLink::new(handle, open, Role::System, Box::new(move |event| drop(sender.send(event))));
        let send = |id| link.send(Request { id: RequestId(id), command: ConnectionCommand::List.into() });
        send(1);
        send(2);
        let result = Err(Problem::TooBusy { limit: MAX_OPEN_REQUESTS });
        assert_eq!(Vec::from_iter(events.try_iter()), [Event::Reply { request: RequestId(2), result }]);

        jobs.try_iter().for_each(drop);
        send(3);
        assert_eq!(jobs.try_iter().count(), 1);
    }
}
