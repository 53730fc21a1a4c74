//! From a connection as typed to one that is tested or saved.

mod secrets;

use std::{env, time::Duration};

use plenum_agents::{
    Service,
    a2a::{self, A2a},
    acp, clean_key, identify,
};
use plenum_protocol::{
    A2aProblem, AgentProblem, Connection, ConnectionDraft, ConnectionId, Credentials, KeyDraft, KeySource, Kind,
    Problem, Profile, Proxy, Secret, Server, SignIn, address, command_line, split_command,
};
use plenum_store::{SecretsPlace, StoredConnection, Vault};
use url::Url;

use super::{health, tracker};
use crate::{
    checks,
    core::{Core, Handle},
    namespace,
    network::blocking,
    peers, saving,
};

const MAX_HEADERS: usize = 64;

/// How long a save waits for the models of a server whose kind is given.
const BRIEF_PROBE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Edit {
    /// With its name trimmed, its key cleaned and no password in its proxy.
    draft: ConnectionDraft,
    base_url: String,
    proxy_password: Option<Secret>,
    previous: Option<StoredConnection>,
    vault: Vault,
    /// From an A2A agent's card, once that has been read.
    profile: Option<Profile>,
    key_variables: Vec<String>,
}

impl Edit {
    /// Makes every check that needs neither the network nor the keyring.
    pub fn new(core: &Core, mut draft: ConnectionDraft) -> Result<Self, Problem> {
        if draft.replaces == Some(ConnectionId::LOCAL) {
            return Err(Problem::BuiltInConnection);
        }
        let previous = draft.replaces.map(|id| core.store.connection(id)).transpose()?;
        let base_url = match draft.kind {
            Some(Kind::Acp) => command_line(&split_command(&draft.url).map_err(AgentProblem::from)?),
            kind => address::base_url(&draft.url, kind)?,
        };
        let known_folder = previous.as_ref().and_then(|previous| previous.connection.options.folder.as_ref());
        if let Some(folder) = draft.options.folder.as_ref().filter(|folder| Some(*folder) != known_folder) {
            acp::open_folder(folder).map_err(AgentProblem::from)?;
        }
        draft.name = draft.name.trim().to_owned();
        draft.key = match draft.key {
            KeyDraft::Pasted(key) => KeyDraft::Pasted(clean_key(key.expose())?),
            KeyDraft::Variable(name) => KeyDraft::Variable(variable_name(&name)?),
            other => other,
        };
        if draft.kind == Some(Kind::Acp) && (draft.key != KeyDraft::None || !draft.headers.is_empty()) {
            return Err(Problem::Agent(plenum_protocol::AcpProblem::ProgramTakesNoKey.into()));
        }
        if draft.headers.len() > MAX_HEADERS {
            return Err(Problem::bad_request(format!("a connection takes at most {MAX_HEADERS} headers")));
        }
        for (name, _) in &mut draft.headers {
            *name = name.trim().to_owned();
        }
        tidy_sign_in(&mut draft)?;
        let proxy_password = take_password(&mut draft.options.proxy)?;
        let (vault, key_variables) = (core.vault.clone(), super::key_variables_for(core, draft.kind)?);
        let edit = Self { draft, base_url, proxy_password, previous, vault, profile: None, key_variables };
        edit.check_origin(&edit.base_url)?;
        Ok(edit)
    }

    pub fn check_name(&self, core: &Core) -> Result<(), Problem> {
        let name = &self.draft.name;
        if name.is_empty() {
            return Ok(());
        }
        checks::agent_name(name)?;
        if self.is_free(core, name)? { Ok(()) } else { Err(Problem::NameTaken { name: name.clone() }) }
    }

    pub async fn test(self) -> Result<Server, Problem> {
        let credentials = tracker::with_variable(self.secrets().await?, &self.key_source(None))?;
        self.identify(&credentials).await
    }

    pub async fn save(mut self, handle: Handle) -> Result<Connection, Problem> {
        // A rename or a new cap must work while the keyring is locked, so secrets that stay as they are stay put.
        let kept = self.previous.clone().filter(|previous| self.keeps_all_secrets_of(&previous.connection));
        let (server, place) = match kept {
            Some(previous) if self.leads_to(&previous.connection) => (self.unprobed()?, previous.secrets.clone()),
            _ => {
                let secrets = self.secrets().await?;
                let server = self.find_server(&secrets).await?;
                self.profile = self.read_card(&server, &secrets).await;
                let vault = self.vault.clone();
                let put = move || (secrets != Credentials::default()).then(|| vault.put(&secrets)).transpose();
                (server, blocking(put).await?)
            }
        };
        let old_place = self.previous.as_ref().and_then(|previous| previous.secrets.clone());
        let (vault, new_place) = (self.vault.clone(), place.clone());
        let saved = handle.call(move |core| self.commit(core, server, place)).await;
        // No clean-up changes the outcome. Old secrets that cannot be deleted now stay listed for the next time.
        let has_moved = old_place != new_place;
        match (&saved, old_place, new_place) {
            (Ok(_), Some(old), _) if has_moved => drop(super::delete_secrets(&handle, old).await),
            (Err(problem), _, Some(unused)) if has_moved && *problem != Problem::Ended => {
                drop(blocking(move || vault.delete(&unused)).await);
            }
            _ => {}
        }
        if let Ok(connection) = &saved {
            crate::hercules::forget_system_key_unless_for(handle, connection.clone()).await.ok();
        }
        saved
    }

