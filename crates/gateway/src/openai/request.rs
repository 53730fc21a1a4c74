//! From a request for a completion to what the engine is asked.

use plenum_engine::Ask;
use plenum_protocol::{
    AgentName, AgentSettings, Attachment, Channel, Content, JsonCount, Part, ReasoningEffort, Speaker, ToolSpec, Turn,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::stop::Stops;
use crate::{Refusal, access};

const MAX_STOPS: usize = 16;
const MAX_STOP_BYTES: usize = 256;
/// About what providers charge for one.
const IMAGE_TOKENS: u64 = 1000;

#[derive(Deserialize)]
pub struct Request {
    model: Option<String>,
    messages: Vec<Message>,
    stream: Option<bool>,
    stream_options: Option<StreamOptions>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    max_tokens: Option<u32>,
    max_completion_tokens: Option<u32>,
    reasoning_effort: Option<String>,
    response_format: Option<Value>,
    tools: Option<Vec<Tool>>,
    tool_choice: Option<Value>,
    stop: Option<Stop>,
    n: Option<u32>,
}

#[derive(Deserialize)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a string or a list of strings")]
enum Stop {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
struct Message {
    role: Role,
    #[serde(default)]
    content: Value,
    reasoning_content: Option<String>,
    tool_calls: Option<Vec<ToolCall>>,
    tool_call_id: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    #[serde(alias = "developer")]
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Deserialize)]
struct ToolCall {
    id: String,
    function: Called,
    #[serde(default)]
    extra_content: Value,
}

#[derive(Deserialize)]
struct Called {
    name: String,
    arguments: String,
}

#[derive(Deserialize)]
struct Tool {
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    description: Option<String>,
    parameters: Option<Value>,
}

/// How the client wants its answer.
pub struct Wishes {
    pub stream: bool,
    pub usage: bool,
    pub stop: Stops,
}

impl Request {
    pub fn read(body: &[u8]) -> Result<Self, Refusal> {
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        // Tracking the path costs time, so only a request that is wrong pays for it.
        serde_json::from_slice(body).map_err(|error| {
            let located = serde_path_to_error::deserialize::<_, Self>(&mut serde_json::Deserializer::from_slice(body));
            let cause = located.err().filter(|_| error.is_data()).map_or(error.to_string(), |error| error.to_string());
            Refusal::bad_request(format!("the body is not a valid request: {cause}"))
        })
    }

    pub fn into_ask(self, default_agent: Option<&AgentName>) -> Result<(Ask, Wishes), Refusal> {
        let named = self.model.as_deref().filter(|model| !model.is_empty()).map(AgentName::from);
        let agent =
            named.or_else(|| default_agent.cloned()).ok_or_else(|| Refusal::bad_request("`model` is missing"))?;
        if self.n.is_some_and(|count| count != 1) {
            return Err(Refusal::bad_request("`n` must be 1"));
        }
        // They are JSON within strings, which some codecs parse.
        let calls = self.messages.iter().flat_map(|message| message.tool_calls.iter().flatten());
        access::check_values(calls.map(|call| JsonCount::of(call.function.arguments.as_bytes())).sum())?;
        let (mut instructions, mut turns) = (Vec::new(), Vec::new());
        for message in self.messages {
            match message.role {
                Role::System => instructions.push(text_of(message.content)?),
                _ => add(&mut turns, message.into_turn()?),
            }
        }
        if turns.iter().all(|turn| turn.parts.is_empty()) {
            return Err(Refusal::bad_request("`messages` holds nothing to answer"));
        }
        let mut tools = Vec::from_iter(self.tools.into_iter().flatten().map(ToolSpec::from));
        instructions.extend(choose(&mut tools, self.tool_choice.unwrap_or_default())?);
        let settings = AgentSettings {
            system_prompt: instructions.join("\n\n"),
            temperature: within("temperature", self.temperature, 2.0)?,
            top_p: within("top_p", self.top_p, 1.0)?,
            max_tokens: self.max_completion_tokens.or(self.max_tokens),
            reasoning_effort: self.reasoning_effort.as_deref().map(effort).transpose()?,
            reply_schema: schema(self.response_format.unwrap_or_default())?,
            ..AgentSettings::default()
        };
        if settings.max_tokens == Some(0) {
            return Err(Refusal::bad_request("`max_tokens` must be at least 1"));
        }
        let wishes = Wishes {
            stream: self.stream.unwrap_or_default(),
            usage: self.stream_options.is_some_and(|options| options.include_usage == Some(true)),
            stop: stops(self.stop)?,
        };
        Ok((Ask { settings, tools, ..Ask::new("openai", agent, turns) }, wishes))
    }
}

/// The results of one round's tools make one turn.
fn add(turns: &mut Vec<Turn>, turn: Turn) {
    let is_result = |part: &Part| matches!(part.content, Content::ToolResult { .. });
    match turns.last_mut() {
        Some(last) if last.speaker == turn.speaker && last.parts.last().is_some_and(is_result) => {
            last.parts.extend(turn.parts);
        }
        _ => turns.push(turn),
    }
}

impl Message {
    fn into_turn(self) -> Result<Turn, Refusal> {
        match self.role {
            Role::System | Role::User => Ok(Turn { speaker: Speaker::Person, parts: parts_of(self.content)? }),
            Role::Tool => {
                let call_id = self.tool_call_id.ok_or_else(|| Refusal::bad_request("`tool_call_id` is missing"))?;
                let result = Content::ToolResult { call_id, text: text_of(self.content)? };
                Ok(Turn { speaker: Speaker::Person, parts: vec![result.into()] })
            }
            Role::Assistant => {
                let reasoning = self.reasoning_content.map(|text| Part::streamed(Channel::Reasoning, text));
                let calls = self.tool_calls.into_iter().flatten().map(Part::from);
                let parts = reasoning.into_iter().chain(parts_of(self.content)?).chain(calls);
                Ok(Turn { speaker: Speaker::Agent, parts: parts.collect() })
            }
        }
    }
}

impl From<ToolCall> for Part {
    fn from(ToolCall { id, function: Called { name, arguments }, extra_content }: ToolCall) -> Self {
        Self { content: Content::ToolCall { id, name, arguments }, opaque: extra_content.get("plenum").cloned() }
    }
}

impl From<Tool> for ToolSpec {
    fn from(Tool { function: Function { name, description, parameters } }: Tool) -> Self {
        let parameters = parameters.unwrap_or_else(|| json!({"type": "object", "properties": {}}));
        Self { name, description: description.unwrap_or_default(), parameters }
    }
}

fn parts_of(content: Value) -> Result<Vec<Part>, Refusal> {
    match content {
        Value::Null => Ok(Vec::new()),
        Value::String(text) => Ok(Vec::from_iter((!text.is_empty()).then(|| Part::text(text)))),
        Value::Array(pieces) => pieces.iter().map(part_of).collect(),
        _ => Err(Refusal::bad_request("`content` must be a string or a list of parts")),
    }
}

fn part_of(piece: &Value) -> Result<Part, Refusal> {
    let part = match piece["type"].as_str() {
        Some(kind @ ("text" | "refusal")) => piece[kind].as_str().map(Part::text),
        Some("image_url") => Some(image(piece["image_url"]["url"].as_str().unwrap_or_default())?),
        _ => None,
    };
    part.ok_or_else(|| Refusal::bad_request("a part of `content` must be a `text` or an `image_url`"))
}

/// An address is refused, since fetching it would let any key reach the gateway's network.
fn image(url: &str) -> Result<Part, Refusal> {
    let data = url.strip_prefix("data:").and_then(|data| data.split_once(";base64,"));
    let Some((media_type, base64)) = data.filter(|(media_type, _)| media_type.starts_with("image/")) else {
        return Err(Refusal::bad_request("an image must be given as data:image/…;base64,…"));
    };
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || byte.is_ascii_whitespace() || b"+/-_=".contains(&byte);
    if base64.is_empty() || !base64.bytes().all(is_base64) {
        return Err(Refusal::bad_request("an image's data is not Base64"));
    }
    let (name, bytes) = ("image".to_owned(), base64.len() as u64 / 4 * 3);
    let file = Attachment { name, media_type: media_type.to_owned(), blob: String::new(), bytes, tokens: IMAGE_TOKENS };
    let mut part = Part::from(Content::File(file));
    part.load_image(base64.to_owned());
    Ok(part)
}

fn text_of(content: Value) -> Result<String, Refusal> {
    let only_text = || Refusal::bad_request("only a user's message may hold an image");
    parts_of(content)?.iter().map(|part| part.on(Channel::Text).ok_or_else(only_text)).collect()
}

/// Keeps the tools that may be called. Few servers can force a call, so that is returned as an instruction.
fn choose(tools: &mut Vec<ToolSpec>, choice: Value) -> Result<Option<String>, Refusal> {
    match (choice.as_str(), choice["function"]["name"].as_str()) {
        _ if choice.is_null() => return Ok(None),
        (Some("auto"), _) => return Ok(None),
        (Some("none"), _) => {
            tools.clear();
            return Ok(None);
        }
        (Some("required"), _) => {}
        (None, Some(name)) => tools.retain(|tool| tool.name == name),
        _ => return Err(Refusal::bad_request("`tool_choice` must be none, auto, required or a function")),
    }
    if tools.is_empty() {
        return Err(Refusal::bad_request("`tool_choice` asks for a tool that is not in `tools`"));
    }
    Ok(Some("Reply by calling one of your tools.".into()))
}

fn within(name: &str, value: Option<f64>, highest: f64) -> Result<Option<f64>, Refusal> {
    let fits = value.is_none_or(|value| (0.0..=highest).contains(&value));
    if fits { Ok(value) } else { Err(Refusal::bad_request(format!("`{name}` must be from 0 to {highest}"))) }
}

fn effort(word: &str) -> Result<ReasoningEffort, Refusal> {
    match word {
        "none" => Ok(ReasoningEffort::Off),
        "minimal" => Ok(ReasoningEffort::Low),
        "xhigh" | "max" => Ok(ReasoningEffort::High),
        _ => word.parse().map_err(|_| Refusal::bad_request("`reasoning_effort` must be none, low, medium or high")),
    }
}

fn schema(format: Value) -> Result<Option<Value>, Refusal> {
    let given = &format["json_schema"]["schema"];
    match format["type"].as_str() {
        _ if format.is_null() => Ok(None),
        Some("text") => Ok(None),
        Some("json_object") => Ok(Some(json!({"type": "object"}))),
        Some("json_schema") if given.is_object() => Ok(Some(given.clone())),
        _ => Err(Refusal::bad_request("`response_format` must be text, json_object, or json_schema with a schema")),
    }
}

fn stops(stop: Option<Stop>) -> Result<Stops, Refusal> {
    let texts = match stop {
        None => Vec::new(),
        Some(Stop::One(text)) => vec![text],
        Some(Stop::Several(texts)) => texts,
    };
    if texts.len() > MAX_STOPS || texts.iter().any(|text| text.len() > MAX_STOP_BYTES) {
        return Err(Refusal::bad_request(format!("`stop` takes {MAX_STOPS} strings of {MAX_STOP_BYTES} bytes")));
    }
    Ok(Stops::new(texts))
}
