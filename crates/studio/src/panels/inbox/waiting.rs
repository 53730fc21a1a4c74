//! The studio's copy of the inbox, and its questions where their answers stream.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, HashMap, HashSet},
};

use egui::{Align2, Context, Rect, Ui, vec2};
use plenum_protocol::{
    ConversationId, InboxCommand, InboxEvent, InboxId, InboxItem, InboxSource, MessageId, Page, Problem, RunId,
};
use plenum_widgets::{
    controls::{Button, Type, card, dialog},
    theme::{Palette, space},
};

use super::card::{Card, request_ui};
use crate::{
    dialogs::{Dialog, Flow},
    i18n,
    shared::Shared,
};

const PAGE_SIZE: u32 = 200;
const MAX_BADGE_COUNT: usize = 99;
const DIALOG_WIDTH: f32 = 560.0;
const BADGE_HEIGHT: f32 = 14.0;

#[derive(Default)]
pub struct Waiting {
    /// Oldest first, so that a newcomer moves nothing that is about to be clicked.
    pub items: BTreeMap<InboxId, InboxItem>,
    pub is_loaded: bool,
    /// By question, and whether it is the one in the inbox's panel.
    pub(super) cards: HashMap<(InboxId, bool), Card>,
    askers: OnceCell<Askers>,
}

/// Who waits, for the rows and columns that ask in every frame.
pub struct Askers {
    pub answers: HashSet<MessageId>,
    pub conversations: HashSet<ConversationId>,
    /// The run of each question that a workflow asks.
    pub workflows: Vec<Option<RunId>>,
}

impl Waiting {
    pub fn askers(&self) -> &Askers {
        let (items, is_workflows) =
            (self.items.values(), |item: &&InboxItem| matches!(item.source, InboxSource::Workflow { .. }));
        self.askers.get_or_init(|| Askers {
            answers: items.clone().filter_map(|item| item.source.answer()).collect(),
            conversations: items.clone().filter_map(|item| item.conversation).collect(),
            workflows: items.filter(is_workflows).map(|item| item.run).collect(),
        })
    }

    fn items_mut(&mut self) -> &mut BTreeMap<InboxId, InboxItem> {
        self.askers.take();
        &mut self.items
    }

    pub fn load(shared: &mut Shared, after: Option<String>) {
        let is_first = after.is_none();
        shared.link.load(InboxCommand::List { after, limit: PAGE_SIZE }, move |studio, page: Page<InboxItem>| {
            let waiting = &mut studio.shared.mirror.inbox;
            is_first.then(|| waiting.items_mut().clear());
            waiting.items_mut().extend(page.items.into_iter().map(|item| (item.id, item)));
            waiting.is_loaded = true;
            if page.next.is_some() {
                Self::load(&mut studio.shared, page.next);
            }
        });
    }

    /// For when its engine is left, whose replies no longer come. What was typed in answer is kept.
    pub fn set_aside(mut self) -> Self {
        self.cards.values_mut().for_each(|card| card.is_sending = false);
        self
    }

    pub fn follow(&mut self, event: InboxEvent) {
        match event {
            InboxEvent::Asked(item) => drop(self.items_mut().insert(item.id, *item)),
            InboxEvent::Closed(id) => drop(self.items_mut().remove(&id)),
        }
        // An answer that cannot be delivered opens its question again, with what was typed.
        self.cards.retain(|(id, _), card| {
            let is_open = self.items.contains_key(id);
            card.has_left |= !is_open;
            is_open || card.is_sending
        });
    }

    /// By the time a delivery fails, the person is looking at the next question.
    pub(super) fn settle(shared: &mut Shared, id: InboxId, asker: &str, problem: Option<Problem>) {
        let Self { items, cards, .. } = &mut shared.mirror.inbox;
        let mut is_unseen = false;
        for (_, card) in cards.iter_mut().filter(|((of, _), card)| *of == id && card.is_sending) {
            is_unseen |= std::mem::take(&mut card.has_left);
            (card.is_sending, card.refusal) = (false, problem.clone());
        }
        cards.retain(|(id, _), card| items.contains_key(id) || card.is_sending);
        if let Some(problem) = problem.filter(|_| is_unseen) {
            shared.toasts.error(t!("inbox-not-delivered", asker = asker, cause = i18n::cause(&problem)));
        }
    }

