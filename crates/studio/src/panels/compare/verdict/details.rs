//! How a verdict came about: scores, each judge's opinion, groups of equal answers, and topics.

use egui::{Align, Layout, Sense, Ui, vec2};
use plenum_protocol::{
    AgentName, Answer, Conversation, Finding, Message, MessageId, Omission, Opinion, Reason, Topic, Verdict,
    answer_letter,
};
use plenum_widgets::{
    controls::{Avatar, Mark, Type, banner, icon_text, line, mark, region, text},
    icons,
    theme::{Palette, space},
};

use crate::{format, i18n, panels::compare::answer_name, shared::Shared};

const ROW_HEIGHT: f32 = 22.0;
const NAME_WIDTH: f32 = 130.0;
const MAX_NAME_WIDTH: f32 = 200.0;
const SCORE_WIDTH: f32 = 36.0;
const MAX_BAR_WIDTH: f32 = 220.0;
const TOP_SCORE: f32 = 10.0;
/// Narrower than this, the topics go under the judges.
const TWO_COLUMNS_WIDTH: f32 = 760.0;

pub struct Details<'a> {
    conversation: &'a Conversation,
    contestants: Vec<&'a Message>,
    answer: &'a Answer,
    verdict: &'a Verdict,
}

impl<'a> Details<'a> {
    pub fn new(conversation: &'a Conversation, prompt: MessageId, answer: &'a Answer, verdict: &'a Verdict) -> Self {
        Self { conversation, contestants: conversation.contestants(prompt), answer, verdict }
    }

    fn name(&self, id: MessageId) -> String {
        self.conversation.message(id).map(|message| answer_name(&self.contestants, message)).unwrap_or_default()
    }

    pub fn avatar(&self, shared: &mut Shared, id: MessageId) -> Avatar {
        let agent = self.conversation.message(id).and_then(Message::answer).map(|answer| answer.agent.clone());
        shared.avatar(&agent.unwrap_or_else(|| AgentName::from("")))
    }

    pub fn finding(&self, finding: Finding) -> Option<String> {
        Some(match finding {
            Finding::Open => return None,
            Finding::Winner(id) => t!("finding-winner", name = self.name(id)),
            Finding::OnlyOne(id) => t!("finding-only-one", name = self.name(id)),
            Finding::TooClose => t!("finding-too-close"),
            Finding::Abstained => t!("finding-abstained"),
        })
    }

    fn has_ranking(&self) -> bool {
        !(self.verdict.opinions.is_empty() && self.verdict.groups.is_empty())
    }

    pub fn has_any(&self) -> bool {
        let Verdict { topics, left_out, analysis_problem, .. } = self.verdict;
        let has_problem = analysis_problem.is_some() || self.answer.problem.is_some();
        self.has_ranking() || has_problem || !topics.is_empty() || !left_out.is_empty()
    }

    pub fn show(&self, ui: &mut Ui, shared: &mut Shared) {
        let (palette, verdict) = (Palette::of(ui), self.verdict);
        ui.spacing_mut().item_spacing = vec2(space::S, space::XS);
        if let Some(problem) = &self.answer.problem {
            banner(ui, icons::WARNING_CIRCLE, palette.danger, i18n::cause(problem));
        }
        for (id, omission) in &verdict.left_out {
            let name = self.name(*id);
            let words = match omission {
                Omission::Unfinished => t!("left-out-unfinished", name = name),
                Omission::Failed => t!("left-out-failed", name = name),
                Omission::Cut => t!("left-out-cut", name = name),
                Omission::Empty => t!("left-out-empty", name = name),
            };
            let sign = Mark::Icon(icons::MINUS_CIRCLE, palette.warning);
            icon_text(&mut row(ui), sign, Type::Body, palette.text_muted, words);
        }
        if self.has_ranking() && !verdict.topics.is_empty() && ui.available_width() > TWO_COLUMNS_WIDTH {
            let (left, right) = ui.available_rect_before_wrap().split_left_right_at_fraction(0.5);
            let left = &mut region(ui, left.with_max_x(left.right() - space::L), Layout::top_down(Align::Min));
            let right = &mut region(ui, right.with_min_x(right.left() + space::L), Layout::top_down(Align::Min));
            self.ranking_ui(left, shared);
            self.topics_ui(right, shared);
            let both = left.min_rect().union(right.min_rect());
            ui.painter().vline(right.max_rect().left() - space::L, both.y_range(), palette.divider());
            ui.advance_cursor_after_rect(both);
        } else {
            self.ranking_ui(ui, shared);
            self.topics_ui(ui, shared);
        }
        if let Some(problem) = &verdict.analysis_problem {
            text(ui, Type::Faint, t!("topics-missing", cause = i18n::cause(problem)));
        }
    }

    fn ranking_ui(&self, ui: &mut Ui, shared: &mut Shared) {
        for group in &self.verdict.groups {
            let ui = &mut row(ui);
            line(ui, Type::Strong, t!("vote-count", count = group.len(), all = self.verdict.considered.len()));
            group
                .iter()
                .for_each(|id| drop(mark(ui, Mark::Avatar(self.avatar(shared, *id))).on_hover_text(self.name(*id))));
            let first = group.first().and_then(|id| self.conversation.message(*id));
            let opening = first.and_then(|message| message.pieces(plenum_protocol::Channel::Text).next());
            line(ui, Type::Body, format::head(opening.unwrap_or_default().trim(), 200).replace('\n', " "));
        }
        if !self.verdict.opinions.is_empty() {
            self.scores_ui(ui, shared);
        }
        self.verdict.opinions.iter().for_each(|opinion| self.opinion_ui(ui, shared, opinion));
    }

