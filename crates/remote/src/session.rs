//! What outlives a socket: the requests that await a reply, and the place among the events.

use std::{path::PathBuf, pin::pin, time::Duration};

use futures::{StreamExt, channel::mpsc as frames};
use plenum_protocol::{
    AgentProblem, CommandFrame, Event, EventFrame, EventSink, Greeting, LinkEvent, MAX_CARRIED_MEGABYTES,
    MAX_COMMAND_BYTES, Problem, RemoteProblem, Request, RequestId,
};
use tokio::{
    sync::mpsc::UnboundedReceiver,
    time::{Instant, sleep, timeout},
};
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};

use crate::{
    Remote, files,
    socket::{self, Socket},
};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
const PARTING_LIMIT: Duration = Duration::from_millis(500);
const MAX_OPEN_REQUESTS: usize = 1000;

struct Session {
    sink: EventSink,
    queue: UnboundedReceiver<Request>,
    /// In the order sent.
    open: Vec<OpenRequest>,
    /// The latest greeting, whose `after` follows the events.
    place: Option<Greeting>,
}

struct OpenRequest {
    id: RequestId,
    frame: Utf8Bytes,
    writes: Option<PathBuf>,
    may_have_arrived: bool,
}

/// The body of the link's thread.
pub fn keep(remote: Remote, sink: EventSink, queue: UnboundedReceiver<Request>) {
    let mut session = Session { sink, queue, open: Vec::new(), place: None };
    let problem = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => {
            let problem = runtime.block_on(session.stay_connected(&remote));
            // A name lookup cannot be interrupted.
            runtime.shutdown_background();
            problem
        }
        Err(error) => Some(socket::dropped(error)),
    };
    problem.iter().for_each(|problem| session.tell(LinkEvent::Closed(problem.clone())));
    let problem = problem.unwrap_or(Problem::Ended);
    for request in std::mem::take(&mut session.open) {
        session.fail(request.id, problem.clone());
    }
    while let Some(request) = session.queue.blocking_recv() {
        session.fail(request.id, problem.clone());
    }
}

