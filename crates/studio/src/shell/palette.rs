//! The command palette. After `@`, or when opened from a line-up, it picks agents.

use egui::{Align2, Color32, Context, Frame, Id, Key, Modal, Modifiers, ScrollArea, Ui, vec2};
use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{AtomKind, CaseMatching, Normalization, Pattern},
};
use plenum_protocol::{AgentName, Health, KnownGateway, SkillSummary};
use plenum_widgets::{
    controls::{Field, Mark, Row, Type, divider, floating, keycap, line, sides},
    icons,
    theme::{height, space},
};
use strum::VariantArray;

use crate::{
    Studio,
    action::{Action, Group},
    dialogs::Flow,
    mirror::Composite,
    panels::{Tab, skill::SkillTab},
    shared::Shared,
    skills::{Skills, shelf_title},
};

const MAX_VISIBLE_ROWS: f32 = 12.0;
const MAX_TASKS: usize = 20;
const MAX_SKILLS: usize = 20;

#[derive(Clone)]
enum Target {
    Heading,
    Action(Action),
    Tab(Tab),
    Agent(AgentName),
    /// `None` is the local one.
    Engine(Option<KnownGateway>),
}

struct Entry {
    target: Target,
    label: String,
    detail: String,
    enabled: bool,
    matched: Vec<u32>,
}

impl Entry {
    fn new(target: Target, label: String) -> Self {
        Self { enabled: !matches!(target, Target::Heading), target, label, detail: String::new(), matched: Vec::new() }
    }
}

pub struct Palette {
    query: String,
    /// It stays open after a pick, since a line-up needs several.
    only_agents: bool,
    entries: Vec<Entry>,
    /// The query, the agents' revision, whether the tasks were known, and the number of skills, that `entries` were made from.
    entries_from: Option<(String, u64, bool, usize)>,
    selected: usize,
}

impl Palette {
    pub fn for_commands() -> Self {
        Self { query: String::new(), only_agents: false, entries: Vec::new(), entries_from: None, selected: 0 }
    }

    pub fn for_agents(query: &str) -> Self {
        Self { query: query.to_owned(), only_agents: true, ..Self::for_commands() }
    }

