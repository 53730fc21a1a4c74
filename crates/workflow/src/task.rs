//! What a node asks of the world, and how the outcome becomes its result.

use std::collections::BTreeMap;

use plenum_protocol::{
    AgentName, AgentSettings, Choice, Form, Inquiry, Method, Stance, WorkflowProblem, address,
    workflow::{Action, AgentTask, Ask, Command, Http, Stage},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Result,
    schema::Schema,
    sources::structured,
    template::Scope,
    value::{excerpt, text_of},
};

/// Each says what its [`crate::Event::Finished`] carries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// An answer as the command line prints it, which has a `text`.
    Agent {
        agent: AgentName,
        prompt: String,
        settings: AgentSettings,
        /// That of the agent's question, to which `prompt` is the reply.
        session: Option<String>,
        /// A permission that it asked for before, with the answer.
        grant: Option<Box<(Inquiry, Value)>>,
    },
    /// An object with the intent's result as `text`.
    Intent { agent: AgentName, intent: String, payload: String },
    /// An object with the ended record's result as `text`.
    AwaitRecord { agent: AgentName, record: String },
    /// `{text, winner, answers}`, where `text` is the merged or the best answer.
    Compare { agents: Vec<AgentName>, prompt: String, method: Method },
    /// The person's answer, as its form gives it.
    Ask(Inquiry),
    /// `{status, headers, body}`, whatever the status.
    Http(HttpTask),
    /// `{stdout, stderr, code}`, whatever the code.
    Command(CommandTask),
    /// `null`. With no `chat`, it goes to each owner.
    Send { channel: String, chat: Option<String>, text: String },
    /// What its stage gives.
    Step(StepTask),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepTask {
    pub stage: Stage,
    pub prompt: String,
    /// What its agent asked a person, with the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered: Option<Box<(crate::AskedBack, Value)>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HttpTask {
    pub method: String,
    pub url: String,
    /// With names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandTask {
    /// The program first. No shell comes between.
    pub args: Vec<String>,
    pub stdin: String,
    pub env: BTreeMap<String, String>,
}

impl Task {
    /// `None` for a node that the interpreter runs itself.
    pub(crate) fn prepare(action: &Action, scope: &Scope) -> Result<Option<Self>> {
        Ok(Some(match action {
            Action::Agent(agent) => agent_task(agent, scope)?,
            Action::Compare(compare) => Self::Compare {
                agents: compare.agents.clone(),
                prompt: scope.text(&compare.prompt)?,
                method: compare.method.clone(),
            },
            Action::Step(step) => {
                Self::Step(StepTask { stage: step.stage, prompt: scope.text(&step.prompt)?, answered: None })
            }
            Action::Ask(ask) => Self::Ask(inquiry(ask, scope)?),
            Action::Http(http) => Self::Http(request(http, scope)?),
            Action::Command(command) => Self::Command(invocation(command, scope)?),
            Action::Send(message) => Self::Send {
                channel: message.channel.trim().to_owned(),
                // A template that gives nothing must fail, not reach the owners.
                chat: (!message.chat.trim().is_empty()).then(|| scope.text(&message.chat)).transpose()?,
                text: scope.text(&message.text)?,
            },
            Action::Start(_)
            | Action::Condition(_)
            | Action::Set(_)
            | Action::ForEach(_)
            | Action::Delay(_)
            | Action::Workflow(_)
            | Action::End(_)
            | Action::Unreadable(_) => return Ok(None),
        }))
    }

    /// Its options, for people.
    pub(crate) fn shown(&self) -> Value {
        let options = if let Value::Object(tagged) = json!(self) { tagged.into_values().next() } else { None };
        let mut options = options.unwrap_or_default();
        if let (Self::Agent { .. }, Some(fields)) = (self, options.as_object_mut()) {
            fields.retain(|name, _| name != "session" && name != "grant");
        }
        options
    }

    /// Refuses what values have made unfit to send.
    pub(crate) fn checked(self) -> Result<Self> {
        let bad_part = |name: &str| Err(WorkflowProblem::BadRequestPart { name: name.to_owned() });
        match &self {
            Self::Http(http) => {
                check_url(&http.url)?;
                let breaks = |text: &str| text.contains(|letter: char| letter.is_control() && letter != '\t');
                if let Some((name, _)) = http.headers.iter().find(|(_, value)| breaks(value)) {
                    return bad_part(name);
                }
            }
            Self::Command(command) if command.args.iter().any(|text| text.contains('\0')) => return bad_part("args"),
            Self::Command(command) if command.env.values().any(|text| text.contains('\0')) => return bad_part("env"),
            _ => {}
        }
        Ok(self)
    }

    /// Repeating it may do harm.
    pub fn changes_the_world(&self) -> bool {
        match self {
            Self::Command(_) | Self::Send { .. } => true,
            Self::Http(http) => !matches!(http.method.as_str(), "GET" | "HEAD" | "OPTIONS"),
            Self::Agent { .. }
            | Self::Intent { .. }
            | Self::AwaitRecord { .. }
            | Self::Compare { .. }
            | Self::Ask(_)
            | Self::Step(_) => false,
        }
    }
}

pub fn check_url(url: &str) -> Result<()> {
    // A value of `..` survives encoding, and every client would fold it into the path.
    let climbs =
        url.split(['?', '#']).next().is_some_and(|path| path.split('/').any(|part| matches!(part, "." | "..")));
    let is_web = address::web(url).is_some();
    if is_web && !climbs { Ok(()) } else { Err(WorkflowProblem::BadRequestUrl { url: url.to_owned() }) }
}

