//! A live line to a server, over a program's pipes or over HTTP.

use std::{
    env,
    error::Error,
    io,
    path::Path,
    process::{Command, Stdio},
    sync::Arc,
    time::Duration,
};

use plenum_agents::WebOrigin;
use plenum_platform::{family::Family, programs::SearchPath};
use plenum_protocol::{McpProblem, Problem, Secret, address};
use rmcp::{
    RoleClient, ServiceError,
    model::ProtocolVersion,
    service::{ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{
        AuthClient, StreamableHttpClientTransport,
        async_rw::AsyncRwTransport,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};
use tokio::{process::Child, task::JoinSet};
use url::Url;

use crate::{Definition, Keeper, handler::Handler, oauth};

const MAX_MESSAGE_MB: usize = 16;
/// For last words, and for saving state.
const GRACE: Duration = Duration::from_millis(500);

/// What a program inherits, in upper case. A name that ends in `_` stands for all that start so.
const INHERITED: &str = "HOME USER LOGNAME SHELL TERM TZ LANG LC_ TMPDIR XDG_ DISPLAY WAYLAND_DISPLAY XAUTHORITY \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_ NODE_EXTRA_CA_CERTS DOCKER_HOST APPDATA LOCALAPPDATA COMSPEC \
    HOMEDRIVE HOMEPATH PATHEXT PROCESSOR_ PROGRAMDATA PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE";

type Service = RunningService<RoleClient, Handler>;

pub struct Session {
    pub service: Service,
    process: Option<Process>,
    /// The address without secrets, for messages.
    web: Option<(WebOrigin, String)>,
}

struct Process {
    // Before `child`, so that it is dropped while the child's id is still taken.
    _family: Family,
    child: Child,
    _collector: JoinSet<()>,
}

pub enum Trouble {
    /// The server wants a sign-in, with its `WWW-Authenticate` header if it sent one.
    Challenge(Option<String>),
    Problem(Problem),
}

impl<P: Into<Problem>> From<P> for Trouble {
    fn from(problem: P) -> Self {
        Self::Problem(problem.into())
    }
}

/// All that is needed to open a session.
pub struct Opening<'a> {
    /// With its secrets and variables filled in.
    pub definition: &'a Definition,
    pub project: Option<&'a Path>,
    pub handler: &'a Handler,
    pub keeper: &'a Arc<dyn Keeper>,
}

impl Opening<'_> {
    pub async fn open(&self) -> Result<Session, Trouble> {
        let preferred_versions = vec![ProtocolVersion::LATEST];
        let session = match self.greet(ClientLifecycleMode::Auto { preferred_versions, legacy_version: None }).await {
            // Some older servers end, or answer out of turn, when the first request is not `initialize`.
            Err(Trouble::Problem(Problem::Mcp(McpProblem::McpEnded { .. } | McpProblem::McpFailed { .. }))) => {
                self.greet(ClientLifecycleMode::Initialize).await?
            }
            result => result?,
        };
        // A cached reply would hide a server that hangs.
        session.service.set_response_cache_config(ClientCacheConfig::disabled()).await;
        Ok(session)
    }

    pub fn url(&self) -> Result<Url, McpProblem> {
        let bad = || McpProblem::McpBadField { server: self.handler.name.clone(), field: "url".into() };
        address::web(&self.definition.url).ok_or_else(bad)
    }

    async fn greet(&self, mode: ClientLifecycleMode) -> Result<Session, Trouble> {
        let (handler, limit) = (self.handler.clone(), MAX_MESSAGE_MB << 20);
        let (greeted, process, web) = if self.definition.command.is_empty() {
            let url = self.url()?;
            let headers = self.definition.headers.iter().map(|(name, value)| (name.clone(), Secret::new(value)));
            let origin = WebOrigin::new(url.as_str(), headers.collect())?;
            let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                .custom_headers(origin.headers().iter().map(|(name, value)| (name.clone(), value.clone())).collect())
                .max_sse_event_size(limit)
                .max_json_response_size(limit);
            let client = origin.client().clone();
            let greeted = match self.signer(&url).await? {
                Some(signer) => {
                    let transport = StreamableHttpClientTransport::with_client(AuthClient::new(client, signer), config);
                    handler.serve_with_lifecycle(transport, mode).await
                }
                None => {
                    handler.serve_with_lifecycle(StreamableHttpClientTransport::with_client(client, config), mode).await
                }
            };
            (greeted, None, Some((origin, url.origin().ascii_serialization() + url.path())))
        } else {
            let mut process = self.spawn().await?;
            let pipes = process.child.stdout.take().zip(process.child.stdin.take());
            let (output, input) = pipes.ok_or_else(|| failed(self.handler, "it has no pipes"))?;
            let transport = AsyncRwTransport::new_client(output, input).with_max_line_length(limit);
            (handler.serve_with_lifecycle(transport, mode).await, Some(process), None)
        };
        match greeted {
            Ok(service) => Ok(Session { service, process, web }),
            Err(error) => Err(trouble(self.handler, web.as_ref(), as_request_error(error)).await),
        }
    }

    async fn signer(&self, url: &Url) -> Result<Option<rmcp::transport::AuthorizationManager>, McpProblem> {
        if self.definition.has_own_key() {
            return Ok(None);
        }
        let resumed = oauth::resume(url, self.definition.oauth.clone().unwrap_or_default(), self.keeper.clone());
        resumed.await.map_err(|error| sign_in_failed(self.handler, &*error))
    }

    async fn spawn(&self) -> Result<Process, McpProblem> {
        let Definition { command: program, args, env: variables, cwd, .. } = self.definition;
        let folder = self.project.map(Path::to_owned).or_else(env::home_dir).unwrap_or_else(env::temp_dir).join(cwd);
        if !folder.is_dir() {
            return Err(failed(self.handler, &format!("its folder {} is not there", folder.display())));
        }
        let is_path = Path::new(program).components().count() > 1;
        let wanted = if is_path { folder.join(program).display().to_string() } else { program.clone() };
        let search = move || {
            let path = SearchPath::get();
            Some((path.find(&wanted)?, path))
        };
        let missing = || McpProblem::McpProgramMissing { server: self.handler.name.clone(), program: program.clone() };
        let (executable, path) = tokio::task::spawn_blocking(search).await.ok().flatten().ok_or_else(missing)?;
        let mut command = Command::new(executable);
        command.args(args).current_dir(folder).stdin(Stdio::piped()).env_clear();
        command.envs(env::vars_os().filter(|(name, _)| is_inherited(&name.to_string_lossy().to_uppercase())));
        command.env("PATH", path.joined()).env("NO_COLOR", "1").envs(variables);
        let unstarted = |error: io::Error| failed(self.handler, &format!("{program}: {error}"));
        let (mut child, family) = plenum_agents::acp::spawn(command).map_err(unstarted)?;
        let mut collector = JoinSet::new();
        if let Some(errors) = child.stderr.take() {
            collector.spawn(self.handler.log.clone().collect(errors));
        }
        Ok(Process { _family: family, child, _collector: collector })
    }
}

