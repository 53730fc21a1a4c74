//! Signing in to a server. rmcp speaks OAuth, over Plenum's HTTP client and into Plenum's vault.

use std::{error::Error, net::IpAddr, sync::Arc, time::Duration};

use async_trait::async_trait;
use parking_lot::Mutex;
use plenum_agents::WebOrigin;
use plenum_protocol::{Secret, address};
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, ClientCredentialsConfig,
    CredentialRefreshGuard, CredentialStore, OAuthAddressPolicy, OAuthClientConfig, OAuthHttpClient,
    OAuthHttpClientFuture, OAuthHttpRequest, StoredCredentials, WWWAuthenticateParams,
};
use serde::{Deserialize, Serialize};
use url::{Origin, Url};

use crate::{
    Keeper,
    definition::OAuth,
    redirect::{Redirect, parameter},
};

const REQUEST_LIMIT: Duration = Duration::from_secs(30);
const BROWSER_LIMIT: Duration = Duration::from_secs(300);
const MAX_REPLY_BYTES: usize = 1 << 20;

pub type Failure = Box<dyn Error + Send + Sync>;

/// Signs the requests to `url`, if somebody has signed in there or nobody needs to.
pub async fn resume(url: &Url, oauth: OAuth, keeper: Arc<dyn Keeper>) -> Result<Option<AuthorizationManager>, Failure> {
    let mut manager = manager(url).await?;
    if oauth.client_credentials
        && let (Some(client_id), Some(client_secret)) = (oauth.client_id, oauth.client_secret)
    {
        let (scopes, resource) = (oauth.scopes, Some(url.to_string()));
        let config = ClientCredentialsConfig::ClientSecret { client_id, client_secret, scopes, resource };
        manager.set_metadata(manager.resolve_metadata().await?.metadata);
        manager.validate_client_credentials_metadata(&config)?;
        manager.configure_client_credentials(&config)?;
        manager.exchange_client_credentials(&config).await?;
        return Ok(Some(manager));
    }
    let Some(SignIn { credentials, client_secret, challenge, .. }) = SignIn::read(url, &*keeper).await? else {
        return Ok(None);
    };
    let mut client = OAuthClientConfig::new(credentials.client_id.clone(), url.as_str());
    client.client_secret.clone_from(&client_secret);
    if challenge.is_some() {
        manager.set_metadata(manager.resolve_metadata_from_challenge(challenge.as_deref()).await?.metadata);
    }
    let known = Some(credentials).into();
    manager.set_credential_store(Tokens { url: url.clone(), keeper, client_secret, challenge, known });
    if !manager.initialize_from_store().await? {
        return Ok(None);
    }
    manager.configure_client(client)?;
    Ok(Some(manager))
}

/// `challenge` is the server's latest refusal, and `show` is given the page that a person must open.
pub async fn sign_in(
    url: &Url,
    oauth: OAuth,
    keeper: Arc<dyn Keeper>,
    challenge: Option<String>,
    show: impl FnOnce(String),
) -> Result<(), Failure> {
    let mut manager = manager(url).await?;
    let metadata = manager.resolve_metadata_from_challenge(challenge.as_deref()).await?.metadata;
    let takes_documents = metadata.additional_fields.get("client_id_metadata_document_supported") == Some(&true.into());
    manager.set_metadata(metadata);
    let mut scopes = if oauth.scopes.is_empty() { manager.select_initial_scopes(&[]).await } else { oauth.scopes };
    if let Some(refusal) = challenge.as_ref().map(|challenge| WWWAuthenticateParams::parse(challenge, url))
        && refusal.is_insufficient_scope()
    {
        // A wider grant must keep what the last one had.
        scopes.extend(SignIn::read(url, &*keeper).await?.into_iter().flat_map(|kept| kept.credentials.granted_scopes));
        scopes.extend(refusal.scope.iter().flat_map(|scope| scope.split_whitespace()).map(str::to_owned));
        scopes.sort();
        scopes.dedup();
    }
    let redirect = Redirect::open(oauth.callback_port).await?;
    let request =
        AuthorizationRequest::new(redirect.url.as_str()).with_initial_scope_selection().with_scopes(scopes.clone());
    let (mut request, client_secret) = match (oauth.client_id, oauth.client_metadata_url) {
        (Some(id), _) => (request.with_preregistered_client(id), oauth.client_secret),
        (None, Some(document)) if takes_documents => (request.with_client_metadata_url(document), None),
        // rmcp would do this, but then not keep the secret, which a later process needs to refresh the token.
        (None, _) => {
            let scopes = Vec::from_iter(scopes.iter().map(String::as_str));
            let client = manager.register_client("Plenum", redirect.url.as_str(), &scopes).await?;
            (request.with_preregistered_client(client.client_id), client.client_secret)
        }
    };
    request.client_secret.clone_from(&client_secret);
    manager.set_credential_store(Tokens {
        url: url.clone(),
        keeper,
        client_secret,
        challenge,
        known: Mutex::default(),
    });
    let session = AuthorizationSession::new(manager, request).await.map_err(|(_, error)| error)?;
    let page = address::web(session.get_authorization_url()).ok_or("its sign-in page is not a web address")?;
    let state = parameter(&page, "state").ok_or("its sign-in page has no state")?;
    show(page.into());
    let visit = tokio::time::timeout(BROWSER_LIMIT, redirect.visit(&state)).await;
    let visited = visit.map_err(|_| "the browser did not come back within 5 minutes")??;
    if let Some(error) = parameter(&visited, "error") {
        return Err(error.into());
    }
    session.handle_callback_url(visited.as_str()).await?;
    Ok(())
}

