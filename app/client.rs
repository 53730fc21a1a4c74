//! A blocking client of an engine, in this process or behind a gateway.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    time::Duration,
};

use anyhow::{Context, Result, bail};
use plenum_engine::{Config, Engine};
use plenum_protocol::{
    AgentName, Command, Event, EventSink, FromReply, Link, Page, Reply, Request, RequestId, Role, Run,
};

use crate::{download, remote};

const PAGE_SIZE: usize = 100;

/// Boxed, so that a session is compiled once and not for each command.
type Work<'a> = Box<dyn FnOnce(&mut Client) -> Result<()> + 'a>;

/// Runs `work` between the start of an engine and its end, which saves what is left.
pub fn with_engine(work: impl FnOnce(&Arc<Engine>) -> Result<()>) -> Result<()> {
    if remote::chosen().is_some() {
        return Err(remote::only_local());
    }
    let engine = Arc::new(Engine::start(Config::default()));
    let outcome = work(&engine);
    match (outcome, engine.shut_down()) {
        (outcome, Ok(())) => outcome,
        (Ok(()), Err(unsaved)) => bail!("not saved: {unsaved}"),
        (Err(error), Err(unsaved)) => bail!("{error:#}\nAlso, not saved: {unsaved}"),
    }
}

pub fn expected<T: FromReply>(reply: Reply) -> Result<T> {
    T::from_reply(reply).context("the engine gave the wrong kind of reply")
}

pub enum Signal {
    Event(Box<Event>),
    Interrupt,
}

pub struct Client {
    link: Box<dyn Link>,
    /// `None` once Ctrl+C is caught.
    interrupts: Option<Sender<Signal>>,
    signals: Receiver<Signal>,
    /// What arrived while a reply was awaited.
    backlog: VecDeque<Signal>,
    requests_sent: u64,
    has_told_unsaved: bool,
    /// The agents of the conversations read so far. Going on with one is no request to download its models again.
    pub seated: Vec<AgentName>,
    /// Ctrl+C has been passed on by [`Self::next`].
    pub was_interrupted: bool,
    /// With no terminal, a question is waited on rather than left in the inbox.
    pub waits_for_people: bool,
    pub keyboard: crate::questions::Keyboard,
}

impl Client {
    pub fn session(work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        Self::serve(Box::new(work))
    }

    fn serve(work: Work) -> Result<()> {
        if let Some(remote) = remote::chosen() {
            return work(&mut Self::new(|sink| plenum_remote::connect(remote.clone(), sink)));
        }
        with_engine(|engine| work(&mut Self::local(engine)))
    }

    pub fn local(engine: &Engine) -> Self {
        let mut client = Self::new(|sink| engine.connect(Role::System, sink));
        // A person at a shell has picked a folder by being in it.
        if let Ok(folder) = crate::input::folder(".") {
            client.send(plenum_protocol::ConnectionCommand::WorkIn { folder });
        }
        client
    }

    fn new(connect: impl FnOnce(EventSink) -> Box<dyn Link>) -> Self {
        // The engine must never wait for a slow reader. Its limits on answers bound this queue.
        let (sender, signals) = mpsc::channel();
        let events = sender.clone();
        Self {
            // A send fails only once the command is over, when nobody needs the event.
            link: connect(Box::new(move |event| drop(events.send(Signal::Event(Box::new(event)))))),
            interrupts: Some(sender),
            signals,
            backlog: VecDeque::new(),
            requests_sent: 0,
            has_told_unsaved: false,
            seated: Vec::new(),
            was_interrupted: false,
            waits_for_people: false,
            keyboard: Default::default(),
        }
    }

    /// From here on Ctrl+C and termination arrive as [`Signal::Interrupt`], instead of ending the process.
    pub fn catch_interrupts(&mut self) -> Result<()> {
        let Some(sender) = self.interrupts.take() else { return Ok(()) };
        ctrlc::set_handler(move || drop(sender.send(Signal::Interrupt))).context("could not listen for Ctrl+C")
    }