fn is_inherited(name: &str) -> bool {
    INHERITED.split_whitespace().any(|known| name == known || (known.ends_with('_') && name.starts_with(known)))
}

impl Session {
    pub fn is_open(&self) -> bool {
        !self.service.is_closed() && !self.service.is_transport_closed()
    }

    pub async fn trouble(&self, error: ServiceError) -> Trouble {
        trouble(self.service.service(), self.web.as_ref(), Ok(error)).await
    }

    /// Ends the server's session or closes its input, and gives it a moment. Other requests under way are cut short.
    pub async fn close(self: Arc<Self>) {
        self.service.cancellation_token().cancel();
        let Some(mut this) = Arc::into_inner(self) else { return };
        this.service.close_with_timeout(GRACE).await.ok();
        if let Some(process) = &mut this.process {
            tokio::time::timeout(GRACE, process.child.wait()).await.ok();
        }
    }
}

/// The same failure as a request would have had, or else its words.
fn as_request_error(error: ClientInitializeError) -> Result<ServiceError, String> {
    Ok(match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => return as_request_error(*fallback),
        ClientInitializeError::TransportError { error, .. } => ServiceError::TransportSend(error),
        ClientInitializeError::ConnectionClosed(_) => ServiceError::TransportClosed,
        ClientInitializeError::JsonRpcError(error) => ServiceError::McpError(error),
        other => return Err(other.to_string()),
    })
}

async fn trouble(handler: &Handler, web: Option<&(WebOrigin, String)>, error: Result<ServiceError, String>) -> Trouble {
    let error = match error {
        Ok(error) => error,
        Err(words) => return failed(handler, &words).into(),
    };
    if error.auth_challenge().is_some() || error.is_authorization_required() {
        return Trouble::Challenge(error.auth_challenge().map(str::to_owned));
    }
    let server = handler.name.clone();
    let too_large = McpProblem::McpTooLarge { server: server.clone(), limit_mb: MAX_MESSAGE_MB };
    match (error, web) {
        (ServiceError::ResponseTooLarge { .. }, _) => too_large.into(),
        (ServiceError::McpError(error), _) => {
            McpProblem::McpRefused { server, message: handler.log.line(&error.message) }.into()
        }
        (ServiceError::TransportSend(sent), Some((origin, url))) => {
            match sent.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
                Some(StreamableHttpError::Client(error)) => origin.problem(url, error).into(),
                Some(StreamableHttpError::ResponseBodyTooLarge { .. }) => too_large.into(),
                _ if sent.error.to_string().contains("HTTP 401") => Trouble::Challenge(None),
                _ => failed(handler, &sent.error.to_string()).into(),
            }
        }
        (ServiceError::TransportClosed, Some(_)) => {
            failed(handler, &format!("its reply broke off, or was larger than {MAX_MESSAGE_MB} MB")).into()
        }
        (ServiceError::TransportClosed | ServiceError::TransportSend(_), None) => {
            // Its standard error may be a little behind.
            tokio::time::sleep(GRACE / 5).await;
            McpProblem::McpEnded { server, output: handler.log.last_words() }.into()
        }
        (other, _) => failed(handler, &other.to_string()).into(),
    }
}

pub fn failed(handler: &Handler, detail: &str) -> McpProblem {
    McpProblem::McpFailed { server: handler.name.clone(), detail: handler.log.line(detail) }
}

pub fn sign_in_failed(handler: &Handler, error: &(dyn Error + 'static)) -> McpProblem {
    let causes = std::iter::successors(Some(error), |error| (*error).source()).map(ToString::to_string);
    McpProblem::McpSignInFailed {
        server: handler.name.clone(),
        detail: handler.log.line(&Vec::from_iter(causes).join(": ")),
    }
}
