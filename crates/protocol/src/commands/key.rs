//! The keys that open a gateway.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{AgentName, KeyId, Role, Secret};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyCommand {
    /// Replies with every [`GatewayKey`], oldest first.
    List,
    /// Replies with a [`KeyWithSecret`], which is the only time that the key is shown. With no name, one is made up.
    Create { name: Option<String>, role: Role, limits: KeyLimits },
    /// The same, for a system key that [`GatewayKey::has_account`]. No key may send this.
    CreateWithAccount { name: Option<String>, limits: KeyLimits },
    /// Replies with the [`GatewayKey`].
    Limit { name: String, limits: KeyLimits },
    /// Its tokens end with it.
    Revoke { name: String },
    /// Replies with the [`GatewayKey`] that this is the secret of.
    Identify { secret: Secret },
    /// Replies with a [`KeyWithSecret`] that holds a refresh token.
    OpenSession { key: KeyId },
    /// Spends a refresh token, and replies as `OpenSession` does. Spending one twice ends its session.
    RenewSession { token: Secret },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyEvent {
    Listed(Vec<GatewayKey>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GatewayKey {
    pub id: KeyId,
    pub name: String,
    pub role: Role,
    pub limits: KeyLimits,
    /// It may have any program run as the gateway's user, and so can read every secret.
    #[serde(default)]
    pub has_account: bool,
    pub created: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyWithSecret {
    pub key: GatewayKey,
    pub secret: Secret,
}

/// In both lists, a bare `NAME` stands for all of its models too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KeyLimits {
    /// The agents that may be asked. Empty is all.
    pub agents: Vec<AgentName>,
    /// The agents that may be asked although they use tools. Empty is none.
    pub grants: Vec<AgentName>,
    pub requests_per_minute: Option<u32>,
    pub dollars_per_day: Option<f64>,
}

impl KeyLimits {
    /// Marks a removed agent in the lists. Dropping it could leave a list empty, which allows all.
    pub const REMOVED: &str = "(removed) ";
    /// What grants call the programs that are no agents. A server's name follows the first.
    pub const MCP_GRANT: &str = "mcp:";
    pub const PUSH_GRANT: &str = "git:push";

    /// No agent goes by such a name, or renaming one would give a key what the name stands for.
    pub fn reserves(name: &str) -> bool {
        name.starts_with(Self::REMOVED) || name.starts_with(Self::MCP_GRANT) || name == Self::PUSH_GRANT
    }

    pub fn allows(&self, agent: &AgentName) -> bool {
        self.agents.is_empty() || covers(&self.agents, agent)
    }

    pub fn grants_tools(&self, agent: &AgentName) -> bool {
        covers(&self.grants, agent)
    }
}

fn covers(list: &[AgentName], agent: &AgentName) -> bool {
    list.iter().any(|listed| listed == agent || listed.as_str() == agent.connection())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AccessProblem {
    #[error("there is no key named “{name}”")]
    NoSuchKey { name: String },
    #[error("the key or token is wrong, expired or revoked")]
    WrongKey,
    #[error("a key's rate and spending limits must be above zero. Leave them out for no limit")]
    BadKeyLimit,
    #[error("cannot listen on {address} ({detail}). Choose another address or port")]
    CannotListen { address: String, detail: String },
    #[error(
        "other computers can reach {address}, and keys would travel unencrypted. Give a certificate, or allow plain HTTP"
    )]
    PlainBeyondLoopback { address: String },
    #[error("{path} cannot be used for TLS ({detail}). Give a PEM certificate and its private key")]
    BadCertificate { path: String, detail: String },
}
