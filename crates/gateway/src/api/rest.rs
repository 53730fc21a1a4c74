//! From a request to a command, and from its reply to a response.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Extension, Json,
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Path, Request},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{MethodFilter, MethodRouter, on},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use plenum_protocol::{
    Command, Conversation, ConversationCommand, FileCommand, FileSource, Problem, RemoteProblem, SkillCommand,
    SkillLibrary,
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::{
    feed::{Feed, Feeds, Submission},
    ledger::Outcome,
    operations::{Field, Kind, Operation},
};
use crate::{Caller, Gateway, Refusal};

pub const ID_HEADER: &str = "Idempotency-Key";
const MAX_ID_BYTES: usize = 128;

/// A request with a key, read whole.
pub struct Asked {
    feed: Arc<Feed>,
    /// With the method, the address and the body, which a repeat must match.
    id: Option<(Arc<str>, Vec<u8>)>,
    /// From the path and the query.
    named: HashMap<String, String>,
    body: Bytes,
}

impl FromRequest<Gateway> for Asked {
    type Rejection = Refusal;

    async fn from_request(request: Request, gateway: &Gateway) -> Result<Self, Refusal> {
        let (mut parts, body) = request.into_parts();
        let caller = Caller::from_request_parts(&mut parts, gateway).await?;
        let feeds = Extension::<Arc<Feeds>>::from_request_parts(&mut parts, gateway).await;
        let feed = feeds.map_err(Refusal::bad_request)?.of(gateway, &caller);
        let query = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let mut named: HashMap<_, _> = query.into_owned().collect();
        let path = Path::<HashMap<String, String>>::from_request_parts(&mut parts, gateway).await;
        named.extend(path.map_err(Refusal::bad_request)?.0);
        let id = parts.headers.get(ID_HEADER).filter(|_| !parts.method.is_safe());
        let id = id.map(|id| checked_id(id.to_str().unwrap_or_default())).transpose()?;
        let head = format!("{} {}\n", parts.method, parts.uri);
        let body = Bytes::from_request(Request::from_parts(parts, body), gateway).await;
        let body = body.map_err(|rejection| Refusal::new(rejection.status(), rejection.body_text()))?;
        Ok(Self { feed, id: id.map(|id| (id, [head.as_bytes(), &body].concat())), named, body })
    }
}

impl Asked {
    async fn run(&self, command: impl Into<Command>, file: Option<String>) -> Arc<Outcome> {
        let id = self.id.as_ref().map(|(id, sent)| (id.clone(), sent.as_slice()));
        self.feed.ask(Submission { id, command: command.into(), file }).await
    }

    fn json<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let body = self.body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&self.body).trim_ascii();
        serde_json::from_slice(if body.is_empty() { b"{}" } else { body }).map_err(Problem::bad_request)
    }

    fn fields(&self, operation: &Operation) -> Result<Map<String, Value>, Problem> {
        let mut sent: Map<String, Value> = if operation.has_body() { self.json()? } else { Map::new() };
        let mut read = |field @ Field { name, kind, default }: &Field| {
            let value = match self.named.get(*name).filter(|_| operation.is_in_path(field) || !operation.has_body()) {
                Some(text) if *kind == Kind::Text => Some(json!(text)),
                Some(text) => Some(text.parse().unwrap_or_else(|_| json!(text))),
                None => sent.remove(*name).or_else(|| (*default)?.parse().ok()),
            };
            let value = value.ok_or_else(|| Problem::bad_request(format!("`{name}` is missing")))?;
            Ok((name.to_string(), value))
        };
        let fields = operation.fields.iter().map(&mut read).collect::<Result<_, Problem>>()?;
        sent.keys().next().map_or(Ok(fields), |name| Err(Problem::bad_request(format!("`{name}` is not a field here"))))
    }

    /// Fills in what a command needs and a route's client should not have to know.
    async fn complete(&self, operation: &Operation, fields: &mut Map<String, Value>) -> Result<(), Problem> {
        if let Some(prompt) = fields.get_mut("prompt").filter(|prompt| prompt.is_string()) {
            *prompt = json!({"text": prompt});
        }
        if let Some(Value::String(name)) = fields.remove("name") {
            let listed = self.feed.ask(Submission::of(SkillCommand::List { ask_agents: false })).await;
            let mut skills = listed.reply::<SkillLibrary>()?.skills.into_iter();
            let found = skills.find(|skill| skill.name == name && skill.shadowed_by.is_none());
            fields.insert("key".into(), json!(found.ok_or_else(|| Problem::not_found(name))?.key));
        }
        if operation.command == ["chat", "send"] {
            let id = Deserialize::deserialize(&fields["id"]).map_err(Problem::bad_request)?;
            let chat: Conversation = self.feed.ask(Submission::of(ConversationCommand::Open { id })).await.reply()?;
            fields.insert("column".into(), json!(chat.outline.columns.first().ok_or(Problem::NotChat)?));
            fields.insert("parent".into(), json!(chat.outline.leaf));
        }
        Ok(())
    }

    async fn perform(self, operation: &Operation) -> Result<Json<Value>, Problem> {
        let mut fields = self.fields(operation)?;
        self.complete(operation, &mut fields).await?;
        let [group, name] = operation.command;
        bare(&*self.run(read_command(json!({group: {name: fields}}))?, None).await)
    }
}