    pub fn show(&mut self, ctx: &Context, studio: &mut Studio) -> Flow {
        crate::tasks::Tasks::want(&mut studio.shared);
        let id = Id::new("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 92.0));
        let modal = Modal::new(id).area(area).frame(floating(ctx)).backdrop_color(Color32::TRANSPARENT);
        let pressed = |key| ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as isize;
        let step = pressed(Key::ArrowDown) - pressed(Key::ArrowUp);
        let shown = modal.show(ctx, |ui| {
            ui.set_width(500f32.min(ctx.content_rect().width() - space::XXL));
            ui.spacing_mut().item_spacing.y = 0.0;
            let submitted = self.query_ui(ui);
            if !self.query.is_empty() && self.agent_query().is_none() {
                Skills::want_known(&mut studio.shared);
            }
            let refreshed = self.derive_entries(ctx, studio);
            self.move_selection(step);
            divider(ui);
            let list =
                Frame::NONE.inner_margin(space::S).show(ui, |ui| self.list_ui(ui, studio, refreshed || step != 0));
            divider(ui);
            self.footer_ui(ui);
            list.inner.or(submitted.then_some(self.selected))
        });
        let chosen = shown.inner.and_then(|index| self.entries.get(index)).filter(|entry| entry.enabled);
        match chosen.map(|entry| entry.target.clone()) {
            Some(Target::Action(action)) => studio.shared.act(action),
            Some(Target::Tab(Tab::Task(id))) => crate::tasks::menu::open(&mut studio.shared, id),
            Some(Target::Tab(Tab::Board(id))) => studio.shared.later(move |studio, _| studio.open_board(Some(id))),
            Some(Target::Tab(Tab::Workflow(id))) => studio.shared.later(move |studio, _| studio.open_workflow(id)),
            Some(Target::Tab(Tab::Skill(tab))) => studio.shared.later(move |studio, _| studio.enter_skill(tab.key())),
            Some(Target::Tab(tab)) => studio.shared.later(move |studio, _| studio.open(tab)),
            Some(Target::Engine(gateway)) => studio.shared.engines.switch_to(gateway),
            Some(Target::Agent(agent)) => {
                studio.shared.later(|studio, _| studio.add_to_line_up(agent));
                if self.only_agents && studio.current_comparison().is_some() {
                    self.query.clear();
                    self.move_selection(1);
                    return Flow::Stay;
                }
            }
            _ if shown.should_close() => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }

    fn query_ui(&mut self, ui: &mut Ui) -> bool {
        let ui = &mut sides(ui, 44.0, |ui| {
            ui.add_space(space::L);
            keycap(ui, &t!("key-escape"));
        });
        ui.add_space(space::S);
        let name = if self.only_agents { t!("search-agents") } else { t!("search-commands") };
        let edit = Field::new(&mut self.query, &name).icon(icons::MAGNIFYING_GLASS).bare().show(ui);
        if !ui.memory(|memory| memory.has_focus(edit.response.id)) {
            edit.response.request_focus();
        }
        edit.submitted
    }

    fn agent_query(&self) -> Option<&str> {
        self.query.strip_prefix('@').or(self.only_agents.then_some(&self.query)).map(str::trim)
    }

    /// Returns whether they changed.
    fn derive_entries(&mut self, ctx: &Context, studio: &Studio) -> bool {
        let mirror = &studio.shared.mirror;
        let source = Some((
            self.query.clone(),
            mirror.agents_revision,
            !mirror.tasks.board.projects.is_empty() && mirror.tasks.loading == crate::tasks::Loading::Done,
            mirror.skills.library.skills.len(),
        ));
        if self.entries_from == source {
            return false;
        }
        self.entries_from = source;
        let mut groups = match self.agent_query() {
            Some(query) => vec![(t!("agents"), agent_entries(studio, query))],
            None => command_entries(ctx, studio, self.query.trim()),
        };
        groups.retain(|(_, matches)| !matches.is_empty());
        groups.sort_by_key(|(_, matches)| std::cmp::Reverse(matches[0].0));
        let with_heading = |(heading, matches): (String, Matches)| {
            std::iter::once(Entry::new(Target::Heading, heading)).chain(matches.into_iter().map(|(_, entry)| entry))
        };
        self.entries = groups.into_iter().flat_map(with_heading).collect();
        if self.agent_query().is_some() {
            self.entries.push(Entry::new(Target::Action(Action::AddConnection), Action::AddConnection.label()));
        }
        // With nothing typed, Enter should not seat an agent a second time.
        let is_repeat = |entry: &Entry| matches!(&entry.target, Target::Agent(agent) if self.agent_query() == Some("") && is_seated(studio, agent));
        self.selected = self.entries.iter().position(|entry| entry.enabled && !is_repeat(entry)).unwrap_or(0);
        true
    }

    fn move_selection(&mut self, step: isize) {
        let choices: Vec<_> = (0..self.entries.len()).filter(|index| self.entries[*index].enabled).collect();
        if let Some(place) = choices.iter().position(|index| *index == self.selected) {
            self.selected = choices[(place as isize + step).rem_euclid(choices.len() as isize) as usize];
        }
    }

    /// Returns the entry that was clicked.
    fn list_ui(&self, ui: &mut Ui, studio: &mut Studio, reveal: bool) -> Option<usize> {
        if self.entries.is_empty() {
            Row::new(&t!("nothing-matches")).enabled(false).show(ui);
            return None;
        }
        let room = (ui.ctx().content_rect().height() - 208.0).clamp(height::ROW, MAX_VISIBLE_ROWS * height::ROW);
        let area = ScrollArea::vertical().max_height(room).min_scrolled_height(room);
        let list = area.show_rows(ui, height::ROW, self.entries.len(), |ui, visible| {
            if reveal {
                // With the row above, so that a group's heading shows with its first entry.
                let top = ui.cursor().top() + (self.selected as f32 - 1.0 - visible.start as f32) * height::ROW;
                ui.scroll_to_rect(
                    egui::Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + 2.0 * height::ROW),
                    None,
                );
            }
            visible.filter(|index| self.entry_ui(ui, studio, *index)).last()
        });
        list.inner
    }

    fn entry_ui(&self, ui: &mut Ui, studio: &mut Studio, index: usize) -> bool {
        let entry = &self.entries[index];
        let row = Row::new(&entry.label).detail(&entry.detail).matched(&entry.matched).enabled(entry.enabled);
        let row = match &entry.target {
            Target::Heading => {
                let ui = &mut sides(ui, height::ROW, |_| {});
                ui.add_space(space::S);
                line(ui, Type::Section, &entry.label);
                return false;
            }
            Target::Action(action) => row.icon(ui, action.icon()).keyed(entry.enabled),
            Target::Engine(_) => row.icon(ui, icons::HARD_DRIVES),
            Target::Tab(tab) => row.icon(ui, tab.icon()),
            Target::Agent(agent) => {
                let seated = is_seated(studio, agent);
                // An agent gets its hue when it is first used, not when it is scrolled past.
                let known = studio.shared.hues.contains_key(agent).then(|| Mark::Avatar(studio.shared.avatar(agent)));
                let row = known.map_or(row.icon(ui, icons::ROBOT), |avatar| Row::new(&entry.label).leading(avatar));
                row.detail(&entry.detail).matched(&entry.matched).ticked(ui, seated)
            }
        };
        row.selected(index == self.selected).show(ui).clicked()
    }

    fn footer_ui(&self, ui: &mut Ui) {
        let ui = &mut sides(ui, height::TAB, |ui| {
            ui.add_space(space::L);
            line(
                ui,
                Type::Caption,
                if self.agent_query().is_some() { t!("palette-unlisted-hint") } else { t!("palette-agents-hint") },
            );
        });
        ui.spacing_mut().item_spacing.x = space::XS;
        ui.add_space(space::L);
        keycap(ui, "↑");
        keycap(ui, "↓");
        line(ui, Type::Caption, t!("palette-move"));
        ui.add_space(space::S);
        keycap(ui, &t!("key-enter"));
        line(ui, Type::Caption, if self.agent_query().is_some() { t!("palette-add") } else { t!("palette-run") });
    }
}

fn is_seated(studio: &Studio, agent: &AgentName) -> bool {
    studio.current_talk().is_some_and(|talk| talk.columns().iter().any(|column| column.agent == *agent))
}

/// Entries with their scores, best first.
type Matches = Vec<(u32, Entry)>;

fn rank(query: &str, entries: impl Iterator<Item = Entry>) -> Matches {
    let mut matches = best_matches(query, entries, |entry| &entry.label);
    // A whole name comes before the longer ones that begin with it.
    let query = query.to_lowercase();
    for (score, entry, _) in &mut matches {
        *score += u32::from(entry.enabled && entry.label.trim_end_matches('…').to_lowercase() == query);
    }
    // Of equal matches, those that can be run come first.
    matches.sort_by_key(|(score, entry, _)| std::cmp::Reverse((*score, entry.enabled)));
    matches.into_iter().map(|(score, entry, matched)| (score, Entry { matched, ..entry })).collect()
}

/// Those whose label fits `query`, best first. Each has its score, and the positions of the characters that fit.
pub fn best_matches<T>(
    query: &str,
    items: impl IntoIterator<Item = T>,
    label: fn(&T) -> &str,
) -> Vec<(u32, T, Vec<u32>)> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
    let scored = items.into_iter().filter_map(|item| {
        let mut matched = Vec::new();
        let score = pattern.indices(Utf32Str::new(label(&item), &mut buffer), &mut matcher, &mut matched)?;
        matched.sort_unstable();
        Some((score, item, matched))
    });
    let mut matches: Vec<_> = scored.collect();
    matches.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    matches
}

