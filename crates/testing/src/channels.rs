//! Fake chat platforms. Each speaks its platform's protocol on the wire, and all are driven alike.
//!
//! An event is delivered until it is acknowledged. A request that the platform would refuse is refused.

mod dingtalk;
mod discord;
mod feishu;
mod slack;
mod telegram;

use std::{
    io::{self, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use serde_json::Value;
use tokio_tungstenite::tungstenite::{Message, WebSocket, handshake::derive_accept_key, protocol::Role};

use crate::{Listener, Received};

/// Only a test that would otherwise hang ever waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const SOCKET: &str = "/socket";

/// A message of the bot's.
#[derive(Clone, Debug, Default)]
pub struct Post {
    /// `@` and a person, or [`FakeChannel::GROUP`].
    pub chat: String,
    /// What it said after each edit.
    pub versions: Vec<String>,
    /// Each label, and what the platform sends back for it.
    pub buttons: Vec<(String, Value)>,
    /// Whether any version would have notified somebody by a mention.
    pub pings: bool,
    /// DingTalk shows it as still being written.
    pub is_unfinished: bool,
    id: String,
}

impl Post {
    pub fn text(&self) -> &str {
        self.versions.last().map_or("", String::as_str)
    }

    fn new(chat: String, text: &Value, pings: bool) -> Self {
        Self { chat, versions: vec![text_of(text)], pings, ..Self::default() }
    }
}

struct Said<'a> {
    number: usize,
    person: &'a str,
    is_in_group: bool,
    mentions_bot: bool,
    text: &'a str,
}

type Response = (u16, Value);

trait Protocol: Send + Sync {
    fn credentials(&self) -> &'static [&'static str];
    fn serve(&self, request: &Received, state: &mut State) -> Option<Response>;
    /// The header that says to wait a second, and the body.
    fn too_fast(&self) -> (&'static str, Value);
    fn message(&self, said: Said) -> Value;
    fn press(&self, number: usize, person: &str, post: &Post, button: &Value) -> Value;

    /// What a new socket is sent first.
    fn greeting(&self, state: &mut State) -> Option<Message> {
        state.is_listening = true;
        None
    }

    /// The event at `index`, for the socket.
    fn frames(&self, _index: usize, _event: &Value) -> Vec<Message> {
        Vec::new()
    }

    fn receive(&self, _frame: &[u8], _state: &mut State) -> Option<Message> {
        None
    }
}

#[derive(Default)]
struct State {
    socket_url: String,
    /// Each with whether it has been acknowledged.
    events: Vec<(Value, bool)>,
    posts: Vec<Post>,
    /// It rises to end the connection that is open.
    connection: usize,
    is_listening: bool,
    /// Only the latest token is good.
    tokens_given: usize,
    throttles_next: bool,
    throttled_until: Option<Instant>,
    was_hurried: bool,
    is_restricted: bool,
}

impl State {
    fn acknowledge(&mut self, index: &str) {
        if let Some((_, is_acknowledged)) = index.parse().ok().and_then(|index: usize| self.events.get_mut(index)) {
            *is_acknowledged = true;
        }
    }

    /// Returns its id, which is a number unless it brings its own.
    fn post(&mut self, mut post: Post) -> String {
        if post.id.is_empty() {
            post.id = (self.posts.len() + 1).to_string();
        }
        self.posts.push(post.clone());
        post.id
    }

    fn edit(&mut self, id: &str, new: Post) -> Option<()> {
        let post = self.posts.iter_mut().find(|post| post.id == id)?;
        post.versions.extend(new.versions);
        (post.buttons, post.pings) = (new.buttons, post.pings || new.pings);
        post.is_unfinished = new.is_unfinished;
        Some(())
    }

    fn new_token(&mut self) -> String {
        self.tokens_given += 1;
        self.token()
    }

    fn token(&self) -> String {
        format!("t-{}", self.tokens_given)
    }
}

struct Platform {
    protocol: Box<dyn Protocol>,
    state: Mutex<State>,
    changed: Condvar,
}

pub struct FakeChannel {
    listener: Listener,
    platform: Arc<Platform>,
}

impl FakeChannel {
    pub const GROUP: &str = "5000";

    /// `kind` is as on the command line. People's ids are numbers.
    pub fn start(kind: &str) -> Self {
        let protocol: Box<dyn Protocol> = match kind {
            "telegram" => Box::new(telegram::Telegram),
            "discord" => Box::new(discord::Discord),
            "slack" => Box::new(slack::Slack),
            "feishu" => Box::new(feishu::Feishu),
            "dingtalk" => Box::new(dingtalk::Dingtalk),
            _ => panic!("there is no fake of {kind}"),
        };
        let platform = Arc::new(Platform { protocol, state: Mutex::default(), changed: Condvar::new() });
        let serving = platform.clone();
        let listener = Listener::start(0, move |request, client| match request.header("sec-websocket-key") {
            Some(key) if request.path.starts_with(SOCKET) => serving.serve_socket(key, client),
            _ => serving.serve_request(&request, client),
        });
        platform.state.lock().socket_url = format!("ws://{}{SOCKET}", listener.address);
        Self { listener, platform }
    }

    pub fn url(&self) -> String {
        self.listener.url()
    }

    pub fn credentials(&self) -> &'static [&'static str] {
        self.platform.protocol.credentials()
    }

    /// Writes to the bot directly.
    pub fn say(&self, person: &str, text: &str) {
        self.emit(|protocol, number| {
            protocol.message(Said { number, person, is_in_group: false, mentions_bot: false, text })
        });
    }

    pub fn say_in_group(&self, person: &str, mentions_bot: bool, text: &str) {
        self.emit(|protocol, number| protocol.message(Said { number, person, is_in_group: true, mentions_bot, text }));
    }

    #[track_caller]
    pub fn press(&self, person: &str, post: &Post, label: &str) {
        let (_, button) =
            post.buttons.iter().find(|(known, _)| known == label).expect("the post should have the button");
        self.emit(|protocol, number| protocol.press(number, person, post, button));
    }

    /// Delivers an event that the test has written out itself.
    pub fn send_raw(&self, event: Value) {
        self.emit(|_, _| event);
    }

    fn emit(&self, event: impl FnOnce(&dyn Protocol, usize) -> Value) {
        self.platform
            .change(|state| state.events.push((event(&*self.platform.protocol, state.events.len() + 1), false)));
    }

    /// Delivers every event so far once more.
    pub fn redeliver(&self) {
        self.platform.change(|state| {
            let again = Vec::from_iter(state.events.iter().map(|(event, _)| (event.clone(), false)));
            state.events.extend(again);
        });
    }

    pub fn hang_up(&self) {
        self.platform.change(|state| (state.connection, state.is_listening) = (state.connection + 1, false));
    }

    /// The token that was given last is no longer taken.
    pub fn expire_token(&self) {
        self.platform.change(State::new_token);
    }

    /// The next request that has a message's text is told to wait a second.
    pub fn throttle(&self) {
        self.platform.change(|state| state.throttles_next = true);
    }

    /// DingTalk refuses cards from now on, as to an app without the permission. Discord's bot has one session left for today.
    pub fn restrict(&self) {
        self.platform.change(|state| state.is_restricted = true);
    }

    /// Whether the bot was throttled, and then waited as it was told.
    pub fn was_obeyed(&self) -> bool {
        self.platform.change(|state| state.throttled_until.is_some() && !state.was_hurried)
    }

    pub fn posts(&self) -> Vec<Post> {
        self.platform.state.lock().posts.clone()
    }

    /// The first post in `chat` that holds `text`, once there is one.
    #[track_caller]
    pub fn wait_for(&self, chat: &str, text: &str) -> Post {
        self.wait_until(text, |state| {
            state.posts.iter().find(|post| post.chat == chat && post.text().contains(text)).cloned()
        })
    }

    #[track_caller]
    pub fn wait_until_all_is_finished(&self) {
        self.wait_until("end", |state| state.posts.iter().all(|post| !post.is_unfinished).then_some(()));
    }

    /// In any chat.
    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_until(text, |state| state.posts.iter().any(|post| post.text().contains(text)).then_some(()));
    }

    #[track_caller]
    pub fn wait_for_acknowledgements(&self) {
        self.wait_until("acknowledgements", |state| state.events.iter().all(|(_, is_so)| *is_so).then_some(()));
    }

    #[track_caller]
    fn wait_until<T>(&self, what: &str, pick: impl Fn(&State) -> Option<T>) -> T {
        let (mut state, deadline) = (self.platform.state.lock(), Instant::now() + PATIENCE);
        loop {
            if let Some(found) = pick(&state) {
                return found;
            }
            assert!(
                !self.platform.changed.wait_until(&mut state, deadline).timed_out(),
                "no {what:?} in {:#?}",
                state.posts
            );
        }
    }
}

