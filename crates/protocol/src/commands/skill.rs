use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::*;

/// The library, and editing. Paths are on the engine's side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "a command is moved once")]
pub enum SkillCommand {
    /// Replies with the [`SkillLibrary`]. From then on the folders are watched.
    /// Agents' skills are as last heard, unless `ask_agents`, which waits for them.
    List {
        ask_agents: bool,
    },
    /// Adds the project's skills to the library. Replies with the [`SkillProject`].
    OpenProject {
        path: String,
    },
    TrustProject {
        path: String,
        is_trusted: bool,
    },
    CloseProject {
        path: String,
    },
    /// Replies with the [`OpenedSkill`].
    Open {
        key: SkillKey,
    },
    /// Replies with the [`Skill`].
    Read {
        key: SkillKey,
        revision: SkillRevision,
    },
    /// Reads a skill's folder, its `SKILL.md` or a package, and keeps nothing. Replies with the [`SkillPreview`].
    Inspect {
        path: String,
    },
    /// Makes a folder named as the skill is. Replies with the [`OpenedSkill`].
    Create {
        shelf: SkillShelf,
        skill: Skill,
    },
    /// Removes a skill's folder.
    Delete {
        key: SkillKey,
    },
    /// `base` is the stamp of the saved skill that the editing began from.
    KeepDraft {
        key: SkillKey,
        skill: Skill,
        base: SkillStamp,
    },
    DiscardDraft {
        key: SkillKey,
    },
    /// Writes the folder, keeps a version and drops the draft. Replies with the [`OpenedSkill`].
    /// Refused if the folder is no longer `base`. Without one it is overwritten.
    Save {
        key: SkillKey,
        skill: Skill,
        base: Option<SkillStamp>,
    },
    /// Replies with the [`SkillVersion`]s, newest first: Plenum's own, and those of the agents that hold the skill.
    Versions {
        key: SkillKey,
    },
    /// Makes that revision the draft, and replies with the [`OpenedSkill`]. The saved one of a removed skill is put back.
    Restore {
        key: SkillKey,
        revision: SkillRevision,
    },
    /// Converts to Hercules's shape and writes a `.skillpkg`. Replies with the [`SkillLosses`].
    Pack {
        skill: Skill,
        output: String,
    },
    Install(SkillInstallCommand),
    Assist(SkillAssistCommand),
    Agent(SkillAgentCommand),
}

/// None of these runs a skill's code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillInstallCommand {
    /// Replies with a [`SkillPreview`] of each skill there.
    Preview {
        source: SkillSource,
    },
    /// Refused if what is there is no longer `previewed`, or if the name is taken and `replace` is not set.
    /// Replies with the [`OpenedSkill`].
    Install {
        source: SkillSource,
        shelf: SkillShelf,
        previewed: Option<SkillStamp>,
        replace: bool,
    },
    /// Replies with the [`SkillRegistry`]s.
    Registries,
    AddRegistry {
        url: String,
    },
    RemoveRegistry {
        url: String,
    },
    /// Reads the installed skills' sources again. Replies with the [`SkillUpdate`]s.
    FindUpdates,
    /// Replies with the [`OpenedSkill`].
    Update {
        key: SkillKey,
        previewed: SkillStamp,
    },
}

/// Asking models about a skill. Refused for one of a project that is not trusted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "a command is moved once")]
pub enum SkillAssistCommand {
    /// Has `agent` write one. Nothing is saved. Replies with the [`Skill`].
    Draft { run: RunId, agent: AgentName, wish: String },
    /// Has `agent` propose a change. Nothing is saved. Replies with the [`Skill`] as it would be.
    Improve { run: RunId, key: SkillKey, skill: Skill, agent: AgentName, wish: String },
    /// Ends either of those, by the `run` that the client chose for it.
    Stop { run: RunId },
    /// Replies with the draft, or else the saved skill, as an [`AppliedSkill`] for a chat's settings.
    Apply { key: SkillKey },
    /// Makes the comparison `id`, whose columns are `column` with the draft, with the saved skill and with none.
    /// Each prompt is a round that sees no other. Replies once all have started.
    Compare { key: SkillKey, id: ConversationId, column: Column, prompts: Vec<String> },
}

macro_rules! nested {
    ($($variant:ident($part:ty)),*) => {$(
        impl From<$part> for Command {
            fn from(part: $part) -> Self {
                Self::Skill(SkillCommand::$variant(part))
            }
        }
    )*};
}

nested!(Install(SkillInstallCommand), Assist(SkillAssistCommand), Agent(SkillAgentCommand));

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillEvent {
    /// What [`SkillCommand::List`] would reply has changed.
    LibraryChanged,
    /// The saved skill has changed or is gone, by anybody's hand.
    Changed(SkillKey),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillLibrary {
    /// By shelf, then by name.
    pub skills: Vec<SkillSummary>,
    pub projects: Vec<SkillProject>,
    /// Shelves that could not be read, or not to their end.
    pub failures: Vec<(SkillShelf, Problem)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillProject {
    pub path: String,
    /// `None` until the user has been asked.
    pub is_trusted: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenedSkill {
    pub key: SkillKey,
    pub shelf: SkillShelf,
    pub saved: Skill,
    pub stamp: SkillStamp,
    pub draft: Option<SkillDraft>,
    /// Otherwise it reaches no agent.
    pub is_trusted: bool,
    pub on_agent: Option<SkillStanding>,
    pub source: Option<SkillSource>,
    pub pushes: Vec<SkillPush>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillSource {
    /// A folder, a `SKILL.md` or a package.
    Path(String),
    /// `folder` is one skill's place in the repository.
    Git { url: String, folder: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillPreview {
    /// Of this skill alone.
    pub source: SkillSource,
    pub skill: Skill,
    pub stamp: SkillStamp,
    pub fields: SkillFields,
    /// Of the checks and of the scanner.
    pub diagnostics: Vec<SkillDiagnostic>,
    /// What a package held that a folder does not.
    pub losses: Vec<SkillProblem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillRegistry {
    pub url: String,
    pub fetched: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillUpdate {
    pub key: SkillKey,
    /// Or why its source could not be read.
    pub offered: Result<SkillPreview, Problem>,
    pub changes: Vec<SkillChange>,
    /// It was edited since it was installed.
    pub is_edited: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillLosses(pub Vec<SkillProblem>);

/// A skill as it was when a chat or a column took it up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppliedSkill {
    pub key: SkillKey,
    pub shelf: SkillShelf,
    pub name: String,
    pub side: SkillSide,
    /// The text to add to the system prompt.
    pub instructions: String,
}

/// What a column in a skill's trial answers with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillSide {
    Draft,
    Saved,
    Without,
}

pub const MAX_TEST_PROMPTS: usize = 20;