    fn commit(self, core: &mut Core, server: Server, secrets: Option<SecretsPlace>) -> Result<Connection, Problem> {
        let name = match self.draft.name.as_str() {
            "" => self.free_name(core, &server)?,
            // It may have been taken while the server was being asked.
            name => self.check_name(core).map(|()| name.to_owned())?,
        };
        // It may have been removed, or have learned more, while its server was being asked.
        let current = self.draft.replaces.map(|id| core.store.connection(id)).transpose()?;
        if current.as_ref().map(|current| &current.secrets) != self.previous.as_ref().map(|previous| &previous.secrets)
        {
            return Err(Problem::bad_request("the connection was edited elsewhere at the same time"));
        }
        let same_server =
            current.filter(|current| (&current.connection.url, current.connection.kind) == (&server.url, server.kind));
        let (known_models, profile, quirks) =
            same_server.map(|same| (same.connection.models, same.connection.profile, same.quirks)).unwrap_or_default();
        let mut connection = self.connection(server, secrets.as_ref());
        (connection.name, connection.profile) = (name, self.profile.or(profile));
        if connection.models.is_empty() {
            connection.models = known_models;
        }
        let stored = StoredConnection { connection, secrets, quirks };
        let followed = core.store.save_connection(&stored)?;
        // The save stands, so a failure to tell of it is no reason to reply that it failed.
        let told = super::announce(core)
            .and_then(|()| followed.into_iter().try_for_each(|change| peers::announce(core, change)));
        saving::report(core, told);
        let ticket = tracker::track(core, &stored);
        health::hasten(core, ticket);
        Ok(stored.connection)
    }

    fn connection(&self, server: Server, secrets: Option<&SecretsPlace>) -> Connection {
        Connection {
            id: self.draft.replaces.unwrap_or_else(ConnectionId::generate),
            name: self.draft.name.clone(),
            kind: server.kind,
            url: server.url,
            key: self.key_source(secrets),
            header_names: self.draft.headers.iter().map(|(name, _)| name.clone()).collect(),
            secrets_file: match secrets.map(|place| self.vault.key_source(place)) {
                Some(KeySource::File(path)) => Some(path),
                _ => None,
            },
            options: self.draft.options.clone(),
            models: server.models,
            profile: None,
        }
    }

    async fn identify(&self, credentials: &Credentials) -> Result<Server, Problem> {
        if self.draft.kind == Some(Kind::Acp) {
            let program = acp::Program::parse(&self.base_url).map_err(AgentProblem::from)?;
            return Ok(program
                .keeping_back(self.key_variables.clone())
                .introduce()
                .await
                .map_err(AgentProblem::from)?);
        }
        let server = identify(&self.draft.url, self.draft.kind, &self.draft.options, credentials).await?;
        self.check_origin(&server.url)?;
        Ok(server)
    }

    /// With a kind given the server may be down, but the options must still be usable.
    async fn find_server(&self, secrets: &Credentials) -> Result<Server, Problem> {
        let credentials = tracker::with_variable(secrets.clone(), &self.key_source(None));
        let server = match (self.draft.kind, credentials) {
            // Saving starts no program.
            (Some(Kind::Acp), _) => self.unprobed()?,
            (None, credentials) => self.identify(&credentials?).await?,
            (Some(_), Ok(credentials)) => match tokio::time::timeout(BRIEF_PROBE, self.identify(&credentials)).await {
                Ok(Ok(server)) => server,
                _ => self.unprobed()?,
            },
            (Some(_), Err(_)) => self.unprobed()?,
        };
        let (connection, secrets) = (self.connection(server.clone(), None), secrets.clone());
        blocking(move || Ok(Service::new(&connection, secrets).map(|_| server)?)).await
    }

    async fn read_card(&self, server: &Server, secrets: &Credentials) -> Option<Profile> {
        if server.kind != Kind::A2a {
            return None;
        }
        let credentials = tracker::with_variable(secrets.clone(), &self.key_source(None)).ok()?;
        let agent = A2a::new(&server.url, &self.draft.options, credentials).ok()?;
        Some(tokio::time::timeout(BRIEF_PROBE, agent.card()).await.ok()?.ok()?.profile)
    }