    pub fn forget(&mut self, conversation: ConversationId) {
        self.items_mut().retain(|_, item| item.conversation != Some(conversation));
    }

    /// The count, on the corner of a button.
    pub fn badge_ui(&self, ui: &Ui, button: Rect) {
        let count = match self.items.len() {
            0 => return,
            count @ ..=MAX_BADGE_COUNT => count.to_string(),
            _ => format!("{MAX_BADGE_COUNT}+"),
        };
        let (palette, painter) = (Palette::of(ui), ui.painter());
        let words = painter.layout_no_wrap(count, Type::Caption.font(), palette.on_accent);
        let size = vec2((words.size().x + space::S - 2.0).max(BADGE_HEIGHT), BADGE_HEIGHT);
        let pill = Align2::RIGHT_TOP.anchor_size(button.right_top() + vec2(2.0, -1.0), size);
        painter.rect_filled(pill, BADGE_HEIGHT / 2.0, palette.accent);
        painter.galley(pill.center() - words.size() / 2.0, words, palette.on_accent);
    }
}

/// What `answer` waits for. `alias` is its name while it is blind.
pub fn inline_ui(ui: &mut Ui, shared: &mut Shared, answer: MessageId, alias: Option<&str>) {
    if shared.mirror.waits_for_person(answer) {
        cards_ui(ui, shared, alias, None, |item| item.source.answer() == Some(answer));
    }
}

/// Shows what a workflow's run waits for, until nothing is left.
pub struct RunQuestions(RunId);

impl RunQuestions {
    pub fn open(shared: &mut Shared, run: RunId) {
        let Waiting { items, cards, .. } = &mut shared.mirror.inbox;
        if let Some(first) = items.values().find(|item| item.run == Some(run)) {
            cards.entry((first.id, false)).or_insert_with(|| Card::new(first)).wants_focus = true;
        }
        shared.open_dialog(Self(run));
    }
}

impl Dialog for RunQuestions {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let is_asked = |item: &InboxItem| item.run == Some(self.0);
        let mut closed = !shared.mirror.inbox.items.values().any(is_asked);
        let body = |ui: &mut Ui, _: &mut bool| cards_ui(ui, shared, None, None, is_asked);
        let later = |ui: &mut Ui, closed: &mut bool| *closed = Button::outlined(&t!("flow-later")).clicked(ui);
        let dismissed = closed || dialog(ctx, &t!("flow-questions"), DIALOG_WIDTH, &mut closed, body, later);
        Flow::close_if(closed || dismissed)
    }
}

/// A question that is taller than `max_height` scrolls, so that its answers stay in sight.
pub fn cards_ui(
    ui: &mut Ui,
    shared: &mut Shared,
    alias: Option<&str>,
    max_height: Option<f32>,
    is_shown: impl Fn(&InboxItem) -> bool,
) {
    let Waiting { items, cards, .. } = &mut shared.mirror.inbox;
    for item in items.values().filter(|item| is_shown(item)) {
        let shown = cards.entry((item.id, false)).or_insert_with(|| Card::new(item));
        let frame = card(ui).stroke((1.0, Palette::of(ui).warning.gamma_multiply(0.5))).inner_margin(space::M);
        ui.add_space(space::XS);
        ui.push_id(item.id, |ui| {
            frame.show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.spacing_mut().item_spacing.y = space::S;
                // An answer that ends by asking has just said its question.
                if !matches!(item.source, InboxSource::Input { .. }) {
                    request_ui(ui, item, alias.unwrap_or(&super::asker(item, &shared.mirror.tasks)));
                    match max_height {
                        Some(height) => {
                            let area = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
                            area.animated(false).show(ui, |ui| shown.question_ui(ui, item));
                        }
                        None => shown.question_ui(ui, item),
                    }
                }
                shown.answer_ui(ui, &mut shared.link, item, alias.unwrap_or(&item.asker));
            })
        });
    }
}
