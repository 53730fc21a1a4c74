//! Why a workflow cannot be read or run. The rules of [`crate::AgentProblem`] hold here too.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum WorkflowProblem {
    #[error("the file is not a workflow ({detail})")]
    NotWorkflow { detail: String },
    #[error("the file is not UTF-8 or UTF-16 text. Save it as UTF-8")]
    WorkflowNotText,
    #[error("a workflow file may be {limit_megabytes} MB at most")]
    WorkflowFileTooLarge { limit_megabytes: usize },
    #[error("a workflow takes at most {limit_nodes} nodes and {limit_edges} edges. Split it into sub-workflows")]
    WorkflowTooLarge { limit_nodes: usize, limit_edges: usize },
    #[error("the workflow is in format {found}, which this Plenum cannot run. Update Plenum")]
    WorkflowVersionUnknown { found: u32 },
    #[error("a workflow needs exactly one start node")]
    OneStartNeeded,
    #[error("no end node is reached, so a run gives no output")]
    NoEndNode,
    #[error("“{id}” is empty, reserved or another node's id. Choose another")]
    BadNodeId { id: String },
    #[error("“{kind}” is not a type of node")]
    UnknownNodeType { kind: String },
    #[error("an option has the wrong form ({detail})")]
    BadNodeOption { detail: String },
    #[error("“{option}” is not an option here, and has no effect")]
    UnknownOption { option: String },
    #[error("“{option}” is empty. Fill it in")]
    OptionNeeded { option: String },
    #[error("“{option}” must be from {minimum} to {maximum}")]
    OptionOutOfRange { option: String, minimum: u64, maximum: u64 },
    #[error("“{first}” and “{second}” cannot both be set. Clear one")]
    OptionsClash { first: String, second: String },
    #[error("an edge names “{id}”, which is not a node")]
    DanglingEdge { id: String },
    #[error("the edge to “{to}” needs the label true, false or error")]
    EdgeNeedsSide { to: String },
    #[error("nothing can follow an end node")]
    EdgeFromEnd,
    #[error("no edge leaves by “{port}”, so that way leads nowhere")]
    PortUnused { port: String },
    #[error("this node has no way out named “{label}”, so that edge is always taken")]
    LabelIsCaption { label: String },
    #[error("no path leads here from the start, so it never runs")]
    NodeUnreachable,
    #[error("edges lead here from both inside and outside a for-each. Connect what follows it to the for-each itself")]
    CrossesForEach,
    #[error("the expression cannot be read ({detail})")]
    BadExpression { detail: String },
    #[error("“{name}” is neither a node nor a value that is known here")]
    UnknownName { name: String },
    #[error("“{name}” does not run before this node, so it may have no result yet")]
    NotBefore { name: String },
    #[error("a secret is written as secret.NAME, and only in a command or an HTTP request")]
    SecretNotHere,
    #[error("no secret is named “{name}”. Set it first")]
    NoSuchSecret { name: String },
    #[error("a secret's name takes up to 64 Latin letters, digits and “_”, and does not begin with a digit")]
    BadSecretName,
    #[error("there is no workflow named “{name}”")]
    NoSuchWorkflow { name: String },
    #[error("the JSON schema is not valid ({detail})")]
    BadSchema { detail: String },
    #[error("the schedule cannot be read ({detail}). Write minute, hour, day, month and weekday")]
    BadCron { detail: String },
    #[error("that schedule names a day that never comes")]
    CronNeverFires,
    #[error("“{name}” is not a time zone. Write one such as Europe/Berlin")]
    UnknownTimeZone { name: String },
    #[error("the body looks like JSON but is not. Put each template inside a quoted string")]
    BodyNotJson,
    #[error("a value is put into a script, where it could run as code. Pass it as a further argument or in “env”")]
    ValueInScript,
    #[error("the workflow cannot run. At “{node}”: {detail}")]
    NodeHasError { node: String, detail: String },
    #[error("the input “{name}” is required. Give it a value")]
    InputMissing { name: String },
    #[error("the input “{name}” must be: {expected}")]
    InputWrongType { name: String, expected: String },
    #[error("“{name}” has no value. Test it with “is defined”, or give it a default(…)")]
    ValueUndefined { name: String },
    #[error("an expression failed ({detail})")]
    ExpressionFailed { detail: String },
    #[error("an expression takes too much work. Simplify it, or give it less data")]
    ExpressionTooCostly,
    #[error("a value is larger than {limit_megabytes} MB, or nested more than {limit_depth} deep")]
    ValueTooLarge { limit_megabytes: usize, limit_depth: usize },
    #[error("“items” must give a list")]
    ItemsNotList,
    #[error("“{url}” is not an http or https address, or a value in it would leave its path")]
    BadRequestUrl { url: String },
    #[error("“{name}” holds a character that cannot be passed on there, such as a line break")]
    BadRequestPart { name: String },
    #[error("the server answered with status {status}: {body}")]
    RequestRefused { status: u64, body: String },
    #[error("“{program}” could not be started ({detail})")]
    CommandNotStarted { program: String, detail: String },
    #[error("the command ended with code {code}: {stderr}")]
    CommandFailed { code: String, stderr: String },
    #[error("the intent ended as “{status}”: {detail}")]
    IntentFailed { status: String, detail: String },
    #[error("the task record ended as “{state}”: {detail}")]
    TaskRecordFailed { state: String, detail: String },
    #[error("the reply holds no JSON")]
    ReplyNotJson,
    #[error("the reply does not fit the schema ({detail})")]
    ReplyBreaksSchema { detail: String },
    #[error("the step took longer than {seconds} s")]
    StepTimedOut { seconds: f64 },
    #[error("“{node}” was cut short, and may or may not have had its effect. Run it again?")]
    StepCutShort { node: String },
    #[error("the step was cut short, and a person chose not to run it again")]
    StepNotRepeated,
    #[error("the run reached its limit of {limit} steps. Check its loops, or raise max_steps")]
    TooManySteps { limit: u64 },
    #[error("sub-workflows and for-each nodes may be nested only {limit} deep")]
    WorkflowTooDeep { limit: usize },
    #[error("the run's journal does not fit its workflow. Start a new run")]
    JournalMismatch,
    #[error("Temporal failed: {detail}")]
    ClusterFailed { detail: String },
    #[error(
        "that is more than the {limit_kilobytes} kB that Temporal takes at once. Pass a path or an address instead"
    )]
    TooLargeForCluster { limit_kilobytes: usize },
    #[error("this run is on a Temporal cluster. Steer it through the gateway that submitted it")]
    RunOnCluster,
    #[error("“{name}” was imported. Review what it runs and contacts before its first run")]
    WorkflowNotTrusted { name: String },
    #[error("the workflow was changed elsewhere meanwhile. Open it again, or save this one under another name")]
    WorkflowChangedElsewhere,
    #[error("no connection, council or workflow is named “{name}”. Add it before a run, or choose another agent")]
    UnknownAgent { name: String },
    #[error("no channel is named “{name}”. Add it before a run, or choose another")]
    UnknownChannel { name: String },
    #[error("{url} is not a Hercules workflow server. That usually listens on port 8430")]
    NotWorkflowServer { url: String },
    #[error("{url} does not take that client id and secret. Enter the pair that the server made at its first start")]
    ClientRefused { url: String },
}
