//! What a program asks of Plenum: permission, files and terminals.

use std::{io, sync::Arc};

use agent_client_protocol_schema::v1::{
    Error, ErrorCode, PermissionOption, PermissionOptionKind, ReadTextFileRequest, RequestPermissionRequest,
    WriteTextFileRequest,
};
use futures::{
    FutureExt,
    future::{self, BoxFuture},
};
use plenum_platform::folder::Folder;
use plenum_protocol::{CallContext, Choice, Form, Inbox, Inquiry, Stance, WorkKind};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{terminal::Terminals, updates::Progress};

const MAX_CHOICES: usize = 16;

pub type Outcome = Result<Value, Error>;
pub type Pending = BoxFuture<'static, Outcome>;

pub struct Host {
    folder: Folder,
    inbox: Arc<dyn Inbox>,
    context: CallContext,
    pub terminals: Terminals,
}

impl Host {
    pub fn new(folder: Folder, inbox: Arc<dyn Inbox>, context: CallContext, terminals: Terminals) -> Self {
        Self { folder, inbox, context, terminals }
    }

    pub fn serve(&mut self, method: &str, params: Value, progress: &mut Progress) -> Pending {
        let folder = self.folder.clone();
        let pending = match method {
            "session/request_permission" => read(params).map(|request| self.ask(request, progress)),
            "fs/read_text_file" => read(params).map(|request: ReadTextFileRequest| {
                on_disk(move || {
                    Ok(json!({"content": lines(&folder.read(&request.path)?, request.line, request.limit)}))
                })
            }),
            "fs/write_text_file" => read(params).map(|request: WriteTextFileRequest| {
                on_disk(move || folder.write(&request.path, &request.content).map(|()| json!({})))
            }),
            "terminal/create" => read(params).and_then(|request| self.terminals.create(request, &folder)).map(done),
            _ if method.starts_with("terminal/") => {
                self.terminals.serve(method, params["terminalId"].as_str().unwrap_or_default())
            }
            _ => Err(Error::method_not_found()),
        };
        pending.unwrap_or_else(|error| future::err(error).boxed())
    }

    fn ask(&self, request: RequestPermissionRequest, progress: &mut Progress) -> Pending {
        let work = progress.update_call(request.tool_call, &self.terminals);
        let choices: Vec<_> = request.options.into_iter().take(MAX_CHOICES).map(choice).collect();
        let cancelled = json!({"outcome": {"outcome": "cancelled"}});
        if choices.is_empty() {
            return done(cancelled);
        }
        // Some programs give a bare path as the title.
        let says_what = !work.title.is_empty() && !std::path::Path::new(&work.title).is_absolute();
        let repeats_diff = work.kind == WorkKind::Edit && !work.changes.is_empty();
        let question = Inquiry {
            text: if says_what { work.title } else { format!("{} {}", work.kind, work.title) },
            detail: [if repeats_diff { "" } else { &work.input }, &work.output].join("\n").trim().to_owned(),
            changes: work.changes,
            form: Form::Choices(choices),
            granted: Vec::new(),
            needs: Vec::new(),
            folder: self.folder.path().display().to_string(),
        };
        // A question that could not be put grants nothing.
        let outcome = |answer: Result<Value, _>| match answer {
            Ok(chosen) => json!({"outcome": {"outcome": "selected", "optionId": chosen}}),
            Err(_) => cancelled,
        };
        self.inbox.ask(&self.context, question).map(outcome).map(Ok).boxed()
    }
}

fn choice(option: PermissionOption) -> Choice {
    let stance = match option.kind {
        PermissionOptionKind::AllowOnce => Stance::Allow,
        PermissionOptionKind::AllowAlways => Stance::AllowAlways,
        PermissionOptionKind::RejectOnce => Stance::Deny,
        PermissionOptionKind::RejectAlways => Stance::DenyAlways,
        _ => Stance::Neutral,
    };
    Choice { id: option.option_id.to_string(), label: option.name, stance }
}

/// `first` counts from 1.
fn lines(text: &str, first: Option<u32>, count: Option<u32>) -> String {
    let rest = text.split_inclusive('\n').skip(first.unwrap_or(1).saturating_sub(1) as usize);
    rest.take(count.map_or(usize::MAX, |count| count as usize)).collect()
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, Error> {
    serde_json::from_value(params).map_err(refusal)
}

pub fn done(result: Value) -> Pending {
    future::ok(result).boxed()
}

fn on_disk(work: impl FnOnce() -> io::Result<Value> + Send + 'static) -> Pending {
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => {
            Error::new(ErrorCode::ResourceNotFound.into(), format!("Resource not found: {error}"))
        }
        _ => refusal(error),
    };
    async move { tokio::task::spawn_blocking(work).await.map_err(refusal)?.map_err(explain) }.boxed()
}

/// The reason is the message, since that is what programs pass on to their model.
pub fn refusal(reason: impl ToString) -> Error {
    Error::new(ErrorCode::InvalidParams.into(), reason.to_string())
}
