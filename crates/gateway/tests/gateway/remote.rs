//! The remote link, through a line that can be cut.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use plenum_gateway::{Certificate, Server};
use plenum_protocol::{
    AgentProblem, Command, ConversationCommand, Entry, Event, FileCommand, FilePreview, FileSource, FromReply,
    InboxCommand, InboxId, KeyCommand, Link, LinkEvent, MAX_REQUEST_VALUES, Pixels, Problem, Prompt, RemoteProblem,
    Reply, Request, RequestId, RunCommand, Secret, SkillContent,
};
use plenum_remote::Remote;

use crate::harness::{Harness, eventually};

impl Harness {
    /// On another port.
    pub fn restart(&mut self) {
        let mut options = self.server.gateway().options.clone();
        options.listen.set_port(0);
        self.server = Server::start(self.engine.clone(), options).unwrap();
    }
}

struct Line {
    target: Mutex<SocketAddr>,
    open: Mutex<Vec<TcpStream>>,
    /// What the gateway says is thrown away.
    is_deaf: AtomicBool,
}

impl Line {
    fn to(target: SocketAddr) -> (Arc<Self>, String) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let line = Arc::new(Self { target: target.into(), open: Mutex::default(), is_deaf: false.into() });
        let (own, url) = (line.clone(), listener.local_addr().unwrap().to_string());
        thread::spawn(move || listener.incoming().flatten().for_each(|near| drop(own.clone().carry(near))));
        (line, url)
    }

    fn carry(self: Arc<Self>, mut near: TcpStream) -> io::Result<()> {
        let mut far = TcpStream::connect(*self.target.lock())?;
        self.open.lock().extend([near.try_clone()?, far.try_clone()?]);
        let (mut from, mut to) = (near.try_clone()?, far.try_clone()?);
        thread::spawn(move || io::copy(&mut from, &mut to));
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = far.read(&mut bytes)
                && (self.is_deaf.load(Ordering::SeqCst) || near.write_all(&bytes[..count]).is_ok())
            {}
        });
        Ok(())
    }

    fn cut(&self) {
        let mut open = self.open.lock();
        open.drain(..).for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
        self.is_deaf.store(false, Ordering::SeqCst);
    }
}

struct Client {
    link: Box<dyn Link>,
    events: mpsc::Receiver<Event>,
}

impl Client {
    fn new(url: &str, key: &str) -> Self {
        Self::of(Remote { url: url.into(), key: Secret::new(key), ..Default::default() })
    }

    fn of(remote: Remote) -> Self {
        let (sender, events) = mpsc::channel();
        Self { link: plenum_remote::connect(remote, Box::new(move |event| drop(sender.send(event)))), events }
    }

    fn events(&self) -> impl Iterator<Item = Event> {
        std::iter::repeat_with(|| self.events.recv_timeout(Duration::from_secs(60)).unwrap())
    }

    fn news(&self) -> LinkEvent {
        self.events().find_map(|event| if let Event::Link(news) = event { Some(news) } else { None }).unwrap()
    }

    fn ask(&self, id: u64, command: impl Into<Command>) -> Result<Reply, Problem> {
        self.link.send(Request { id: RequestId(id), command: command.into() });
        self.reply()
    }

    fn reply(&self) -> Result<Reply, Problem> {
        self.events()
            .find_map(|event| if let Event::Reply { result, .. } = event { Some(result) } else { None })
            .unwrap()
    }
}

fn question() -> Request {
    let prompt = Prompt { text: "hello".into(), files: Vec::new() };
    let ask = ConversationCommand::Ask { agent: "a/m".into(), settings: Default::default(), prompt };
    Request { id: RequestId(1), command: ask.into() }
}

#[test]
fn a_dropped_link_catches_up_and_asks_once() {
    let harness = Harness::start();
    let server = harness.echo();
    let (line, url) = Line::to(harness.server.address());
    let client = Client::new(&url, &harness.contribute);
    assert!(matches!(client.news(), LinkEvent::Connected(_)));
    line.is_deaf.store(true, Ordering::SeqCst);
    client.link.send(question());
    eventually(|| server.requests().pop());
    line.cut();

    let (mut sequences, mut replies) = (Vec::new(), 0);
    for event in client.events() {
        match event {
            Event::Run(event) if matches!(event.entry, Entry::Ended(_)) => break,
            Event::Run(event) => sequences.push(event.sequence),
            Event::Reply { result, .. } => replies += result.map(|_| 1).unwrap(),
            event => assert_ne!(event, Event::Link(LinkEvent::Outdated)),
        }
    }
    assert!(sequences.len() > 2 && sequences.iter().copied().eq(1..=sequences.len() as u64), "{sequences:?}");
    let Ok(Reply::Runs(runs)) = client.ask(2, RunCommand::List { after: None, limit: 9 }) else { panic!() };
    assert_eq!((replies, runs.items.len()), (1, 1));
}