impl Session {
    /// Gives why it gave up, or `None` once the link is dropped.
    async fn stay_connected(&mut self, remote: &Remote) -> Option<Problem> {
        let client = uuid::Uuid::now_v7().to_string();
        let (mut pause, mut lost_at) = (FIRST_PAUSE, Instant::now());
        loop {
            let after = self.place.as_ref().map(|place| place.after.clone());
            match self.taking_requests(socket::open(remote, &client, after.as_deref())).await? {
                Ok((socket, greeting)) => {
                    self.greeted(greeting);
                    let problem = self.exchange(socket).await?;
                    self.tell(LinkEvent::Lost(problem));
                    (pause, lost_at) = (FIRST_PAUSE, Instant::now());
                }
                Err(problem) => {
                    let is_late = remote.gives_up_after.is_some_and(|patience| lost_at.elapsed() > patience);
                    if after.is_none() || is_late || is_lasting(&problem) {
                        return Some(problem);
                    }
                }
            }
            self.taking_requests(sleep(pause)).await?;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn taking_requests<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return Some(done),
                request = self.queue.recv() => self.admit(request?),
            }
        }
    }

    fn greeted(&mut self, greeting: Greeting) {
        self.tell(LinkEvent::Connected(greeting.clone()));
        let Some(before) = self.place.replace(greeting.clone()) else { return };
        if before.instance != greeting.instance {
            let doubtful: Vec<_> = self.open.extract_if(.., |request| request.may_have_arrived).collect();
            doubtful.iter().for_each(|request| self.fail(request.id, RemoteProblem::RemoteRestarted.into()));
        }
        if before.after != greeting.after {
            self.tell(LinkEvent::Outdated);
        }
    }

    /// Gives why the socket ended, or `None` once the link is dropped.
    async fn exchange(&mut self, socket: Socket) -> Option<Problem> {
        let (outgoing, mut incoming) = socket.split();
        let (to_send, unsent) = frames::unbounded();
        let mut sending = pin!(unsent.map(|frame| Ok(Message::Text(frame))).forward(outgoing));
        // The gateway knows those that it has seen by their ids.
        let mut first_unsent = 0;
        loop {
            for request in self.open.iter_mut().skip(first_unsent) {
                request.may_have_arrived = true;
                to_send.unbounded_send(request.frame.clone()).ok();
            }
            first_unsent = usize::MAX;
            tokio::select! {
                sent = &mut sending => return sent.err().map(socket::dropped),
                text = socket::next_text(&mut incoming) => match text {
                    Ok(text) => self.receive(&text),
                    Err(problem) => return Some(problem),
                },
                request = self.queue.recv() => {
                    let Some(request) = request else { break };
                    first_unsent = self.open.len();
                    self.admit(request);
                }
            }
        }
        drop(to_send);
        // Closing with events unread would reset the connection, and lose what was sent last.
        timeout(PARTING_LIMIT, futures::future::join(sending, incoming.count())).await.ok();
        None
    }

    fn admit(&mut self, request: Request) {
        let id = request.id;
        match self.frame(request) {
            Ok(request) => self.open.push(request),
            Err(problem) => self.fail(id, problem),
        }
    }

    fn frame(&self, Request { id, command }: Request) -> Result<OpenRequest, Problem> {
        if self.open.len() >= MAX_OPEN_REQUESTS {
            return Err(Problem::TooBusy { limit: MAX_OPEN_REQUESTS });
        }
        let mut command = files::pack_pixels(command)?;
        let (file, writes) = match command.carried_file() {
            Some(file) if file.is_written => (None, Some(file.path())),
            Some(file) => (Some(files::read(&file.path())?), None),
            None => (None, None),
        };
        let frame = serde_json::to_string(&CommandFrame { id, command, file }).map_err(Problem::bad_request)?;
        if frame.len() > MAX_COMMAND_BYTES {
            return Err(RemoteProblem::RemoteTooLarge { limit_megabytes: MAX_CARRIED_MEGABYTES }.into());
        }
        Ok(OpenRequest { id, frame: frame.into(), writes, may_have_arrived: false })
    }

    fn receive(&mut self, text: &str) {
        let Ok(EventFrame { id, mut event, file }) = serde_json::from_str(text) else { return self.unreadable(text) };
        if let Some(place) = &mut self.place {
            place.after = id;
        }
        if let Event::Reply { request, result } = &mut event {
            // A request that was sent again may be answered again.
            let Some(open) = self.close(*request) else { return };
            if let Some(Err(problem)) = open.writes.zip(file).map(|(path, file)| files::write(&path, &file)) {
                *result = Err(problem.into());
            }
        }
        (self.sink)(event);
    }

    /// Nobody may be left waiting for a reply that came but could not be read.
    fn unreadable(&mut self, text: &str) {
        let frame: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        if let Some(open) = frame["event"]["reply"]["request"].as_u64().and_then(|id| self.close(RequestId(id))) {
            self.fail(open.id, socket::dropped("a reply could not be read"));
        }
    }

    fn close(&mut self, id: RequestId) -> Option<OpenRequest> {
        self.open.extract_if(.., |open| open.id == id).next()
    }

    fn fail(&self, request: RequestId, problem: Problem) {
        (self.sink)(Event::Reply { request, result: Err(problem) });
    }

    fn tell(&self, event: LinkEvent) {
        (self.sink)(Event::Link(event));
    }
}

/// Whether trying again cannot help.
fn is_lasting(problem: &Problem) -> bool {
    use AgentProblem::{CertificateChanged, Forbidden, HostRefused, KeyRefused, UntrustedCertificate};
    matches!(
        problem,
        Problem::Agent(
            KeyRefused { .. }
                | Forbidden { .. }
                | HostRefused { .. }
                | CertificateChanged { .. }
                | UntrustedCertificate { .. }
        ) | Problem::Remote(RemoteProblem::RemoteVersion { .. })
    )
}
