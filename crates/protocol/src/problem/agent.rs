//! What can go wrong, or needs saying, between Plenum and a server.
//!
//! The studio words each case through Fluent, by its tag and with its fields as arguments, so fields stay flat.
//! Tags and fields are stored with answers: changing one needs a migration.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AgentProblem {
    #[error("“{text}” is not a web address. Write it like localhost:11434 or https://api.example.com/v1")]
    BadAddress { text: String },
    #[error("the address holds a key or a password. Take it out, and give it as the key or as a header")]
    SecretInAddress,
    #[error("“{text}” is not a port or a range of ports. Write them like 8421-8521,5000")]
    BadPorts { text: String },
    #[error("“{text}” is not a host or a range. Write it like box.lan, 192.168.1.0/24 or 192.168.1.10-40")]
    BadHosts { text: String },
    #[error("a scan covers at most {limit} addresses, which is a /22. Give a smaller range")]
    TooManyHosts { limit: usize },
    #[error("a scan tries at most {limit} ports over all its hosts. Give fewer hosts or fewer ports")]
    TooManyProbes { limit: usize },
    #[error("cannot listen for mDNS: {detail}. Check your network, or scan a range")]
    MdnsFailed { detail: String },
    #[error("“{name}” is itself the agent, and has no models. Ask it as {name}")]
    AgentHasNoModels { name: String },
    #[error("the proxy address is not valid. Write it like http://proxy.example.com:3128 or socks5://localhost:1080")]
    BadProxy,
    #[error("cannot use the CA file {path}: {detail}")]
    BadCaFile { path: String, detail: String },
    #[error("the pinned fingerprint is not a SHA-256 one, which has 64 hexadecimal digits")]
    BadFingerprint,
    #[error("the header “{name}” cannot be sent. Check its name and its value")]
    BadHeader { name: String },
    #[error("the key is empty")]
    KeyEmpty,
    #[error("the key is masked with dots or stars. Copy the whole key from the provider")]
    KeyMasked,
    #[error("this is not a key: it holds spaces or unusual characters, or is too long. Copy the key alone")]
    KeyMalformed,
    #[error("{url} refused the key. Check that the key is whole and still valid")]
    KeyRefused { url: String },
    #[error("{url} needs a key")]
    KeyNeeded { url: String },
    #[error("{url} denied access: {message}. Check the key and what it may use")]
    Forbidden { url: String, message: String },
    #[error(
        "this Plenum gateway does not answer to the name {host}. Start it with --allow-host {host}, or use its IP address"
    )]
    HostRefused { host: String },
    #[error("nothing is listening at {url}. Start the server, or correct the address")]
    Refused { url: String },
    #[error("the host of {url} was not found. Check the address and your network")]
    UnknownHost { url: String },
    #[error("cannot reach {url}: {detail}. Check the address and your network")]
    Unreachable { url: String, detail: String },
    #[error("cannot reach {url} through the proxy {proxy}: {detail}. Check the proxy, or connect directly")]
    ProxyFailed { url: String, proxy: String, detail: String },
    #[error("{url} did not reply within {seconds} s. Check that the server is working")]
    TimedOut { url: String, seconds: u64 },
    #[error("the certificate of {url} is not trusted. If you know its SHA-256 fingerprint {fingerprint}, pin it")]
    UntrustedCertificate { url: String, fingerprint: String },
    #[error("the certificate of {url} is not the pinned one. Pin {fingerprint} only if you expected the change")]
    CertificateChanged { url: String, fingerprint: String },
    #[error("{url} redirects to {target}, which was not followed. If you trust that address, connect to it")]
    Redirected { url: String, target: String },
    #[error("{url} replies, but not as a model server or an agent that Plenum knows. Check the address and the kind")]
    NotRecognised { url: String },
    #[error("a connection of the kind {kind} is not a model server")]
    NotModelServer { kind: String },
    #[error("{url} is busy, and asks to try again in {seconds} s: {message}")]
    Busy { url: String, seconds: u64, message: String },
    /// `status` is 200 for an error inside a reply.
    #[error("{url} replied with an error (HTTP {status}): {message}")]
    ServerError { url: String, status: u16, message: String },
    #[error("{url} sent more than the limit of {limit_mb} MB")]
    TooLarge { url: String, limit_mb: u64 },
    #[error("the answer from {url} could not be read. Check the kind of the connection")]
    Unreadable { url: String },
    #[error("the model gave an empty answer. Try again, or raise the length limit")]
    EmptyAnswer,
    #[error("the answer ended early")]
    StreamCut,
    #[error("the answer was given up after waiting {seconds} s for its end")]
    StreamStalled { seconds: u64 },
    #[error(transparent)]
    #[serde(untagged)]
    Model(#[from] crate::ModelProblem),
    #[error(transparent)]
    #[serde(untagged)]
    A2a(#[from] crate::A2aProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Acp(#[from] crate::AcpProblem),
}

impl AgentProblem {
    /// All that a gateway says to a name that it does not know, and so how a client can tell that it is one.
    pub const HOST_REFUSAL: &str = "the gateway does not answer to this Host. Start it with --allow-host NAME";

    /// Whether an answer that ends with this was interrupted, as opposed to failed.
    pub fn is_interruption(&self) -> bool {
        matches!(
            self,
            Self::StreamCut
                | Self::StreamStalled { .. }
                | Self::Acp(crate::AcpProblem::ProgramDied { .. } | crate::AcpProblem::ProgramStalled { .. })
        )
    }
}

/// Something to know about an answer that is not a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Notice {
    #[error("the answer reached its length limit")]
    LengthLimit,
    #[error("the provider's content filter ended the answer")]
    Filtered,
    #[error("{setting} was left out, since this model does not take it here")]
    SettingDropped { setting: String },
    #[error("{setting} was sent in the form that this model takes")]
    SettingAdapted { setting: String },
    #[error(
        "the prompt has about {prompt_tokens} tokens, but the model reads only {read_tokens}. Shorten it, or raise the context window"
    )]
    PromptCut { prompt_tokens: u64, read_tokens: u64 },
    #[error("the {count} oldest messages were left out, to fit a context window of {window_tokens} tokens")]
    TurnsLeftOut { count: usize, window_tokens: u32 },
    #[error("earlier images that this agent cannot take were left out: {count}")]
    ImagesLeftOut { count: usize },
    #[error("this program takes no images, so it was sent only the text")]
    ProgramTakesNoImages,
    #[error("the agent sent the file {name}, whose content is not valid Base64, so it was not kept")]
    FileNotKept { name: String },
    #[error("the agent's card names {named}, but {used} was asked, where the card came from")]
    AddressReplaced { named: String, used: String },
    #[error("the agent's card lists no images among its inputs, so these were left out: {count}")]
    ImagesNotListed { count: usize },
    #[error("the council decided without {agent}, which gave no whole answer")]
    MemberLeftOut { agent: crate::AgentName },
    #[error("the council found no winner. This is the answer of {agent}, the first of its leaders")]
    CouncilUndecided { agent: crate::AgentName },
    #[error("AGENTS.md was not followed, since the project {path} is not trusted")]
    InstructionsUntrusted { path: String },
    #[error("mode: {mode}")]
    Mode { mode: String },
    #[error("confidence: {confidence}")]
    Confidence { confidence: String },
    #[error("skill: {skill}")]
    SkillUsed { skill: String },
    #[error("tool: {tool}")]
    ToolUsed { tool: String },
}

impl Notice {
    /// Whether it is an agent's own word on how it answered, as opposed to a warning.
    pub fn is_remark(&self) -> bool {
        matches!(self, Self::Mode { .. } | Self::Confidence { .. } | Self::SkillUsed { .. } | Self::ToolUsed { .. })
    }
}

/// Why an answer has not begun.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Wait {
    #[error("waiting for your answer")]
    Person,
    #[error("waiting for its turn on this connection")]
    Queued,
    /// The request is out.
    #[error("waiting for the server")]
    Server,
    #[error("starting the program, which runs with your rights")]
    Starting,
    #[error("loading the model")]
    Loading,
    #[error("the server is busy; trying again in {seconds} s")]
    Retry { seconds: u64 },
}