#[test]
fn a_command_of_too_many_values_is_refused_by_its_id_and_a_files_bytes_are_one_value() {
    let harness = Harness::start();
    let client = Client::new(&harness.server.url(), &harness.system);
    let answer = InboxCommand::Answer { id: InboxId::generate(), answer: vec![0; MAX_REQUEST_VALUES].into() };
    assert!(client.ask(7, answer).unwrap_err().to_string().contains("JSON values"));
    assert!(client.ask(8, KeyCommand::List).is_ok());
    assert_eq!(serde_json::json!(SkillContent::Bytes(vec![0; 3])), serde_json::json!({"bytes": "AAAA"}));
}

#[test]
fn a_restart_is_told_and_a_revoked_key_closes_the_link() {
    let mut harness = Harness::start();
    let server = harness.echo();
    let (line, url) = Line::to(harness.server.address());
    let client = Client::new(&url, &harness.system);
    client.news();
    line.is_deaf.store(true, Ordering::SeqCst);
    client.link.send(question());
    eventually(|| server.requests().pop());
    harness.restart();
    *line.target.lock() = harness.server.address();
    line.cut();
    assert_eq!(client.reply(), Err(RemoteProblem::RemoteRestarted.into()));
    assert_eq!(client.news(), LinkEvent::Outdated);

    let client = Client::new(&harness.server.url(), &harness.system);
    client.news();
    harness.command::<()>(KeyCommand::Revoke { name: "system".into() });
    assert!(matches!(client.news(), LinkEvent::Lost(_)));
    assert!(matches!(client.news(), LinkEvent::Closed(Problem::Agent(AgentProblem::KeyRefused { .. }))));
    assert!(client.ask(1, RunCommand::Overview).is_err());
}

#[test]
fn files_travel_both_ways_over_tls() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let named = |name: &str| path(name).display().to_string();
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    std::fs::write(path("chain"), made.cert.pem()).unwrap();
    std::fs::write(path("key"), made.signing_key.serialize_pem()).unwrap();
    let harness =
        Harness::with(|options| options.certificate = Some(Certificate { chain: path("chain"), key: path("key") }));
    let mut remote = Remote { url: harness.server.url(), key: Secret::new(&harness.system), ..Default::default() };
    let refusal = Client::of(remote.clone()).ask(1, RunCommand::Overview);
    let Err(Problem::Agent(AgentProblem::UntrustedCertificate { fingerprint, .. })) = refusal else {
        panic!("{refusal:?}")
    };
    remote.options.pinned_certificate = Some(fingerprint);
    let client = Client::of(remote);

    std::fs::write(path("in.txt"), "notes").unwrap();
    let attach = |name| FileCommand::Attach(FileSource::Path(named(name)));
    let Ok(Reply::Attachment(file)) = client.ask(1, attach("in.txt")) else { panic!() };
    client.ask(2, FileCommand::Save { blob: file.blob, path: named("out.txt") }).unwrap();
    assert_eq!((file.name.as_str(), std::fs::read(path("out.txt")).unwrap()), ("in.txt", b"notes".into()));
    assert!(client.ask(3, attach("missing")).unwrap_err().to_string().contains(&named("missing")));
}

#[test]
fn a_large_screenshot_is_pasted_and_shown() {
    let harness = Harness::start();
    let client = Client::new(&harness.server.url(), &harness.system);
    let (width, height) = (3840, 3840);
    let pixels = Pixels { width, height, rgba: vec![255; (width * height * 4) as usize] };
    let pasted = client.ask(1, FileCommand::Attach(FileSource::Pixels { name: "shot.png".into(), pixels }));
    let Ok(Reply::Attachment(file)) = pasted else { panic!("{pasted:?}") };
    let shown = client.ask(2, FileCommand::Preview { blob: file.blob, max_side: 2000 }).unwrap();
    let Some(FilePreview::Image(shown)) = FilePreview::from_reply(shown) else { panic!() };
    assert_eq!((file.name.as_str(), shown.rgba.len()), ("shot.png", 2000 * 2000 * 4));
}

#[test]
fn another_version_and_another_server_are_named() {
    let greeting = r#"{"version":"9.9.0"}"#;
    let switched = "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n";
    let newer = [switched.as_bytes(), &[0x81, greeting.len() as u8], greeting.as_bytes()].concat();
    let stranger = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n".to_vec();
    for (reply, words) in [(newer, "Plenum 9.9.0, and this is Plenum 0."), (stranger, "is not a Plenum gateway")] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let client = Client::new(&listener.local_addr().unwrap().to_string(), "some-key");
        let (mut stream, _) = listener.accept().unwrap();
        assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
        stream.write_all(&reply).unwrap();
        let problem = client.ask(1, RunCommand::Overview).unwrap_err().to_string();
        assert!(problem.contains(words), "{problem}");
    }
}
