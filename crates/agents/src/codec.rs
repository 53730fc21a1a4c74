//! One codec for each wire format. A codec does no IO: it writes a request body and reads frames.

mod anthropic;
mod gemini;
mod ollama;
mod openai;
mod responses;

use std::collections::HashMap;

use plenum_protocol::{
    AgentEvent, AgentProblem, AgentSettings, Channel, Content, Kind, Notice, Part, ReasoningEffort, Speaker, ToolSpec,
    Turn, Usage,
};
use serde_json::{Value, json};

use crate::quirks::Quirks;

#[derive(Clone, Copy)]
pub struct Codec {
    write: fn(&Question) -> Value,
    pub decoder: fn() -> Box<dyn Decoder>,
}

impl Codec {
    pub fn of(kind: Kind) -> Result<Self, AgentProblem> {
        fn codec<D: Decoder + Default + 'static>(write: fn(&Question) -> Value) -> Result<Codec, AgentProblem> {
            Ok(Codec { write, decoder: || Box::<D>::default() })
        }
        match kind {
            Kind::Openai | Kind::Plenum => codec::<openai::Reader>(openai::request),
            Kind::OpenaiResponses => codec::<responses::Reader>(responses::request),
            Kind::Ollama => codec::<ollama::Reader>(ollama::request),
            Kind::Anthropic => codec::<anthropic::Reader>(anthropic::request),
            Kind::Gemini => codec::<gemini::Reader>(gemini::request),
            Kind::Hercules | Kind::A2a | Kind::Acp | Kind::Local => {
                Err(AgentProblem::NotModelServer { kind: kind.to_string() })
            }
        }
    }

    /// The exact body to send.
    pub fn request(&self, question: &Question) -> Value {
        without_unset((self.write)(question))
    }
}

pub struct Question<'a> {
    pub model: &'a str,
    /// As [`crate::history::tidy`] leaves them.
    pub turns: &'a [Turn],
    pub settings: &'a AgentSettings,
    pub quirks: &'a Quirks,
    pub tools: &'a [ToolSpec],
}

impl Question<'_> {
    fn system_prompt(&self) -> Option<&str> {
        Some(self.settings.system_prompt.as_str()).filter(|prompt| !prompt.trim().is_empty())
    }

    /// `None` without tools, since some servers refuse an empty list.
    fn declare(&self, write: impl Fn(&ToolSpec) -> Value) -> Option<Vec<Value>> {
        (!self.tools.is_empty()).then(|| self.tools.iter().map(write).collect())
    }

    /// As OpenAI's chat completions and Ollama take them.
    fn functions(&self) -> Option<Vec<Value>> {
        self.declare(|tool| json!({"type": "function", "function": tool}))
    }

    /// The tool behind each call's id, for formats whose results name the tool.
    fn tool_names(&self) -> HashMap<&str, &str> {
        let calls = self.turns.iter().flat_map(|turn| &turn.parts).filter_map(|part| match &part.content {
            Content::ToolCall { id, name, .. } => Some((id.as_str(), name.as_str())),
            _ => None,
        });
        calls.collect()
    }
}

pub trait Decoder: Send {
    fn read(&mut self, json: &str, output: &mut Output) -> Result<(), Fault>;

    /// Gives up what was held back until the answer was whole.
    fn finish(&mut self, _output: &mut Output) {}
}

pub enum Fault {
    /// The frame is the server's error.
    Reported,
    Unreadable,
}

impl From<serde_json::Error> for Fault {
    fn from(_: serde_json::Error) -> Self {
        Self::Unreadable
    }
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Progress {
    #[default]
    Writing,
    /// The answer is whole, but its token counts may follow.
    Finished,
    Closed,
}

/// What a decoder has read.
#[derive(Default)]
pub struct Output {
    pub events: Vec<AgentEvent>,
    pub progress: Progress,
    pub usage: Usage,
    /// Whether the server said why the answer ended.
    pub has_reason: bool,
    /// The channel of the last part, while more may be added to it.
    open_part: Option<Channel>,
}

impl Output {
    fn delta(&mut self, channel: Channel, text: Option<String>) {
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            self.open_part = Some(channel);
            self.events.push(AgentEvent::Delta(channel, text));
        }
    }

    /// Attaches provider data to the part being streamed on `channel`, or to an empty one.
    fn sign(&mut self, channel: Channel, opaque: Value) {
        self.events.push(match self.open_part.take() == Some(channel) {
            true => AgentEvent::Opaque(opaque),
            false => AgentEvent::Part(Part { opaque: Some(opaque), ..Part::streamed(channel, "") }),
        });
    }

    fn tool_call(&mut self, ToolCall { mut id, name, mut arguments, opaque }: ToolCall) {
        if id.is_empty() {
            // Mistral takes only ids of nine letters and digits. The end of a UUID is its random part.
            id = uuid::Uuid::now_v7().simple().to_string().split_off(23);
        }
        if arguments.trim().is_empty() {
            arguments = "{}".into();
        }
        self.open_part = None;
        self.events.push(AgentEvent::Part(Part { content: Content::ToolCall { id, name, arguments }, opaque }));
    }

    fn count(&mut self, input_tokens: Option<u64>, output_tokens: Option<u64>) {
        let usage = Usage {
            input_tokens: input_tokens.or(self.usage.input_tokens),
            output_tokens: output_tokens.or(self.usage.output_tokens),
        };
        if usage != std::mem::replace(&mut self.usage, usage) {
            self.events.push(AgentEvent::Usage(usage));
        }
    }