    /// Lengths stand beside the scores, since judges favour longer answers.
    fn scores_ui(&self, ui: &mut Ui, shared: &mut Shared) {
        let palette = Palette::of(ui);
        let scorers: Vec<_> = self.verdict.opinions.iter().filter(|opinion| !opinion.scores.is_empty()).collect();
        let length = |id: &MessageId| {
            let answer = self.conversation.message(*id).and_then(Message::answer);
            let count = answer.map_or(0, |answer| answer.figures.output_tokens());
            format!("{count} {}", t!("tokens", count = count))
        };
        if scorers.is_empty() {
            let lengths = self.verdict.considered.iter().map(|id| format!("{}: {}", self.name(*id), length(id)));
            return drop(text(ui, Type::Caption, Vec::from_iter(lengths).join(" · ")));
        }
        let name_width = (ui.available_width() * 0.36).clamp(NAME_WIDTH, MAX_NAME_WIDTH);
        let width =
            ((ui.available_width() - name_width - 80.0) / scorers.len() as f32).clamp(SCORE_WIDTH, MAX_BAR_WIDTH);
        let heading = &mut row(ui);
        line(&mut cell(heading, name_width), Type::Section, t!("scores-out-of"));
        for opinion in &scorers {
            let name = t!("scores-of-judge", name = format::agent_title(&opinion.judge));
            let avatar = Mark::Avatar(shared.avatar(&opinion.judge));
            icon_text(&mut cell(heading, width), avatar, Type::Caption, palette.text_faint, name);
        }
        for id in &self.verdict.considered {
            let (ui, avatar) = (&mut row(ui), self.avatar(shared, *id));
            icon_text(&mut cell(ui, name_width), Mark::Avatar(avatar), Type::Body, palette.text, self.name(*id));
            for opinion in &scorers {
                let ui = &mut cell(ui, width);
                let Some(score) = opinion.scores.get(id) else { continue };
                let size = vec2((ui.available_width() - SCORE_WIDTH).max(0.0), 4.0);
                let (track, _) = ui.allocate_exact_size(size, Sense::hover());
                let filled = track.with_max_x(track.left() + track.width() * (*score as f32 / TOP_SCORE).min(1.0));
                ui.painter().rect_filled(track, 2, palette.border);
                ui.painter().rect_filled(filled, 2, avatar.color(palette));
                line(ui, Type::Body, format::decimal(*score, 1));
            }
            line(ui, Type::Caption, length(id));
        }
    }

    fn opinion_ui(&self, ui: &mut Ui, shared: &mut Shared, opinion: &Opinion) {
        let (palette, name) = (Palette::of(ui), format::agent_title(&opinion.judge));
        let result = match opinion.finding {
            Finding::Abstained => t!("judge-abstained"),
            other => self.finding(other).unwrap_or_else(|| t!("judge-stood-aside")),
        };
        let words = t!("judge-result", name = name, result = result);
        icon_text(&mut row(ui), Mark::Avatar(shared.avatar(&opinion.judge)), Type::Strong, palette.text, words);
        let flips = opinion.bouts.iter().filter(|bout| bout.flipped).count();
        let cautions = [
            opinion.problem.as_ref().map(i18n::cause),
            (flips > 0).then(|| t!("judge-flipped", count = flips, all = opinion.bouts.len())),
            opinion.judged_own.then(|| t!("judge-judged-own")),
        ];
        for caution in cautions.into_iter().flatten() {
            plenum_widgets::controls::colored(ui, Type::Caption, palette.warning, caution);
        }
        // Where the orders agreed, the second one's reason would only repeat the first.
        let step = if flips == 0 && opinion.problem.is_none() { 2 } else { 1 };
        for Reason { text: reason, order } in opinion.reasons.iter().step_by(step) {
            let key =
                order.iter().enumerate().map(|(place, id)| format!("{} = {}", answer_letter(place), self.name(*id)));
            text(ui, Type::Muted, format!("{reason} ({})", Vec::from_iter(key).join(", ")));
        }
    }

    fn topics_ui(&self, ui: &mut Ui, shared: &mut Shared) {
        for topics in self.verdict.topics.chunk_by(|one, next| one.agreed == next.agreed) {
            line(
                &mut row(ui),
                Type::Section,
                if topics[0].agreed { t!("topics-agree") } else { t!("topics-disagree") },
            );
            for Topic { name, stances, .. } in topics {
                let width = ui.available_width() - NAME_WIDTH - space::S;
                let per_row = ((width / 180.0) as usize).clamp(1, self.verdict.considered.len().max(1));
                for (index, answers) in self.verdict.considered.chunks(per_row).enumerate() {
                    let (ui, title) = (&mut row(ui), if index == 0 { name.as_str() } else { "" });
                    let title_cell = &mut cell(ui, NAME_WIDTH);
                    (!title.is_empty()).then(|| line(title_cell, Type::Faint, title));
                    for id in answers {
                        let ui = &mut cell(ui, width / per_row as f32 - space::S);
                        mark(ui, Mark::Avatar(self.avatar(shared, *id))).on_hover_text(self.name(*id));
                        let stance = stances.get(id).cloned().unwrap_or_else(|| t!("topic-not-covered"));
                        let role = if stances.contains_key(id) { Type::Body } else { Type::Faint };
                        let label = t!("control-of", control = &stance, name = self.name(*id));
                        let shown = line(ui, role, stance);
                        ui.ctx().accesskit_node_builder(shown.id, |node| node.set_label(label));
                    }
                }
            }
        }
    }
}

fn row(ui: &mut Ui) -> Ui {
    cell(ui, ui.available_width())
}

fn cell(ui: &mut Ui, width: f32) -> Ui {
    let (_, rect) = ui.allocate_space(vec2(width.max(0.0), ROW_HEIGHT));
    region(ui, rect, Layout::left_to_right(Align::Center))
}
