//! Why a request is refused, before a protocol puts it in its own shape.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use plenum_protocol::{AccessProblem, ActivityProblem, AgentProblem, CallProblem, Problem, RemoteProblem};
use serde_json::{Value, json};

/// A protocol's error body.
pub type Shape = fn(&Refusal) -> Value;

/// Return it from a handler, and it leaves in the shape of the route's protocol.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub status: StatusCode,
    pub message: String,
    pub problem: Option<Box<Problem>>,
    pub retry_after_seconds: Option<u64>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), problem: None, retry_after_seconds: None }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn plain_shape(&self) -> Value {
        json!({"error": self.message})
    }

    pub fn in_shape(&self, shape: Shape) -> Response {
        let mut response = (self.status, Json(shape(self))).into_response();
        if let Some(seconds) = self.retry_after_seconds {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        let refusal = Self::new(status_of(&problem), &problem);
        Self { problem: Some(Box::new(problem)), ..refusal }
    }
}

fn status_of(problem: &Problem) -> StatusCode {
    match problem {
        Problem::Access(AccessProblem::WrongKey) => StatusCode::UNAUTHORIZED,
        Problem::NotAllowed
        | Problem::Remote(
            RemoteProblem::RemoteGuardsSecrets
            | RemoteProblem::RemoteGuardsPrograms
            | RemoteProblem::RemoteGuardsUngranted { .. }
            | RemoteProblem::RemoteGuardsFolder { .. },
        ) => StatusCode::FORBIDDEN,
        Problem::NotFound { .. } | Problem::NoSuchConnection { .. } => StatusCode::NOT_FOUND,
        Problem::NameTaken { .. } | Problem::StillRunning => StatusCode::CONFLICT,
        Problem::TextTooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
        Problem::CallCycle { .. } | Problem::CallTooDeep { .. } => StatusCode::LOOP_DETECTED,
        Problem::TooBusy { .. }
        | Problem::Ended
        | Problem::Mesh(plenum_protocol::MeshProblem::ConnectionPaused { .. }) => StatusCode::SERVICE_UNAVAILABLE,
        Problem::Call(CallProblem::CallGoesRound { .. }) => StatusCode::LOOP_DETECTED,
        Problem::Call(CallProblem::CallOffLimits { .. } | CallProblem::CallNeedsGrant { .. }) => StatusCode::FORBIDDEN,
        Problem::Call(CallProblem::CallOverKeyLimit { .. })
        | Problem::Activity(ActivityProblem::LimitReached { .. } | ActivityProblem::PromptOverLimit { .. })
        | Problem::Agent(AgentProblem::Busy { .. }) => StatusCode::TOO_MANY_REQUESTS,
        // These are about the client's request. As 502, each gateway in a chain would try it again.
        Problem::Agent(AgentProblem::ServerError { status: status @ (400 | 404 | 413 | 422 | 429 | 508), .. }) => {
            StatusCode::from_u16(*status).unwrap_or(StatusCode::BAD_GATEWAY)
        }
        Problem::Agent(AgentProblem::AgentHasNoModels { .. }) => StatusCode::NOT_FOUND,
        Problem::Agent(AgentProblem::TimedOut { .. }) => StatusCode::GATEWAY_TIMEOUT,
        Problem::Agent(_) | Problem::AnswerTooLarge { .. } => StatusCode::BAD_GATEWAY,
        Problem::NewerData { .. }
        | Problem::DamagedData { .. }
        | Problem::FolderUnusable { .. }
        | Problem::StorageFailed { .. }
        | Problem::ReadOnlyData { .. }
        | Problem::KeyringUnavailable { .. }
        | Problem::SecretMissing { .. }
        | Problem::VariableNotSet { .. } => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_REQUEST,
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = self.in_shape(Self::plain_shape);
        response.extensions_mut().insert(self);
        response
    }
}
