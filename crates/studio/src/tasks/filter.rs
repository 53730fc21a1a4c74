//! Which cards a tab shows, and in what order.

use plenum_protocol::{AgentName, ProjectId, TaskCard, TaskColumn, TaskId};
use plenum_widgets::icons;

use super::Tasks;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    #[default]
    Waiting,
    Running,
    Archive,
    Project(ProjectId),
}

impl Scope {
    pub const ACROSS_PROJECTS: [Self; 3] = [Self::Waiting, Self::Running, Self::Archive];

    pub fn holds(self, card: &TaskCard) -> bool {
        match self {
            Self::Archive => card.is_archived,
            Self::Running => card.is_running,
            _ if card.is_archived => false,
            Self::Waiting => card.needs_person(),
            Self::Project(id) => card.project == id,
        }
    }

    pub fn project(self) -> Option<ProjectId> {
        if let Self::Project(id) = self { Some(id) } else { None }
    }

    pub fn describe(self) -> (&'static str, String) {
        match self {
            Self::Waiting => (icons::HAND, t!("board-waiting")),
            Self::Running => (icons::CIRCLE_NOTCH, t!("board-running")),
            Self::Archive => (icons::ARCHIVE, t!("board-archive")),
            Self::Project(_) => (icons::KANBAN, t!("board-title")),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    Priority,
    Newest,
    Changed,
    Cost,
}

impl Order {
    pub fn choices() -> [(Self, String); 4] {
        [
            (Self::Priority, t!("board-by-priority")),
            (Self::Newest, t!("board-by-newest")),
            (Self::Changed, t!("board-by-change")),
            (Self::Cost, t!("board-by-cost")),
        ]
    }

    /// The lowest comes first.
    pub fn key(self, card: &TaskCard) -> (u8, f64) {
        let age = || -card.changed_at.as_microsecond() as f64;
        match self {
            Self::Priority => (card.column as u8, if card.column == TaskColumn::Done { age() } else { card.rank }),
            Self::Newest => (0, -(card.id.0 as f64)),
            Self::Changed => (0, age()),
            Self::Cost => (0, -card.dollars),
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    pub scope: Scope,
    pub agent: Option<AgentName>,
    pub search: String,
    pub order: Order,
}

impl Filter {
    pub fn is_narrowed(&self) -> bool {
        self.agent.is_some() || !self.search.is_empty()
    }

    pub fn test(&self) -> impl Fn(&&TaskCard) -> bool {
        let matches = matcher(&self.search);
        move |card| self.scope.holds(card) && (self.agent.is_none() || card.agent == self.agent) && matches(card)
    }
}

/// The card that `search` names, and those whose title or key in a tracker has all of its words. The oldest first.
pub fn matching<'a>(tasks: &'a Tasks, search: &str) -> impl DoubleEndedIterator<Item = &'a TaskCard> + use<'a> {
    tasks.cards.values().filter(matcher(search))
}

fn matcher(search: &str) -> impl Fn(&&TaskCard) -> bool + use<> {
    let named = search.parse::<TaskId>().ok();
    let words = Vec::from_iter(search.split_whitespace().map(str::to_lowercase));
    move |card| {
        words.is_empty() || named == Some(card.id) || {
            let text = format!("{} {}", card.title, card.origin.as_ref().map_or("", |origin| &origin.key));
            let text = text.to_lowercase();
            words.iter().all(|word| text.contains(word))
        }
    }
}