fn command_entries(ctx: &Context, studio: &Studio, query: &str) -> Vec<(String, Matches)> {
    let entry = |action: Action| {
        let obstacle = studio.obstacle(action);
        let enabled = obstacle.is_none();
        Entry {
            enabled,
            detail: obstacle.unwrap_or_else(|| action.keys(ctx)),
            ..Entry::new(Target::Action(action), action.label())
        }
    };
    let mut groups: Vec<_> = (Group::VARIANTS.iter())
        .map(|group| {
            (group.label(), rank(query, group.actions().filter(|action| *action != Action::OpenPalette).map(entry)))
        })
        .collect();
    let agents = studio.shared.mirror.connections.iter().filter(|connection| connection.kind.is_agent());
    let pages =
        agents.map(|agent| Entry::new(Target::Tab(Tab::Agent(agent.id)), t!("agent-page-of", name = &agent.name)));
    groups.push((t!("agents"), rank(query, pages)));
    let tasks = &studio.shared.mirror.tasks;
    let boards = tasks
        .board
        .projects
        .iter()
        .map(|project| Entry::new(Target::Tab(Tab::Board(project.id)), project.name.clone()));
    let cards = crate::tasks::matching(tasks, query).rev().take(MAX_TASKS);
    let cards = cards.map(|card| Entry::new(Target::Tab(Tab::Task(card.id)), crate::tasks::words::name(card)));
    groups.push((Action::GoToTasks.label(), rank(query, boards.chain(cards))));
    let workflows = studio.shared.mirror.library.workflows.iter();
    let workflows = workflows.map(|saved| Entry::new(Target::Tab(Tab::Workflow(saved.id)), saved.name.clone()));
    groups.push((Action::GoToWorkflows.label(), rank(query, workflows)));
    groups.push((Action::GoToSkills.label(), skill_entries(&studio.shared, query)));
    let gateways = studio.shared.desktop.settings.gateways.iter().map(Some);
    let others = [None].into_iter().chain(gateways);
    let others = others.filter(|other| other.map(|gateway| gateway.name.as_str()) != studio.shared.link.gateway());
    let engines = others.map(|other| {
        let name = other.map_or_else(|| t!("local-engine"), |gateway| gateway.name.clone());
        Entry::new(Target::Engine(other.cloned()), t!("control-of", control = t!("remote-use"), name = name))
    });
    groups.push((t!("remote-engine"), rank(query, engines)));
    let outlines = studio.sidebar.history.listed.items.iter();
    let history =
        outlines.map(|outline| Entry::new(Target::Tab(Tab::of(outline.kind, outline.id)), outline.title.clone()));
    groups.push((t!("history"), rank(query, history)));
    groups
}