    fn unprobed(&self) -> Result<Server, Problem> {
        let kind = self.draft.kind.ok_or_else(|| AgentProblem::NotRecognised { url: self.base_url.clone() })?;
        let previous = self.previous.as_ref().map(|previous| &previous.connection);
        // A saved address is the one that was found to work, which need not be the usual one for its kind.
        let url =
            previous.filter(|previous| previous.url == self.draft.url).map_or(&self.base_url, |previous| &previous.url);
        let program = acp::Program::parse(url).ok().filter(|_| kind == Kind::Acp);
        let name = program.map_or_else(|| kind.to_string(), |program| program.name());
        Ok(Server { url: url.clone(), kind, name, auth_required: false, models: Vec::new() })
    }

    fn leads_to(&self, previous: &Connection) -> bool {
        let (new, old) = (&self.draft.options, &previous.options);
        (&self.draft.url, self.draft.kind) == (&previous.url, Some(previous.kind))
            && (&new.proxy, &new.ca_file, &new.pinned_certificate)
                == (&old.proxy, &old.ca_file, &old.pinned_certificate)
            && (&new.sign_in, &new.trusted_origin) == (&old.sign_in, &old.trusted_origin)
    }

    /// A connection keeps its own name, even where a later workflow has it too.
    fn is_free(&self, core: &Core, name: &str) -> Result<bool, Problem> {
        let is_own = self.previous.as_ref().is_some_and(|previous| previous.connection.name == name);
        Ok(is_own || !namespace::is_taken(core, name)?)
    }

    /// A name that is easy to type in a shell, such as `lm-studio` or `ollama-2`.
    fn free_name(&self, core: &Core, server: &Server) -> Result<String, Problem> {
        let product = address::preset_at(&server.url).map_or(server.name.as_str(), |preset| preset.name).to_lowercase();
        let words =
            product.split(|letter: char| !letter.is_alphanumeric() && letter != '.').filter(|word| !word.is_empty());
        let stem: String = words.collect::<Vec<_>>().join("-").chars().take(checks::MAX_NAME_CHARACTERS / 2).collect();
        let stem = if stem.is_empty() { server.kind.to_string() } else { stem };
        let (mut name, mut number) = (stem.clone(), 1);
        while !self.is_free(core, &name)? {
            number += 1;
            name = format!("{stem}-{number}");
        }
        Ok(name)
    }
}

/// Checks the addresses that only an A2A connection has.
fn tidy_sign_in(draft: &mut ConnectionDraft) -> Result<(), AgentProblem> {
    let options = &mut draft.options;
    if let Some(typed) = options.trusted_origin.take().filter(|typed| !typed.trim().is_empty()) {
        let url = Url::parse(&address::base_url(&typed, None)?).ok();
        options.trusted_origin = url.map(|url| url.origin().ascii_serialization());
    }
    if let SignIn::Oauth { token_url, .. } = &mut options.sign_in
        && !token_url.is_empty()
    {
        // A whole address stays as typed, since some token routes need their final slash.
        let base = address::base_url(token_url, None)?;
        *token_url = if token_url.starts_with(&base) { token_url.trim().to_owned() } else { base };
    }
    match (a2a::kind_of_options(options), draft.kind) {
        (Some(needed), Some(given)) if needed != given => Err(A2aProblem::NotA2a { name: draft.name.clone() }.into()),
        _ => Ok(()),
    }
}

/// A key pasted here by mistake would be stored, so a name must look like one or else be set.
pub fn variable_name(text: &str) -> Result<String, Problem> {
    let name = text.trim().trim_start_matches('$');
    let is_word = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_usual = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    (is_word && (is_usual || env::var_os(name).is_some())).then(|| name.to_owned()).ok_or(Problem::BadVariableName)
}

/// The password is returned as it stood in the address, percent-encoded.
fn take_password(proxy: &mut Proxy) -> Result<Option<Secret>, AgentProblem> {
    let Proxy::Url(text) = proxy else { return Ok(None) };
    if !text.contains('@') {
        return Ok(None);
    }
    let whole = if text.contains("://") { text.trim().to_owned() } else { format!("http://{}", text.trim()) };
    let mut url = Url::parse(&whole).map_err(|_| AgentProblem::BadProxy)?;
    // An unescaped `/`, `?` or `#` in a password makes it parse as something that would be stored.
    if url[url::Position::BeforePath..].contains('@') {
        return Err(AgentProblem::BadProxy);
    }
    let Some(password) = url.password().map(Secret::new) else { return Ok(None) };
    url.set_password(None).map_err(|()| AgentProblem::BadProxy)?;
    *text = url.into();
    Ok(Some(password))
}
