//! OpenAI's chat completions, as the many servers that copy it really speak it.

use plenum_protocol::{Channel, Content, Part};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{
    Decoder, Fault, Output, Question, ToolCall, arguments_object, arguments_text, data_url, effort_level, opaque, role,
    with_bulk, without_unset,
};
use crate::{failure::is_set, history::joined, quirks::Quirk};

const FORMAT: &str = "openai";
/// How many of the latest tool calls a fragment may belong to.
const MAX_OPEN_CALLS: usize = 256;

pub fn request(question: &Question) -> Value {
    let Question { model, turns, settings, quirks, .. } = question;
    let mut messages = Vec::from_iter(question.system_prompt().map(|text| json!({"role": "system", "content": text})));
    for turn in *turns {
        let (mut calls, mut extra_content) = (Vec::new(), None);
        for part in &turn.parts {
            match &part.content {
                Content::ToolCall { id, name, arguments } => calls.push(without_unset(json!({
                    "id": id,
                    "type": "function",
                    "function": {"name": name, "arguments": readable(arguments)},
                    "extra_content": opaque(part, FORMAT),
                }))),
                Content::ToolResult { call_id, text } => {
                    messages.push(json!({"role": "tool", "tool_call_id": call_id, "content": text}));
                }
                _ => extra_content = opaque(part, FORMAT).or(extra_content),
            }
        }
        let text = joined(turn, Channel::Text);
        // Some servers take only a string, so a list is sent only where it is needed.
        if turn.parts.iter().any(|part| part.loaded_image().is_some()) {
            let images = turn.parts.iter().filter_map(Part::loaded_image);
            let images = images.map(|image| json!({"type": "image_url", "image_url": {"url": data_url(image)}}));
            let text = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
            messages.push(json!({"role": role(turn.speaker), "content": Vec::from_iter(images.chain(text))}));
        } else if !text.is_empty() || !calls.is_empty() {
            // Some reasoning models demand back the thoughts that led to a call.
            let returns_reasoning = !calls.is_empty() && !quirks.contains(&Quirk::NoReasoningHistory);
            let reasoning = returns_reasoning.then(|| joined(turn, Channel::Reasoning));
            messages.push(without_unset(json!({
                "role": role(turn.speaker),
                "content": text,
                "reasoning_content": reasoning.filter(|text| !text.is_empty()),
                "tool_calls": (!calls.is_empty()).then_some(calls),
                "extra_content": extra_content,
            })));
        }
    }
    let limit = if quirks.contains(&Quirk::MaxCompletionTokens) { "max_completion_tokens" } else { "max_tokens" };
    let body = json!({
        "model": model,
        "messages": null,
        "tools": null,
        "stream": true,
        "stream_options": (!quirks.contains(&Quirk::NoStreamOptions)).then(|| json!({"include_usage": true})),
        "temperature": settings.temperature,
        "top_p": settings.top_p,
        limit: settings.max_tokens,
        "reasoning_effort": settings.reasoning_effort.map(effort_level),
        "response_format": settings.reply_schema.as_ref().map(|schema| {
            json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}})
        }),
    });
    with_bulk(body, messages, question)
}

/// Servers parse earlier calls for their chat template, and refuse every later turn over one that is malformed.
fn readable(arguments: &str) -> String {
    let is_object = arguments.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(arguments).is_ok();
    if is_object { arguments.to_owned() } else { arguments_object(arguments).to_string() }
}

/// What an answer can do without is a [`Value`], so that an odd type there does not cost the text.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Value,
    error: Value,
    /// With no choices, these are an error too, unless `type` marks a keep-alive.
    message: Value,
    detail: Value,
    r#type: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    delta: Option<Delta>,
    /// The whole answer, from a server that does not stream or that repeats it at the end.
    message: Option<Delta>,
    /// From a server that answers as for plain completions.
    text: Value,
    error: Value,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    /// A string or, from Mistral, a list of typed pieces.
    content: Value,
    refusal: Option<String>,
    reasoning: Value,
    reasoning_content: Value,
    reasoning_text: Value,
    reasoning_details: Value,
    thinking: Value,
    tool_calls: Option<Vec<CallFragment>>,
    extra_content: Option<Value>,
}