async fn manager(url: &Url) -> Result<AuthorizationManager, AuthError> {
    AuthorizationManager::new_with_oauth_http_client(url.clone(), Arc::new(Web::around(url))).await
}

/// A server chooses the addresses, so a public one may name none on this machine or its network.
struct Web {
    server: Origin,
    policy: OAuthAddressPolicy,
}

impl Web {
    fn around(server: &Url) -> Self {
        Self { server: server.origin(), policy: OAuthAddressPolicy::new(server) }
    }

    /// The server's own origin is the user's choice, and its name may well stand for a private address.
    fn allows(&self, url: &Url, addresses: &[IpAddr]) -> bool {
        url.origin() == self.server
            || self.policy.allows_url(url) && addresses.iter().all(|address| self.policy.allows_resolved_ip(*address))
    }

    async fn send(&self, request: http::Request<Vec<u8>>) -> Result<http::Response<Vec<u8>>, Failure> {
        let request = reqwest::Request::try_from(request)?;
        let url = request.url().clone();
        let mut addresses = Vec::new();
        // Behind a proxy, names may not resolve here.
        if let Some(name) = url.domain()
            && let Ok(found) = tokio::net::lookup_host((name, 0)).await
        {
            addresses.extend(found.map(|address| address.ip()));
        }
        if !self.allows(&url, &addresses) {
            return Err(format!("{url} is a private address").into());
        }
        let origin = WebOrigin::new(url.as_str(), Vec::new())?;
        let mut reply = origin.client().execute(request).await.map_err(|error| origin.problem(url.as_str(), &error))?;
        let mut whole = http::Response::new(Vec::new());
        (*whole.status_mut(), *whole.headers_mut()) = (reply.status(), reply.headers().clone());
        // A probe of the server itself may open a stream, of which only the head matters.
        let kind = reply.headers().get(http::header::CONTENT_TYPE);
        let is_stream = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
        while !is_stream && let Some(chunk) = reply.chunk().await? {
            whole.body_mut().extend(chunk);
            if whole.body().len() > MAX_REPLY_BYTES {
                return Err(format!("{url} sent more than 1 MB").into());
            }
        }
        Ok(whole)
    }
}

impl OAuthHttpClient for Web {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move { tokio::time::timeout(REQUEST_LIMIT, self.send(request.request)).await? })
    }
}

/// What the vault keeps.
#[derive(Serialize, Deserialize)]
struct SignIn {
    url: String,
    client_secret: Option<String>,
    /// It may be all that says where the authorisation server is.
    challenge: Option<String>,
    credentials: StoredCredentials,
}

impl SignIn {
    /// Tokens for an earlier address go to no other.
    async fn read(url: &Url, keeper: &dyn Keeper) -> Result<Option<Self>, AuthError> {
        let kept = keeper.sign_in().await.map_err(unstored)?;
        Ok(kept
            .and_then(|kept| serde_json::from_str::<Self>(kept.expose()).ok())
            .filter(|kept| kept.url == url.as_str()))
    }
}

fn unstored(error: impl ToString) -> AuthError {
    AuthError::CredentialStoreError(error.to_string())
}

struct Tokens {
    url: Url,
    keeper: Arc<dyn Keeper>,
    client_secret: Option<String>,
    challenge: Option<String>,
    /// rmcp loads them for every request, which is too often for a keyring.
    known: Mutex<Option<StoredCredentials>>,
}

#[async_trait]
impl CredentialStore for Tokens {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.known.lock().clone())
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        *self.known.lock() = Some(credentials.clone());
        let kept = SignIn {
            url: self.url.to_string(),
            client_secret: self.client_secret.clone(),
            challenge: self.challenge.clone(),
            credentials,
        };
        let text = serde_json::to_string(&kept).map_err(unstored)?;
        self.keeper.keep_sign_in(Some(Secret::new(text))).await.map_err(unstored)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        *self.known.lock() = None;
        self.keeper.keep_sign_in(None).await.map_err(unstored)
    }

    /// Another process may have used up the refresh token that this one knows.
    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let latest = SignIn::read(&self.url, &*self.keeper).await?;
        *self.known.lock() = latest.map(|kept| kept.credentials);
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_with_a_private_name_signs_in_at_its_own_origin_and_at_no_other_private_one() {
        let web = Web::around(&"https://mcp.corp.test/mcp".parse().unwrap());
        let allows = |url: &str, address: [u8; 4]| web.allows(&url.parse().unwrap(), &[address.into()]);
        assert!(allows("https://mcp.corp.test/token", [10, 0, 0, 7]));
        assert!(allows("https://sign-in.test/token", [93, 184, 216, 35]));
        for other in ["https://mcp.corp.test:8443/", "http://mcp.corp.test/", "https://wiki.corp.test/"] {
            assert!(!allows(other, [10, 0, 0, 7]), "{other}");
        }
    }
}
