//! Checking, testing and saving a channel, and its credentials' way to the vault and back.

use std::{sync::Arc, time::Duration};

use plenum_channels::Transport;
use plenum_protocol::{
    AgentProblem, BotName, ChannelDraft, ChannelId, ChannelProblem, ChannelSettings, ChannelStatus, Credentials,
    MAX_COLUMNS, MIN_COLUMNS, Problem, Secret, address,
};
use plenum_store::{StoredChannel, Vault};

use crate::{checks, connections, core::Core, network::blocking, runs};

const TEST_LIMIT: Duration = Duration::from_secs(30);

enum Source {
    Given(Vec<Secret>, Arc<dyn Transport>),
    /// The channel with its new settings.
    Saved(StoredChannel),
}

fn check(core: &Core, draft: ChannelDraft) -> Result<(ChannelId, ChannelSettings, Source), Problem> {
    let ChannelDraft { mut settings, replaces, credentials } = draft;
    let saved = replaces.map(|name| core.store.channel_named(&name)).transpose()?;
    let (id, kind) = (saved.as_ref().map_or_else(ChannelId::generate, |saved| saved.id), settings.kind);
    settings.name = checks::name(&settings.name)?.to_owned();
    settings.url = checked_url(Some(settings.url.trim()).filter(|url| !url.is_empty()).unwrap_or(kind.usual_url()))?;
    let source = match saved {
        // Another platform's ids would admit strangers.
        Some(saved) if saved.settings.kind != kind => return Err(Problem::bad_request("a channel keeps its kind")),
        Some(saved) if credentials.is_empty() && saved.settings.url != settings.url => {
            return Err(Problem::SecretForOtherOrigin { url: saved.settings.url });
        }
        Some(saved) if credentials.is_empty() => Source::Saved(StoredChannel { settings: settings.clone(), ..saved }),
        _ => {
            // Discord shows its token with this word.
            let clean = |given: &Secret| plenum_agents::clean_key(given.expose().trim().trim_start_matches("Bot "));
            let credentials = credentials.iter().map(clean).collect::<Result<Vec<_>, _>>()?;
            let transport = plenum_channels::transport(kind, &settings.url, &credentials)?;
            Source::Given(credentials, transport)
        }
    };
    Ok((id, settings, source))
}

fn checked_url(text: &str) -> Result<String, Problem> {
    let url = address::without_version(&address::base_url(text, None)?);
    let is_near = |url: &url::Url| address::is_loopback(url) || address::is_private(url);
    match url::Url::parse(&url).is_ok_and(|url| url.scheme() == "https" || is_near(&url)) {
        true => Ok(url),
        false => Err(ChannelProblem::ChannelNotEncrypted { url }.into()),
    }
}

pub fn test(
    core: &Core,
    draft: ChannelDraft,
) -> Result<impl Future<Output = Result<BotName, Problem>> + Send + use<>, Problem> {
    let ((_, settings, source), vault) = (check(core, draft)?, core.vault.clone());
    Ok(async move {
        let transport = match source {
            Source::Given(_, transport) => transport,
            Source::Saved(channel) => transport_of(vault, channel).await?,
        };
        let late = |_| AgentProblem::TimedOut { url: settings.url, seconds: TEST_LIMIT.as_secs() };
        tokio::time::timeout(TEST_LIMIT, transport.identify()).await.map_err(late)?.map(BotName)
    })
}

pub fn save(
    core: &Core,
    draft: ChannelDraft,
) -> Result<impl Future<Output = Result<ChannelStatus, Problem>> + Send + use<>, Problem> {
    let (id, settings, source) = check(core, draft)?;
    if settings.compared.len() >= MAX_COLUMNS {
        return Err(Problem::ColumnCount { minimum: MIN_COLUMNS, maximum: MAX_COLUMNS });
    }
    // One whose agent has gone can still be switched off.
    for agent in settings.compared.iter().chain([&settings.agent]).filter(|_| settings.is_enabled) {
        runs::model_of(core, agent)?;
    }
    let (handle, vault) = (core.handle.clone(), core.vault.clone());
    Ok(async move {
        let (channel, is_new_secret) = match source {
            Source::Saved(channel) => (channel, false),
            Source::Given(given, _) => {
                let headers = settings.kind.credentials().iter().map(|name| name.to_string()).zip(given).collect();
                let vault = vault.clone();
                let secrets = blocking(move || vault.put(&Credentials { headers, ..Credentials::default() })).await?;
                (StoredChannel { id, settings, secrets }, true)
            }
        };
        let stored = channel.clone();
        let changes = match handle.call(move |core| core.store.save_channel(&stored)).await {
            Ok((None, changes)) => changes,
            Ok((Some(discarded), changes)) => {
                // If this fails it stays listed as discarded, and goes with the next one.
                drop(connections::delete_secrets(&handle, discarded).await);
                changes
            }
            Err(problem) if is_new_secret => {
                return blocking(move || vault.delete(&channel.secrets)).await.and(Err(problem));
            }
            Err(problem) => return Err(problem),
        };
        let announce = move |core: &mut Core| {
            super::announce(core)?;
            changes.into_iter().try_for_each(|change| crate::peers::announce(core, change))?;
            super::status(core, channel)
        };
        handle.call(announce).await
    })
}

pub async fn transport_of(vault: Vault, channel: StoredChannel) -> Result<Arc<dyn Transport>, Problem> {
    let StoredChannel { settings, secrets, .. } = channel;
    let kept = blocking(move || vault.get(&secrets)).await?.ok_or(Problem::SecretMissing { name: settings.name })?;
    let credentials = Vec::from_iter(kept.headers.into_iter().map(|(_, secret)| secret));
    plenum_channels::transport(settings.kind, &settings.url, &credentials)
}