    /// Takes any provider's word for why an answer ended.
    fn finish(&mut self, reason: &str) {
        let notice = match reason.to_lowercase().as_str() {
            "length" | "model_length" | "max_tokens" | "max_output_tokens" | "model_context_window_exceeded" => {
                Some(Notice::LengthLimit)
            }
            "content_filter" | "refusal" | "safety" | "recitation" | "blocklist" | "prohibited_content" | "spii" => {
                Some(Notice::Filtered)
            }
            _ => None,
        };
        if self.progress == Progress::Writing {
            self.events.extend(notice.map(AgentEvent::Notice));
            self.progress = Progress::Finished;
            self.has_reason = !reason.is_empty();
        }
    }
}

#[derive(Default)]
struct ToolCall {
    id: String,
    name: String,
    arguments: String,
    opaque: Option<Value>,
}

/// What the provider called `format` attached to `part`. Another provider's data is never sent.
fn opaque<'a>(part: &'a Part, format: &str) -> Option<&'a Value> {
    part.opaque.as_ref()?.get(format)
}

/// Fills the places that `body` keeps for the bulk of a request, which `json!` would copy.
fn with_bulk(mut body: Value, messages: Vec<Value>, question: &Question) -> Value {
    body["messages"] = messages.into();
    body["tools"] = question.functions().into();
    body
}

/// Leaves out the fields of an object that are null or empty objects.
fn without_unset(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && value.as_object().is_none_or(|inner| !inner.is_empty()));
    }
    object
}

fn data_url((media_type, base64): (&str, &str)) -> String {
    format!("data:{media_type};base64,{base64}")
}

fn role(speaker: Speaker) -> &'static str {
    match speaker {
        Speaker::Person => "user",
        Speaker::Agent => "assistant",
    }
}

/// For formats that take arguments only as an object, though a model may have written anything.
fn arguments_object(arguments: &str) -> Value {
    serde_json::from_str(arguments).ok().filter(Value::is_object).unwrap_or_else(|| json!({ "text": arguments }))
}

/// Arguments come as JSON or as a string of it.
fn arguments_text(arguments: Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

fn effort_level(effort: ReasoningEffort) -> &'static str {
    match effort {
        ReasoningEffort::Off => "none",
        ReasoningEffort::Low => "low",
        ReasoningEffort::Medium => "medium",
        ReasoningEffort::High => "high",
    }
}

fn effort_budget_tokens(effort: ReasoningEffort) -> u32 {
    match effort {
        ReasoningEffort::Off => 0,
        ReasoningEffort::Low => 1024,
        ReasoningEffort::Medium => 8192,
        ReasoningEffort::High => 24_576,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STREAMS: [(Kind, &str); 5] = [
        (
            Kind::Openai,
            r#"data: {"choices":[{"index":0,"delta":{"content":"<think>a</think>`b`","reasoning":"r"}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"a\":\"\\u732b"}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\"}"}}]},"finish_reason":"stop"}],"usage":{"prompt_tokens":1,"completion_tokens":2}}

data: [DONE]
"#,
        ),
        (
            Kind::OpenaiResponses,
            r#"event: response.output_text.delta
data: {"type":"response.output_text.delta","delta":"a\ud83d"}

data: {"type":"response.output_item.done","item":{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}}

data: {"type":"response.completed","response":{"output":[],"usage":{"input_tokens":1,"output_tokens":2}}}
"#,
        ),
        (
            Kind::Ollama,
            r#"{"message":{"content":"a","thinking":"r","tool_calls":[{"function":{"name":"f","arguments":{}}}]},"done":false}
{"done":true,"done_reason":"length","prompt_eval_count":1,"eval_count":2,"load_duration":3,"eval_duration":4}
"#,
        ),
        (
            Kind::Anthropic,
            r#"data: {"type":"message_start","message":{"usage":{"input_tokens":1,"cache_read_input_tokens":2,"cache_creation_input_tokens":3}}}

data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}

data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{}"}}

data: {"type":"content_block_stop","index":0}

data: {"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":2}}
"#,
        ),
        (
            Kind::Gemini,
            r#"[{"candidates":[{"content":{"parts":[{"text":"a","thought":true},{"functionCall":{"name":"f","args":{}},"thoughtSignature":"QQ=="}]},
"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":2,"thoughtsTokenCount":3}}]"#,
        ),
    ];

    #[test]
    fn fuzzed_streams_pass_the_framer_each_codec_and_the_think_filter() {
        use crate::frames::{Frame, Framer};
        for (kind, stream) in STREAMS {
            plenum_testing::fuzz(&[stream], |bytes| {
                let (mut framer, mut frames) = (Framer::default(), Vec::new());
                bytes.chunks(1 + bytes.len() % 50).for_each(|chunk| framer.push(chunk, &mut frames).unwrap());
                framer.finish(&mut frames);
                let (mut decoder, mut output) = ((Codec::of(kind).unwrap().decoder)(), Output::default());
                for frame in frames {
                    if let Frame::Json(json) = frame {
                        decoder.read(&json, &mut output).ok();
                    }
                }
                decoder.finish(&mut output);
                let (mut filter, mut events) = (crate::ThinkFilter::default(), Vec::new());
                output.events.into_iter().for_each(|event| filter.push(event, &mut events));
                filter.flush(&mut events);
            });
        }
    }
}