    pub fn start_run(&mut self, start: impl Into<Command>) -> Result<Run> {
        self.catch_interrupts()?;
        self.request(start)
    }

    /// A built-in model that the command names is downloaded first.
    pub fn request<T: FromReply>(&mut self, command: impl Into<Command>) -> Result<T> {
        expected(self.ask(command.into())?)
    }

    fn ask(&mut self, mut command: Command) -> Result<Reply> {
        download::prepare(&mut command, self)?;
        let id = self.send(command);
        self.wait_for(id, &mut |_| Ok(()))
    }

    pub fn send(&mut self, command: impl Into<Command>) -> RequestId {
        self.requests_sent += 1;
        let id = RequestId(self.requests_sent);
        self.link.send(Request { id, command: command.into() });
        id
    }

    /// Waits for the reply to `id`. Events before it are shown to `watch`, and stay for [`Self::next`].
    pub fn reply<T: FromReply>(&mut self, id: RequestId, mut watch: impl FnMut(&Event) -> Result<()>) -> Result<T> {
        expected(self.wait_for(id, &mut watch)?)
    }

    fn wait_for(&mut self, id: RequestId, watch: &mut dyn FnMut(&Event) -> Result<()>) -> Result<Reply> {
        let mut earlier = std::mem::take(&mut self.backlog);
        loop {
            let signal = earlier.pop_front().map_or_else(|| self.signals.recv(), Ok)?;
            let Signal::Event(event) = signal else {
                self.backlog.push_back(signal);
                continue;
            };
            match *event {
                Event::Reply { request, result } if request == id => {
                    self.backlog.append(&mut earlier);
                    if let Ok(Reply::Conversation(read)) = &result {
                        self.seated.extend(read.outline.columns.iter().map(|column| column.agent.clone()));
                    }
                    return Ok(result?);
                }
                _ => watch(&event)?,
            }
            self.backlog.push_back(Signal::Event(event));
        }
    }

    /// `None` if nothing arrives within `patience`.
    pub fn next(&mut self, patience: Duration) -> Result<Option<Signal>> {
        match self.backlog.pop_front().map_or_else(|| self.signals.recv_timeout(patience), Ok) {
            Err(RecvTimeoutError::Timeout) => Ok(None),
            signal => {
                self.was_interrupted |= matches!(signal, Ok(Signal::Interrupt));
                if let Ok(Signal::Event(event)) = &signal {
                    remote::check(event)?;
                    // A run waits for as long as it cannot be stored.
                    if let Event::NotSaved(Some(problem)) = &**event
                        && !std::mem::replace(&mut self.has_told_unsaved, true)
                    {
                        crate::output::notice(format_args!("not saved yet, and tried again until it is: {problem}"));
                    }
                }
                Ok(Some(signal?))
            }
        }
    }

    /// Waits up to `patience` for more, then looks through all that [`Self::next`] has yet to give.
    pub fn peek<T>(&mut self, patience: Duration, pick: impl FnMut(&Signal) -> Option<T>) -> Option<T> {
        self.backlog.extend(self.signals.recv_timeout(patience).into_iter().chain(self.signals.try_iter()));
        self.backlog.iter().find_map(pick)
    }

    /// The first `limit` items of a paged list, or all. `page` makes the command from a cursor and a page size.
    pub fn list<T, C>(&mut self, limit: Option<usize>, page: impl Fn(Option<String>, u32) -> C) -> Result<Vec<T>>
    where
        Page<T>: FromReply,
        C: Into<Command>,
    {
        let limit = limit.unwrap_or(usize::MAX);
        let (mut all, mut after) = (Vec::new(), None);
        while all.len() < limit {
            let Page { items, next } = self.request(page(after, PAGE_SIZE.min(limit - all.len()) as u32))?;
            all.extend(items);
            after = next;
            if after.is_none() {
                break;
            }
        }
        Ok(all)
    }
}
