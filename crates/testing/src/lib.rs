//! Fake servers for tests: an OpenAI-compatible one here, and agents in modules. Only ever a dev-dependency.
//!
//! Each listens on a free loopback port, answers one request a connection, and closes the port when dropped.

mod a2a;
pub mod bench;
mod channels;
mod fuzz;
mod hercules;
mod mcp;
pub mod program;
mod releases;
mod repository;
mod signed_mcp;
mod temporal;
mod tracker;
mod wire;

use std::{
    io::{self, Write},
    net::TcpStream,
    sync::Arc,
    thread,
    time::Duration,
};

pub use a2a::{A2aReply, FakeA2a};
pub use channels::{FakeChannel, Post};
pub use fuzz::{fuzz, fuzz_json, fuzz_text};
pub use hercules::{FakeHercules, FakeWorkflowServer, HerculesState, Hold, WorkflowServerState};
pub use mcp::fake_mcp_server;
use parking_lot::Mutex;
pub use releases::FakeReleases;
pub use repository::Repository;
use serde_json::{Value, json};
pub use signed_mcp::FakeSignedMcp;
pub use temporal::TemporalServer;
pub use tracker::FakeTracker;
pub use wire::{Listener, Received};

/// What a fake model does with one chat request.
#[derive(Clone, Debug)]
pub struct Reply {
    status: u16,
    content_type: &'static str,
    writes: Vec<Vec<u8>>,
    stays_open: bool,
    pause: Duration,
}

impl Reply {
    /// Streams `text` a word at a time, and reports 7 input tokens and one output token a word.
    pub fn text(text: &str) -> Self {
        Self::reasoned("", text)
    }

    pub fn reasoned(reasoning: &str, text: &str) -> Self {
        let mut events: Vec<_> = words("reasoning_content", reasoning).chain(words("content", text)).collect();
        let usage = json!({"prompt_tokens": 7, "completion_tokens": events.len()});
        let last = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage});
        events.push(format!("data: {last}\n\ndata: [DONE]\n\n"));
        Self::stream(events)
    }

    /// Calls these tools at once. Arguments that are a JSON string go as that text, which so may be malformed.
    pub fn calls(calls: &[(&str, Value)]) -> Self {
        let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
            let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
            json!({"index": index, "id": format!("call{index}"), "function": {"name": name, "arguments": arguments}})
        };
        let delta = json!({"tool_calls": Value::from_iter(calls.iter().enumerate().map(call))});
        let usage = json!({"prompt_tokens": 7, "completion_tokens": calls.len()});
        let chunk = json!({"choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls"}], "usage": usage});
        Self::stream([format!("data: {chunk}\n\ndata: [DONE]\n\n")])
    }

    /// Streams `text`, then stays open until the client leaves.
    pub fn hang_after(text: &str) -> Self {
        Self::stream(words("content", text)).left_open()
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, &json!({"error": {"message": message}}))
    }

    /// An event stream of exactly these bytes, one write each.
    pub fn stream(writes: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        let writes = writes.into_iter().map(Into::into).collect();
        Self { status: 200, content_type: "text/event-stream", writes, stays_open: false, pause: Duration::ZERO }
    }

    pub fn left_open(self) -> Self {
        Self { stays_open: true, ..self }
    }

    /// With a pause after each write.
    pub fn paced(self, pause: Duration) -> Self {
        Self { pause, ..self }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self { status, content_type: "application/json", ..Self::stream([body.to_string()]) }
    }

    fn send(&self, mut client: &TcpStream) -> io::Result<()> {
        let Self { status, content_type, .. } = self;
        let head = format!("HTTP/1.1 {status} Fake\r\nContent-Type: {content_type}\r\nConnection: close\r\n\r\n");
        client.write_all(head.as_bytes())?;
        self.writes.iter().try_for_each(|bytes| client.write_all(bytes).map(|()| thread::sleep(self.pause)))?;
        if self.stays_open {
            io::copy(&mut client, &mut io::sink())?;
        }
        Ok(())
    }
}