pub fn route(operation: &'static Operation) -> MethodRouter<Gateway> {
    let method = match operation.method {
        "post" => MethodFilter::POST,
        "put" => MethodFilter::PUT,
        "patch" => MethodFilter::PATCH,
        "delete" => MethodFilter::DELETE,
        _ => MethodFilter::GET,
    };
    on(method, move |asked: Asked| async move { asked.perform(operation).await.map_err(refusal) })
}

pub async fn command(asked: Asked) -> Result<Json<Value>, Refusal> {
    #[derive(Deserialize)]
    struct Sent {
        command: Value,
        file: Option<String>,
    }
    let Sent { command, file } = asked.json()?;
    let outcome = asked.run(read_command(command)?, file).await;
    Ok(Json(json!({"reply": outcome.read::<Value>().map_err(refusal)?, "file": outcome.file})))
}

pub async fn upload(asked: Asked) -> Result<Json<Value>, Refusal> {
    let name = asked.named.get("name").cloned().ok_or_else(|| Refusal::bad_request("`name` is missing"))?;
    let attach = FileCommand::Attach(FileSource::Bytes { name, bytes: asked.body.to_vec() });
    bare(&*asked.run(attach, None).await).map_err(refusal)
}

pub async fn download(asked: Asked) -> Result<Response, Refusal> {
    let blob = asked.named.get("blob").cloned().unwrap_or_default();
    let outcome = asked.run(FileCommand::Save { path: blob.clone(), blob }, None).await;
    outcome.read::<Value>().map_err(refusal)?;
    let bytes = BASE64_STANDARD.decode(outcome.file.as_deref().unwrap_or_default()).map_err(Refusal::bad_request)?;
    // A model may have written it, so no browser is to show it as a page.
    let headers = [(header::CONTENT_TYPE, "application/octet-stream"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    Ok((headers, bytes).into_response())
}

/// The reply's value, without the name of its kind.
fn bare(outcome: &Outcome) -> Result<Json<Value>, Problem> {
    let value = outcome.read::<Map<String, Value>>()?.into_values().find(|value| !value.is_null());
    Ok(Json(value.unwrap_or_else(|| json!({}))))
}

/// The only reader of commands, since each one that serde derives is a megabyte of code.
pub fn read_command(sent: Value) -> Result<Command, Problem> {
    serde_path_to_error::deserialize(sent).map_err(Problem::bad_request)
}

pub fn checked_id(id: &str) -> Result<Arc<str>, Refusal> {
    let is_valid = (1..=MAX_ID_BYTES).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic());
    let rule = || Refusal::bad_request(format!("an id needs 1 to {MAX_ID_BYTES} ASCII characters, and no spaces"));
    is_valid.then(|| id.into()).ok_or_else(rule)
}

pub fn refusal(problem: Problem) -> Refusal {
    let status = match problem {
        Problem::Remote(RemoteProblem::RemoteIdReused | RemoteProblem::RemoteReplyGone) => StatusCode::CONFLICT,
        Problem::Remote(RemoteProblem::RemoteTooLarge { .. }) => StatusCode::PAYLOAD_TOO_LARGE,
        Problem::File(plenum_protocol::FileProblem::FileGone { .. }) => StatusCode::NOT_FOUND,
        _ => return problem.into(),
    };
    Refusal { status, ..problem.into() }
}