fn agent_task(options: &AgentTask, scope: &Scope) -> Result<Task> {
    let agent = scope.text(&options.agent)?.trim().into();
    if !options.task.is_empty() {
        return Ok(Task::AwaitRecord { agent, record: scope.text(&options.task)? });
    }
    if !options.intent.is_empty() {
        let payload = match structured(&options.prompt) {
            Some(payload) => scope.json(&payload)?.to_string(),
            None => scope.text(&options.prompt)?,
        };
        return Ok(Task::Intent { agent, intent: options.intent.clone(), payload });
    }
    let mut prompt = scope.text(&options.prompt)?;
    if let Some(schema) = &options.schema {
        prompt += &format!("\n\nReply with nothing but JSON that fits this schema:\n{schema}");
    }
    let settings = AgentSettings {
        system_prompt: scope.text(&options.system)?,
        temperature: options.temperature,
        max_tokens: options.max_tokens,
        reply_schema: options.schema.clone(),
        ..AgentSettings::default()
    };
    Ok(Task::Agent { agent, prompt, settings, session: None, grant: None })
}

fn inquiry(ask: &Ask, scope: &Scope) -> Result<Inquiry> {
    let choice =
        |source: &String| scope.text(source).map(|id| Choice { label: id.clone(), id, stance: Stance::Neutral });
    let form = match (ask.choices.is_empty(), ask.fields.is_empty()) {
        (false, _) => Form::Choices(ask.choices.iter().map(choice).collect::<Result<_>>()?),
        (_, false) => Form::Fields(ask.fields.clone()),
        _ => Form::Text,
    };
    Ok(Inquiry { text: scope.text(&ask.question)?, form, ..Inquiry::default() })
}

pub fn has_content_type(http: &Http, part: &str) -> bool {
    http.headers
        .iter()
        .any(|(name, value)| name.eq_ignore_ascii_case("content-type") && value.to_lowercase().contains(part))
}

pub fn method_of(http: &Http) -> String {
    if http.method.trim().is_empty() { "GET".into() } else { http.method.trim().to_uppercase() }
}

/// A value that begins the address is the address. All others are parts of it.
pub fn address(source: &str, scope: &Scope) -> Result<String> {
    let source = source.trim();
    let (base, rest) = source.split_at(source.find("}}").filter(|_| source.starts_with("{{")).map_or(0, |end| end + 2));
    Ok(scope.text(base)?.trim().to_owned() + &scope.encoded(rest)?)
}

fn request(http: &Http, scope: &Scope) -> Result<HttpTask> {
    let url = address(&http.url, scope)?;
    let header = |(name, value): (&String, &String)| Ok((name.to_lowercase(), scope.text(value)?.trim().to_owned()));
    let mut headers: BTreeMap<_, _> = http.headers.iter().map(header).collect::<Result<_>>()?;
    let written = http.body.as_str().and_then(structured);
    let body = match written.as_ref().unwrap_or(&http.body) {
        Value::Null => None,
        Value::String(text) if text.is_empty() => None,
        Value::String(text) if has_content_type(http, "urlencoded") => Some(scope.encoded(text)?),
        Value::String(text) if !has_content_type(http, "json") => Some(scope.text(text)?),
        body => {
            headers.entry("content-type".into()).or_insert_with(|| "application/json".into());
            let is_encoded = body.as_str().is_some_and(|text| text.contains("tojson"));
            let filled = scope.json(body)?;
            Some(if is_encoded { text_of(&filled) } else { filled.to_string() })
        }
    };
    Ok(HttpTask { method: method_of(http), url, headers, body })
}

fn invocation(command: &Command, scope: &Scope) -> Result<CommandTask> {
    let variable = |(name, value): (&String, &String)| Ok((name.clone(), scope.text(value)?));
    Ok(CommandTask {
        args: command.args.iter().map(|arg| scope.text(arg)).collect::<Result<_>>()?,
        stdin: scope.text(&command.stdin)?,
        env: command.env.iter().map(variable).collect::<Result<_>>()?,
    })
}

/// The node's result, from what its task gave.
pub fn conclude(action: &Action, schema: Option<&Schema>, mut outcome: Value) -> Result<Value> {
    let text = |key: &str| outcome[key].as_str().unwrap_or_default();
    let json = match (action, schema) {
        (Action::Ask(_), _) => return Ok(json!({ "answer": outcome })),
        (Action::Agent(_), Some(schema)) => Some(schema.read(text("text"))?),
        (Action::Agent(_), None) => structured(text("text")),
        (Action::Http(http), _) => {
            match outcome["status"].as_u64().filter(|status| *status >= 400 && !http.allow_errors) {
                Some(status) => return Err(WorkflowProblem::RequestRefused { status, body: excerpt(text("body")) }),
                None => serde_json::from_str(text("body")).ok(),
            }
        }
        (Action::Command(command), _) if command.check && outcome["code"] != 0 => {
            let code = outcome["code"].to_string();
            return Err(WorkflowProblem::CommandFailed { code, stderr: excerpt(text("stderr")) });
        }
        _ => None,
    };
    if let Some((fields, json)) = outcome.as_object_mut().zip(json) {
        fields.insert("json".into(), json);
    }
    Ok(outcome)
}