#[derive(Deserialize)]
struct CallFragment {
    index: Option<i64>,
    id: Option<String>,
    function: Option<FunctionFragment>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FunctionFragment {
    name: Option<String>,
    arguments: Value,
}

#[derive(Default)]
pub struct Reader {
    calls: Vec<(Option<i64>, ToolCall)>,
    /// The answer came as deltas, so a `message` only repeats it.
    has_deltas: bool,
}

impl Decoder for Reader {
    fn read(&mut self, json: &str, output: &mut Output) -> Result<(), Fault> {
        let chunk: Chunk = serde_json::from_str(json)?;
        let is_complaint = chunk.choices.is_none() && (chunk.message.is_string() || is_set(&chunk.detail));
        let mut has_failed = is_set(&chunk.error) || is_complaint && chunk.r#type != "ping";
        if let Some(choice) = chunk.choices.into_iter().flatten().next() {
            let is_whole = choice.delta.is_none() && choice.message.is_some() && !self.has_deltas;
            let (known_events, known_calls) = (output.events.len(), self.calls.len());
            self.read_delta(choice.delta.unwrap_or_else(|| Delta { content: choice.text, ..Delta::default() }), output);
            self.has_deltas |= output.events.len() > known_events || self.calls.len() > known_calls;
            if let Some(message) = choice.message.filter(|_| !self.has_deltas) {
                self.read_delta(message, output);
            }
            // Nothing more can join these. Held back, a flood of them would pass the limit on an answer's parts.
            let closed = self.calls.len().saturating_sub(MAX_OPEN_CALLS);
            self.calls.drain(..closed).for_each(|(_, call)| output.tool_call(call));
            has_failed |= is_set(&choice.error);
            match choice.finish_reason.as_deref().filter(|reason| !reason.is_empty()).or(is_whole.then_some("stop")) {
                Some("error" | "abort") => has_failed = true,
                Some(reason) => output.finish(reason),
                None => {}
            }
        }
        let [prompt, completion, total] =
            ["prompt_tokens", "completion_tokens", "total_tokens"].map(|name| token_count(&chunk.usage[name]));
        // Some servers count reasoning only in the total.
        let beyond_prompt = total.zip(prompt).and_then(|(total, prompt)| total.checked_sub(prompt));
        output.count(prompt, completion.max(beyond_prompt));
        if has_failed {
            return Err(Fault::Reported);
        }
        Ok(())
    }

    fn finish(&mut self, output: &mut Output) {
        self.calls.drain(..).for_each(|(_, call)| output.tool_call(call));
    }
}

impl Reader {
    fn read_delta(&mut self, delta: Delta, output: &mut Output) {
        // Servers send the same reasoning under several names at once.
        let spellings =
            [delta.reasoning, delta.reasoning_content, delta.reasoning_text, delta.reasoning_details, delta.thinking];
        read_content(spellings.into_iter().find(is_set).unwrap_or_default(), Channel::Reasoning, output);
        read_content(delta.content, Channel::Text, output);
        output.delta(Channel::Text, delta.refusal);
        if let Some(extra) = delta.extra_content.filter(|extra| extra["google"]["thought"] != true) {
            output.sign(Channel::Text, json!({ FORMAT: extra }));
        }
        delta.tool_calls.into_iter().flatten().for_each(|fragment| self.read_call(fragment));
    }

    fn read_call(&mut self, fragment: CallFragment) {
        let FunctionFragment { name, arguments } = fragment.function.unwrap_or_default();
        let (id, name) = (fragment.id.unwrap_or_default(), name.unwrap_or_default());
        let mut latest = self.calls.iter().enumerate().rev().take(MAX_OPEN_CALLS);
        let found = match fragment.index {
            _ if !id.is_empty() => latest.find(|(_, (_, call))| call.id == id),
            Some(_) => latest.find(|(_, (index, _))| *index == fragment.index),
            None => latest.next(),
        };
        // Without ids, a name after whole arguments is the only sign of another call.
        let opens_another = |call: &ToolCall| {
            // Some servers repeat the name with each fragment, so the arguments are not read anew for each.
            let may_be_whole = id.is_empty() && !name.is_empty() && call.arguments.trim_end().ends_with('}');
            may_be_whole && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok()
        };
        let position = found.filter(|(_, (_, call))| !opens_another(call)).map(|(position, _)| position);
        let position = position.unwrap_or_else(|| {
            self.calls.push((fragment.index, ToolCall { id, ..ToolCall::default() }));
            self.calls.len() - 1
        });
        let (_, call) = &mut self.calls[position];
        if call.name.is_empty() {
            call.name = name;
        }
        call.arguments += &arguments_text(arguments);
        if let Some(extra) = fragment.extra_content {
            call.opaque = Some(json!({ FORMAT: extra }));
        }
    }
}

fn token_count(count: &Value) -> Option<u64> {
    count.as_f64().filter(|count| *count >= 0.0).map(|count| count as u64)
}

fn read_content(content: Value, channel: Channel, output: &mut Output) {
    match content {
        Value::String(text) => output.delta(channel, Some(text)),
        Value::Array(pieces) => pieces.into_iter().for_each(|piece| read_content(piece, channel, output)),
        Value::Object(mut piece) => {
            read_content(piece.remove("thinking").unwrap_or_default(), Channel::Reasoning, output);
            read_content(piece.remove("text").unwrap_or_default(), channel, output);
        }
        _ => {}
    }
}