impl Drop for FakeChannel {
    fn drop(&mut self) {
        self.hang_up();
    }
}

impl Platform {
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let value = change(&mut self.state.lock());
        self.changed.notify_all();
        value
    }

    /// A request that gets no response yet is a long poll.
    fn serve_request(&self, request: &Received, mut client: &TcpStream) -> io::Result<()> {
        let mut state = self.state.lock();
        let (connection, now, body) = (state.connection, Instant::now(), request.json());
        let has_text = ["text", "content", "cardData", "msgParam"].iter().any(|field| body.get(field).is_some());
        state.was_hurried |= has_text && state.throttled_until.is_some_and(|until| now < until);
        let (status, header, body) = if has_text && std::mem::take(&mut state.throttles_next) {
            state.throttled_until = Some(now + Duration::from_secs(1));
            let (header, body) = self.protocol.too_fast();
            (429, format!("{header}: 1\r\n"), body)
        } else {
            let mut is_waiting = false;
            loop {
                let response = self.protocol.serve(request, &mut state);
                if let Some((status, body)) = response {
                    break (status, String::new(), body);
                }
                // It may have acknowledged events. Two polls that woke each other for nothing would spin.
                if !std::mem::replace(&mut is_waiting, true) {
                    self.changed.notify_all();
                }
                self.changed.wait(&mut state);
                if state.connection != connection {
                    return Ok(());
                }
            }
        };
        drop(state);
        self.changed.notify_all();
        let head = format!("HTTP/1.1 {status} Fake\r\n{header}Content-Type: application/json\r\nConnection: close");
        client.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
    }

    /// A new socket takes the place of the one before.
    fn serve_socket(&self, key: &str, mut client: &TcpStream) -> io::Result<()> {
        let accept = derive_accept_key(key.as_bytes());
        let head = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket";
        client.write_all(format!("{head}\r\nSec-WebSocket-Accept: {accept}\r\n\r\n").as_bytes())?;
        let open = move || WebSocket::from_raw_socket(client, Role::Server, None);
        let (connection, greeting) = self.change(|state| {
            (state.connection, state.is_listening) = (state.connection + 1, false);
            (state.connection, self.protocol.greeting(state))
        });
        let mut reader = open();
        greeting.map_or(Ok(()), |greeting| reader.send(greeting)).map_err(io::Error::other)?;
        thread::scope(|scope| {
            scope.spawn(move || (self.deliver(connection, open()), client.shutdown(Shutdown::Both)));
            while let Ok(frame) = reader.read() {
                // Under the lock, so that no event overtakes the reply.
                self.change(|state| {
                    self.protocol.receive(&frame.into_data(), state).map(|reply| reader.send(reply).is_ok())
                });
            }
            self.change(|state| state.connection += usize::from(state.connection == connection));
        });
        Ok(())
    }

    fn deliver(&self, connection: usize, mut socket: WebSocket<&TcpStream>) -> Option<()> {
        let (mut state, mut next) = (self.state.lock(), 0);
        while state.connection == connection {
            match state.events.get(next).filter(|_| state.is_listening) {
                Some((event, is_acknowledged)) => {
                    let frames = if *is_acknowledged { Vec::new() } else { self.protocol.frames(next, event) };
                    frames.into_iter().try_for_each(|frame| socket.send(frame)).ok()?;
                    next += 1;
                }
                None => self.changed.wait(&mut state),
            }
        }
        Some(())
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// JSON that travels as a string in other JSON.
fn inner(value: &Value) -> Value {
    serde_json::from_str(value.as_str().unwrap_or_default()).unwrap_or_default()
}

fn frame(value: Value) -> Message {
    Message::text(value.to_string())
}