/// The event that carries `text` in the delta's `field`, such as `content`.
pub fn delta_event(field: &str, text: &str) -> String {
    format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": {field: text}}]}))
}

/// The text of a chat request's last message.
pub fn last_prompt(request: &Value) -> &str {
    let last = request["messages"].as_array().and_then(|messages| messages.last());
    last.and_then(|message| message["content"].as_str()).expect("the request should end with a text message")
}

/// What tools gave back in a chat request, oldest first.
pub fn tool_results(request: &Value) -> Vec<String> {
    let results = request["messages"].as_array().into_iter().flatten().filter(|message| message["role"] == "tool");
    results.map(|message| message["content"].as_str().unwrap_or_default().to_owned()).collect()
}

fn words<'a>(field: &'a str, text: &'a str) -> impl Iterator<Item = String> + 'a {
    text.split_inclusive(' ').map(move |word| delta_event(field, word))
}

pub struct FakeModels {
    listener: Listener,
    server: Arc<Server>,
}

struct Server {
    models: Value,
    reply: Box<dyn Fn(&Value) -> Reply + Send + Sync>,
    key: Mutex<Option<String>>,
    requests: Mutex<Vec<Value>>,
}

impl FakeModels {
    /// `reply` gets each chat request's body, on a thread of its own, so it may block.
    pub fn start(models: &[&str], reply: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> Self {
        let server = Arc::new(Server {
            models: models.iter().map(|model| json!({"id": model, "object": "model"})).collect(),
            reply: Box::new(reply),
            key: Mutex::default(),
            requests: Mutex::default(),
        });
        let serving = Arc::clone(&server);
        Self { listener: Listener::start(0, move |request, client| serving.serve(&request, client)), server }
    }

    /// Offers the model `m`, which makes these tool calls, one a round, and then says “Finished.”
    pub fn calling(steps: &[(&'static str, Value)]) -> Self {
        let steps = steps.to_vec();
        Self::start(&["m"], move |request| match steps.get(tool_results(request).len()) {
            Some(step) if request["tools"].is_array() => Reply::calls(std::slice::from_ref(step)),
            _ => Reply::text("Finished."),
        })
    }

    /// Those of the latest request.
    pub fn tool_results(&self) -> Vec<String> {
        self.server.requests.lock().last().map(tool_results).unwrap_or_default()
    }

    /// From now on, every request without this bearer key gets a 401 that repeats the key it did send.
    pub fn require_key(&self, key: &str) {
        *self.server.key.lock() = Some(key.to_owned());
    }

    /// Such as `http://127.0.0.1:40000`, without `/v1`.
    pub fn url(&self) -> String {
        self.listener.url()
    }

    pub fn port(&self) -> u16 {
        self.listener.address.port()
    }

    /// Waits until all who have connected are served, so that a killed client's last request is counted.
    pub fn settle(&self) {
        self.listener.settle();
    }

    /// The bodies of the chat requests let in so far, oldest first.
    pub fn requests(&self) -> Vec<Value> {
        self.server.requests.lock().clone()
    }
}

impl Server {
    fn serve(&self, request: &Received, client: &TcpStream) -> io::Result<()> {
        let bearer = request.header("authorization").and_then(|value| value.strip_prefix("Bearer "));
        let sent_key = bearer.unwrap_or_default();
        let refused = self.key.lock().as_ref().is_some_and(|key| key != sent_key);
        let reply = match [request.method.as_str(), request.path.as_str()] {
            _ if refused => Reply::error(401, &format!("Invalid API key: {sent_key}")),
            ["GET", "/v1/models"] => Reply::json(200, &json!({"object": "list", "data": self.models})),
            ["POST", "/v1/chat/completions" | "/v1/embeddings"] => {
                let request: Value = serde_json::from_slice(&request.body)?;
                self.requests.lock().push(request.clone());
                (self.reply)(&request)
            }
            _ => Reply::error(404, "no such route"),
        };
        reply.send(client)
    }
}
