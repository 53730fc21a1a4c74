//! What is wrong with a skill, or is lost in converting it. The rules of [`crate::AgentProblem`] hold here too.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum SkillProblem {
    // The document
    #[error("{path} holds no SKILL.md. Name a skill's folder, its SKILL.md or a .skillpkg")]
    SkillFileMissing { path: String },
    #[error("{path} is binary, or text in an old encoding. Save it as UTF-8")]
    SkillNotText { path: String },
    #[error("the file does not start with a name and a description between two “---” lines. Add them")]
    SkillHeadMissing,
    #[error("no “---” line ends the fields. Add one before the prompt")]
    SkillHeadUnclosed,
    #[error("something stands before the first “---”, so other programs may skip this skill. Remove it")]
    SkillHeadLate,
    #[error("the fields are not valid YAML ({detail}). Correct them in the file's text")]
    SkillBadYaml { detail: String },
    #[error("“{key}” holds a colon or another sign that YAML reads, so other programs may skip this skill. Quote it")]
    SkillNeedsQuotes { key: String },
    #[error("“{key}” ends at “ #”, which starts a comment. Quote it if the rest belongs to it")]
    SkillCutByComment { key: String },
    #[error("“{key}” is given twice, and the last one counts. Remove one")]
    SkillKeyRepeated { key: String },
    #[error("“{key}” is no field of Agent Skills. It is kept, but strict programs refuse it. Move it under “metadata”")]
    SkillKeyUnknown { key: String },
    #[error("“{key}” should be one text, not a list or a table. Quote it")]
    SkillNotOneText { key: String },
    #[error("“metadata” should hold “key: value” lines")]
    SkillBadMetadata,
    #[error("“{key}” is missing or empty. Fill it in")]
    SkillFieldMissing { key: String },
    #[error("“{key}” has {count} characters, and the limit is {limit}. Shorten it")]
    SkillFieldTooLong { key: String, count: usize, limit: usize },
    #[error("the name “{name}” may hold only lowercase letters and digits, with single hyphens between them")]
    SkillBadName { name: String },
    #[error("the name “{name}” differs from its folder's, “{folder}”. Make them the same")]
    SkillNameNotFolder { name: String, folder: String },
    #[error("the prompt is empty. Say what the agent should do")]
    SkillPromptEmpty,
    #[error("the prompt is over {lines} lines or {tokens} tokens. Move details to files of their own")]
    SkillPromptLong { lines: usize, tokens: usize },
    #[error("{path} is not among this skill's files")]
    SkillLinkBroken { path: String },
    #[error("the file has a byte order mark, so other programs may skip this skill. Save it as plain UTF-8")]
    SkillMarked,
    #[error("the test prompts cannot be read ({detail}). Correct the file")]
    SkillBadTests { detail: String },

    // The scanner
    #[error("“{found}” starts other programs")]
    CodeRunsPrograms { found: String },
    #[error("“{found}” deletes or overwrites data")]
    CodeDeletes { found: String },
    #[error("“{found}” reaches the network")]
    CodeUsesNetwork { found: String },
    #[error("“{found}” runs code that cannot be read here")]
    CodeRunsUnseen { found: String },
    #[error("“{found}” may read keys or passwords")]
    CodeReadsSecrets { found: String },
    #[error("“{found}” takes more rights, or changes the system")]
    CodeChangesSystem { found: String },
    #[error("the invisible character {found} can hide text from a reader")]
    CodeHidesText { found: String },
    #[error("this program is not text, so it was not scanned")]
    CodeNotScanned,
    #[error("the agent's scanner refuses this: {reason}")]
    CodeRefusedByAgent { reason: String },

    // Converting
    #[error("the file {path} does not carry over")]
    SkillLosesFile { path: String },
    #[error("the field “{key}” does not carry over")]
    SkillLosesField { key: String },
    #[error("Hercules needs a trigger, so “{trigger}” is used")]
    SkillTriggerMadeUp { trigger: String },
    #[error("the description is cut to {limit} characters")]
    SkillDescriptionCut { limit: usize },

    // Folders and packages
    #[error("{path} holds more than {limit_megabytes} MB or {limit_files} files, which is the limit for a skill")]
    SkillTooLarge { path: String, limit_megabytes: usize, limit_files: usize },
    #[error("{path} is larger than {limit_megabytes} MB. Move a part of it to other files")]
    SkillFileTooLarge { path: String, limit_megabytes: usize },
    #[error("{path} holds more than {limit} folders, and the rest were not searched")]
    SkillSearchCut { path: String, limit: usize },
    #[error("“{path}” is outside the skill's folder, or is no name that every system can store")]
    SkillBadPath { path: String },
    #[error("{path} is a link, which a skill may not hold. Put the file itself there")]
    SkillHoldsLink { path: String },
    #[error("this is no skill package, or a damaged one ({detail}). Export it again")]
    SkillBadPackage { detail: String },
    #[error("the package has no {path}. Export it again")]
    SkillPackageLacks { path: String },
    #[error("{path} was changed by something else since it was opened, so it was not overwritten")]
    SkillChangedOnDisk { path: String },
    #[error("{path} is already there. Choose another name, or replace it")]
    SkillExists { path: String },

    // The library, and agents
    #[error("there is no skill named “{name}”")]
    SkillNotFound { name: String },
    #[error("that skill lives on an agent. Push to change it, or pull a copy")]
    SkillNotInFolder,
    #[error("the project {path} is not trusted, so its skills reach no agent. Trust it first")]
    SkillUntrusted { path: String },
    #[error("the skill has changed since it was shown. Look at it again")]
    SkillChangedSinceShown,
    #[error("the copy on {agent} has changed meanwhile, and is now version {version}. Look at the changes first")]
    SkillChangedOnAgent { agent: String, version: usize },
    #[error("the skill has warnings. Read and confirm them first")]
    SkillWarningsUnconfirmed,
    #[error("the skill has errors, so it was not pushed. Correct them first")]
    SkillHasErrors,
    #[error("the skill is at its first version, so there is none to go back to")]
    SkillAtFirstVersion,
    #[error("nothing was changed, since the agent wants its owner's approval for this ({reason})")]
    SkillNeedsApproval { reason: String },
    #[error("there is no code to run. Write some first")]
    SandboxCodeBlank,
    #[error("this agent has no sandbox. Update it, or choose a newer one")]
    SandboxMissing,
    #[error("the agent's sandbox does not run that language. It runs: {supported}")]
    SandboxLanguageUnknown { supported: String },
    #[error("the repository {url} could not be fetched ({detail}). Check its address, and that git is installed")]
    SkillRegistryFailed { url: String, detail: String },
    #[error(
        "that is no repository's address. Give an https, ssh or file one, or a full path, with no password or token in it"
    )]
    SkillBadRepository,
    #[error("this skill was not installed from anywhere, so it has no updates")]
    SkillHasNoSource,
    #[error("the skill has no version {version}")]
    SkillNoSuchVersion { version: usize },
    #[error("{url} is not among the registries")]
    SkillNoSuchRegistry { url: String },
    #[error("{path} is not among the open projects")]
    SkillProjectNotOpen { path: String },
    #[error(
        "changes by other programs will not show by themselves ({detail}). Raise the system's limit on watched folders"
    )]
    SkillsUnwatched { detail: String },
    #[error("{agent} answered with no usable skill. Try again, or ask a larger model")]
    SkillNotProposed { agent: String },
    #[error("{path} cannot be read ({detail}). Check its name and its permissions")]
    SkillUnreadable { path: String, detail: String },
    #[error("{path} cannot be written ({detail}). Check its permissions and the disk's free space")]
    SkillUnwritable { path: String, detail: String },
}
