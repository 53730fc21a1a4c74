//! A skill is a set of files around a `SKILL.md`, wherever it lives. One on an agent is converted to that shape.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{ConnectionId, SkillProblem};

/// Where a skill lives, which is also what tells it from others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillKey {
    /// The full path of its folder, on the engine's side.
    Folder(String),
    Agent {
        connection: ConnectionId,
        id: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skill {
    /// By their path in the skill's folder, with `/` between its parts.
    pub files: BTreeMap<String, SkillFile>,
}

impl Skill {
    /// The fields, and then the prompt.
    pub const MAIN: &str = "SKILL.md";
    /// The long description, for people.
    pub const DESCRIPTION: &str = "README.md";
    pub const TEST_PROMPTS: &str = "evals/evals.json";

    /// A skill of one file.
    pub fn new(main: impl Into<String>) -> Self {
        Self { files: [(Self::MAIN.to_owned(), SkillFile::text(main))].into() }
    }

    /// `None` if the file is missing or is no text.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.files.get(path)?.as_text()
    }

    pub fn main(&self) -> &str {
        self.text(Self::MAIN).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillFile {
    pub content: SkillContent,
    pub is_executable: bool,
}

impl SkillFile {
    pub fn text(text: impl Into<String>) -> Self {
        Self { content: SkillContent::Text { text: text.into(), encoding: TextEncoding::Utf8 }, is_executable: false }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            SkillContent::Text { text, .. } => Some(text),
            SkillContent::Bytes(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillContent {
    /// With its own line ends, and without its byte order mark.
    Text {
        text: String,
        encoding: TextEncoding,
    },
    Bytes(#[serde(with = "crate::as_base64")] Vec<u8>),
}

/// All but the first start with a byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextEncoding {
    Utf8,
    Utf8Marked,
    Utf16Le,
    Utf16Be,
}

/// Equal for two skills only if all their files are.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SkillStamp(pub String);

/// What the head of a `SKILL.md` says. What it leaves out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillFields {
    pub name: String,
    pub description: String,
    pub license: String,
    pub compatibility: String,
    /// `allowed-tools`.
    pub tools: Vec<String>,
    /// `metadata.triggers`: the phrases that call the skill on a Hercules agent.
    pub triggers: Vec<String>,
    /// The rest of `metadata`. `title` is the name for people, and `hercules-id` the id in a package.
    pub metadata: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SkillSeverity {
    /// The skill cannot be used.
    Error,
    /// A push needs a confirmation.
    Warning,
    /// Advice, for the editor alone.
    Hint,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillDiagnostic {
    pub severity: SkillSeverity,
    pub file: String,
    /// Counts the whole file's lines from 1.
    pub line: usize,
    pub problem: SkillProblem,
    pub fix: Option<SkillFix>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillFix {
    /// Quotes every value that needs it.
    Quote,
    SetName(String),
    CreateFile(String),
    SaveAsUtf8,
}

/// A skill as Hercules keeps it. It holds no code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HerculesSkill {
    pub id: String,
    pub name: String,
    pub description: String,
    pub triggers: Vec<String>,
    pub prompt: String,
    pub description_markdown: String,
    pub tools: Vec<String>,
    pub version: u32,
}

/// What a conversion made, and what did not carry over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Converted<T> {
    pub skill: T,
    pub losses: Vec<SkillProblem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestPrompt {
    pub prompt: String,
    /// What a good answer holds, in words. It may be empty.
    pub expected: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum SkillTemplate {
    Blank,
    Review,
    Writing,
    Script,
}

/// A file that differs between two skills.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillChange {
    pub path: String,
    pub old: Option<SkillFile>,
    pub new: Option<SkillFile>,
    /// Lines.
    pub added: usize,
    pub removed: usize,
}

/// The group that a skill is listed in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillShelf {
    /// The project's folder.
    Project(String),
    /// Plenum's own folder.
    Own,
    /// The user's `.agents/skills` or `.claude/skills`.
    User(String),
    Agent(ConnectionId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillSummary {
    pub key: SkillKey,
    pub shelf: SkillShelf,
    /// Its folder's, if it has none.
    pub name: String,
    /// What people call it, where that is not its name.
    #[serde(default)]
    pub title: Option<String>,
    pub description: String,
    /// Why it cannot be used.
    pub unreadable: Option<SkillProblem>,
    pub has_draft: bool,
    /// A skill of the same name that is taken in its place.
    pub shadowed_by: Option<SkillKey>,
    pub on_agent: Option<SkillStanding>,
    /// An agent holds another version than the one that was last pushed or pulled.
    pub is_changed_on_agent: bool,
}

/// What an agent says of one of its skills.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillStanding {
    pub version: u32,
    pub uses: u64,
    /// From 0 to 1.
    pub success_rate: f64,
    pub score: Option<f64>,
    /// The reason, which may be empty.
    pub deprecated: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillDraft {
    pub skill: Skill,
    /// Of the saved skill that the editing began from.
    pub base: SkillStamp,
    pub edited: Timestamp,
}

/// Which state of a skill is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillRevision {
    /// The saved skill, if there is no draft.
    Draft,
    /// As it is now, in its folder or on its agent.
    Saved,
    /// One that Plenum kept.
    Local(u32),
    /// One of an agent's history, which holds only prompts.
    Agent { connection: ConnectionId, version: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillVersion {
    pub revision: SkillRevision,
    pub made: Option<Timestamp>,
    pub author: Option<String>,
}