/// Only the best few, and only when searched for, since there may be thousands.
fn skill_entries(shared: &Shared, query: &str) -> Matches {
    fn label<'a>(skill: &'a &SkillSummary) -> &'a str {
        skill.title.as_ref().unwrap_or(&skill.name)
    }
    let skills = shared.mirror.skills.library.skills.iter().filter(|_| !query.is_empty());
    let mut best = best_matches(query, skills, label);
    best.sort_by_key(|(score, skill, _)| (std::cmp::Reverse(*score), label(skill).len()));
    let entries = best.iter().take(MAX_SKILLS).map(|(_, skill, _)| Entry {
        detail: shelf_title(shared, &skill.shelf),
        ..Entry::new(Target::Tab(Tab::Skill(SkillTab::of(&skill.key))), label(skill).to_owned())
    });
    rank(query, entries)
}

fn agent_entries(studio: &Studio, query: &str) -> Matches {
    let mirror = &studio.shared.mirror;
    let entry =
        |agent: AgentName, detail| Entry { detail, ..Entry::new(Target::Agent(agent.clone()), agent.to_string()) };
    let listed = mirror.connections.iter().flat_map(|connection| {
        let offline = matches!(mirror.health_of(connection), Health::Offline { .. });
        connection.chat_agents().map(move |agent| entry(agent, if offline { t!("offline") } else { String::new() }))
    });
    let composites = mirror.composites().map(|(agent, kind)| match kind {
        Composite::Pool => entry(agent, t!("pool")),
        Composite::Assistant => entry(agent, t!("assistant")),
        Composite::Council => entry(agent, t!("council")),
        Composite::Workflow => entry(agent, t!("flow-as-agent")),
    });
    // Only when searched for. The conversation then offers the download.
    let missing = crate::downloads::on_offer(&studio.shared).filter(|_| !query.is_empty());
    let missing = missing.map(|agent| entry(agent, t!("model-not-downloaded")));
    let mut matches = rank(query, listed.chain(composites).chain(missing));
    // A model that its server does not list may still be named.
    let typed = AgentName::from(query);
    let is_listed = matches.iter().any(|(_, entry)| entry.label == query);
    if !is_listed && typed.model().is_some() && mirror.connection(typed.connection()).is_some() {
        matches.push((0, entry(typed, t!("not-listed"))));
    }
    matches
}
