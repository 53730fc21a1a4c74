//! Which saved secrets an edit keeps. They never follow a connection to another origin.

use plenum_protocol::{Connection, ConnectionDraft, Credentials, KeyDraft, KeySource, Problem, Proxy, Secret, address};
use plenum_store::SecretsPlace;

use super::Edit;
use crate::{connections::tracker, network::blocking};

impl Edit {
    /// Those to be saved: what was typed, and what is kept. A variable's value is not among them.
    pub(super) async fn secrets(&self) -> Result<Credentials, Problem> {
        let edit = self.clone();
        blocking(move || edit.gather_secrets()).await
    }

    fn gather_secrets(self) -> Result<Credentials, Problem> {
        let keeps_key = self.draft.key == KeyDraft::Keep && !matches!(self.key_source(None), KeySource::Variable(_));
        let keeps_password = self.keeps_proxy_password();
        let saved = match &self.previous {
            Some(previous) if keeps_key || keeps_password || self.keeps_a_header() => {
                tracker::saved_secrets(&self.vault, previous)?
            }
            _ => Credentials::default(),
        };
        let missing = || Problem::SecretMissing { name: self.draft.name.clone() };
        let header = |(name, typed): &(String, Option<Secret>)| {
            let kept =
                || saved.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value);
            Ok((name.clone(), typed.as_ref().or_else(kept).ok_or_else(missing)?.clone()))
        };
        Ok(Credentials {
            headers: self.draft.headers.iter().map(header).collect::<Result<_, Problem>>()?,
            key: match &self.draft.key {
                KeyDraft::Pasted(key) => Some(key.clone()),
                _ if keeps_key => Some(saved.key.ok_or_else(missing)?),
                _ => None,
            },
            proxy_password: self.proxy_password.or(saved.proxy_password.filter(|_| keeps_password)),
        })
    }

    pub(super) fn key_source(&self, place: Option<&SecretsPlace>) -> KeySource {
        match (&self.draft.key, self.previous.as_ref().map(|previous| &previous.connection.key)) {
            (KeyDraft::Variable(name), _) | (KeyDraft::Keep, Some(KeySource::Variable(name))) => {
                KeySource::Variable(name.clone())
            }
            (KeyDraft::None, _) => KeySource::None,
            (KeyDraft::Keep | KeyDraft::Pasted(_), _) => {
                place.map(|place| self.vault.key_source(place)).unwrap_or_default()
            }
        }
    }

    fn keeps_a_header(&self) -> bool {
        self.draft.headers.iter().any(|(_, value)| value.is_none())
    }

    /// Only for the very proxy and user that it was saved for.
    fn keeps_proxy_password(&self) -> bool {
        let proxy = &self.draft.options.proxy;
        self.proxy_password.is_none()
            && matches!(proxy, Proxy::Url(url) if url.contains('@'))
            && self.previous.as_ref().is_some_and(|previous| previous.connection.options.proxy == *proxy)
    }

    pub(super) fn keeps_all_secrets_of(&self, previous: &Connection) -> bool {
        let unchanged = ConnectionDraft::from(previous);
        (&self.draft.key, &self.draft.headers) == (&unchanged.key, &unchanged.headers) && self.proxy_password.is_none()
    }

    pub(super) fn check_origin(&self, url: &str) -> Result<(), Problem> {
        let keeps_any = self.draft.key == KeyDraft::Keep || self.keeps_a_header();
        if let Some(previous) = self.previous.as_ref().filter(|_| self.draft.key == KeyDraft::Keep) {
            let saved_for = previous.connection.options.sign_in.key_receiver(&previous.connection.url);
            if !address::same_origin(saved_for, self.draft.options.sign_in.key_receiver(url)) {
                return Err(Problem::SecretForOtherOrigin { url: saved_for.to_owned() });
            }
        }
        match self.previous.as_ref().map(|previous| &previous.connection.url) {
            Some(saved_for) if keeps_any && !address::same_origin(saved_for, url) => {
                Err(Problem::SecretForOtherOrigin { url: saved_for.clone() })
            }
            _ => Ok(()),
        }
    }
}
