//! The keys that open a gateway, and their refresh tokens.

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use plenum_protocol::{
    AccessProblem, GatewayKey, KeyCommand, KeyEvent, KeyId, KeyLimits, KeyWithSecret, Problem, Role, Secret,
};
use plenum_store::Section;
use ring::rand::{SystemRandom, generate};

use crate::core::{Core, Response, now};

const MAX_NAME_CHARACTERS: usize = 64;

pub fn serve(core: &mut Core, command: KeyCommand) -> Result<Response, Problem> {
    match command {
        KeyCommand::List => now(core.store.gateway_keys()?),
        KeyCommand::Create { name, role, limits } => now(create(core, name, role, limits, false)?),
        KeyCommand::CreateWithAccount { name, limits } => now(create(core, name, Role::System, limits, true)?),
        KeyCommand::Limit { name, limits } => {
            let key = core.store.limit_gateway_key(name.trim(), checked(limits)?)?;
            announce(core).and(now(key))
        }
        KeyCommand::Revoke { name } => {
            core.store.revoke_gateway_key(name.trim())?;
            now(announce(core)?)
        }
        KeyCommand::Identify { secret } => now(core.store.gateway_key_with(&secret)?.ok_or(AccessProblem::WrongKey)?),
        KeyCommand::OpenSession { key } => {
            let session = random("plr_")?;
            let secret = refresh_token(&session)?;
            let key = core.store.open_session(key, &session, &secret)?.ok_or(AccessProblem::WrongKey)?;
            now(KeyWithSecret { key, secret })
        }
        KeyCommand::RenewSession { token } => {
            let session = Secret::new(token.expose().split_once('.').ok_or(AccessProblem::WrongKey)?.0);
            let secret = refresh_token(&session)?;
            let key = core.store.renew_session(&session, &token, &secret)?.ok_or(AccessProblem::WrongKey)?;
            now(KeyWithSecret { key, secret })
        }
    }
}

pub fn announce(core: &mut Core) -> Result<(), Problem> {
    core.clients.emit(KeyEvent::Listed(core.store.gateway_keys()?));
    // What a cluster may fire depends on their grants.
    crate::workflows::triggers::look_again(core);
    Ok(())
}

/// For a council, a pool or an assistant, which keys lose with it.
pub fn remove_agent(core: &mut Core, section: Section, name: &str) -> Result<(), Problem> {
    core.store.remove_agent(section, name)?;
    announce(core)?;
    crate::settings::announce(core, section)
}

fn create(
    core: &mut Core,
    name: Option<String>,
    role: Role,
    limits: KeyLimits,
    has_account: bool,
) -> Result<KeyWithSecret, Problem> {
    let name = match name {
        Some(name) => name.trim().to_owned(),
        None => free_name(&core.store.gateway_keys()?),
    };
    if !(1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(Problem::BadName { limit: MAX_NAME_CHARACTERS });
    }
    let key = GatewayKey {
        id: KeyId::generate(),
        name,
        role,
        limits: checked(limits)?,
        has_account,
        created: Timestamp::now(),
    };
    let secret = random("plk_")?;
    core.store.add_gateway_key(&key, &secret)?;
    announce(core)?;
    Ok(KeyWithSecret { key, secret })
}

fn free_name(keys: &[GatewayKey]) -> String {
    let mut names = (1..=keys.len() + 1).map(|number| format!("key-{number}"));
    names.find(|name| keys.iter().all(|key| key.name != *name)).unwrap_or_default()
}

fn checked(limits: KeyLimits) -> Result<KeyLimits, Problem> {
    let spends = limits.dollars_per_day.is_none_or(|dollars| dollars.is_finite() && dollars > 0.0);
    if spends && limits.requests_per_minute != Some(0) { Ok(limits) } else { Err(AccessProblem::BadKeyLimit.into()) }
}

/// It names its session, so that a spent token can be told from a wrong one.
fn refresh_token(session: &Secret) -> Result<Secret, Problem> {
    random(&format!("{}.", session.expose()))
}

pub fn random_bytes() -> Result<[u8; 32], Problem> {
    let bytes = generate::<[u8; 32]>(&SystemRandom::new());
    Ok(bytes.map_err(|_| Problem::bad_request("the system gives no random numbers"))?.expose())
}

fn random(prefix: &str) -> Result<Secret, Problem> {
    Ok(Secret::new(format!("{prefix}{}", BASE64_URL_SAFE_NO_PAD.encode(random_bytes()?))))
}
