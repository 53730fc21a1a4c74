//! What a chat and a comparison share: the conversation as it streams, who is asked, and what is not sent yet.

pub mod answer_view;
mod assignment;
mod composer;
pub mod figures;
pub mod files;
mod filling;
mod folder;
mod missing_models;
pub mod offline;
pub mod passages;
pub mod progress;
pub mod work_view;

use std::collections::{BTreeSet, HashMap};

use egui::Ui;
use plenum_protocol::{
    AgentName, ChatCommand, Column, Command, CompareCommand, Conversation, ConversationCommand, ConversationId, Entry,
    FollowUp, MAX_COLUMNS, MIN_COLUMNS, MessageId, Outline, Problem, Prompt, Run, RunCommand, RunKind,
};
use plenum_widgets::{
    controls::{Button, menu},
    icons,
};
use serde::{Deserialize, Serialize};

pub use self::composer::{Composing, Fit};
use self::{answer_view::AnswerView, files::Attaching};
use super::{Tab, notice_page};
use crate::{action::Action, format, i18n, shared::Shared};

const DRAFT_PREFIX: &str = "draft:";

/// What has not been sent. It is stored on every change.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    #[serde(flatten)]
    pub prompt: Prompt,
    pub sees: FollowUp,
    /// A comparison hides who gave which answer until one is picked.
    pub blind: bool,
    /// The earlier prompt that this one is a new version of, and what was being written before.
    pub editing: Option<(MessageId, Prompt)>,
    /// Who is asked, until the first prompt gives the engine a conversation to keep that in.
    pub columns: Option<Vec<Column>>,
    /// The tab that it belongs in, for as long as there is no conversation.
    tab: Option<Tab>,
}

impl Draft {
    fn blobs(&self) -> Vec<&str> {
        let prompts = [&self.prompt].into_iter().chain(self.editing.iter().map(|(_, set_aside)| set_aside));
        prompts.flat_map(|prompt| &prompt.files).map(|file| file.blob.as_str()).collect()
    }
}

pub enum Content {
    Loading,
    Unasked,
    Open(Box<Conversation>),
    Failed(Problem),
}

/// A message to show as soon as it has loaded, and the words to mark in it.
pub struct Target {
    pub message: MessageId,
    pub needle: String,
}

pub struct Talk {
    pub id: ConversationId,
    pub kind: RunKind,
    pub content: Content,
    pub draft: Draft,
    pub views: HashMap<MessageId, AnswerView>,
    /// Moves when a message is added or ends, or the outline changes, but not when an answer only grows.
    pub revision: u64,
    pub target: Option<Target>,
    /// The engine took a prompt since the panel last looked.
    pub just_sent: bool,
    running: BTreeSet<MessageId>,
    sending: bool,
    refusal: Option<Problem>,
    attaching: Attaching,
    named_agents: missing_models::NamedAgents,
    wants_focus: bool,
}

pub fn draft_key(id: ConversationId) -> String {
    format!("{DRAFT_PREFIX}{id}")
}

pub fn is_blind(shared: &Shared, id: ConversationId) -> bool {
    shared.stored.get::<Draft>(&draft_key(id)).is_some_and(|draft| draft.blind)
}

pub fn discard_draft(shared: &mut Shared, id: ConversationId) {
    store_draft(shared, id, None);
}

fn store_draft(shared: &mut Shared, id: ConversationId, draft: Option<&Draft>) {
    let key = draft_key(id);
    if shared.link.gateway().is_some() {
        // An engine drops the files that neither a message nor one of its own preferences names.
        let blobs = draft.map(Draft::blobs).filter(|blobs| !blobs.is_empty());
        if blobs != shared.stored.get::<Draft>(&key).as_ref().map(Draft::blobs).filter(|blobs| !blobs.is_empty()) {
            let (key, value) = (format!("files-of-{key}"), serde_json::json!(blobs));
            shared.link.tell(plenum_protocol::SettingsCommand::SetPreference { key, value });
        }
    }
    shared.keep(&key, &draft);
}

/// The conversations that were typed but never sent.
pub fn unsent(shared: &Shared) -> impl Iterator<Item = Tab> {
    let keys = shared.stored.0.keys().filter(|key| key.starts_with(DRAFT_PREFIX));
    keys.filter_map(|key| shared.stored.get::<Draft>(key)?.tab)
}

impl Talk {
    /// With `columns` it is new. Without, it is loaded.
    pub fn new(shared: &mut Shared, kind: RunKind, id: ConversationId, columns: Option<Vec<Column>>) -> Self {
        let mut talk = Self {
            id,
            kind,
            content: Content::Loading,
            draft: shared.stored.get(&draft_key(id)).unwrap_or_default(),
            views: HashMap::new(),
            revision: 0,
            target: None,
            just_sent: false,
            running: BTreeSet::new(),
            sending: false,
            refusal: None,
            attaching: Attaching::default(),
            named_agents: Default::default(),
            wants_focus: false,
        };
        if columns.is_some() {
            talk.draft.columns = columns;
            talk.set_content(shared, Content::Unasked);
        } else {
            talk.request_conversation(shared);
        }
        talk
    }

    pub fn tab(&self) -> Tab {
        Tab::of(self.kind, self.id)
    }

    pub fn close(self, shared: &mut Shared) {
        let has_own_settings = self.draft.columns.iter().flatten().any(|column| column.settings != Default::default());
        let stays_blind = self.draft.blind && !matches!(self.content, Content::Unasked);
        if self.draft.prompt.is_empty() && self.draft.editing.is_none() && !has_own_settings && !stays_blind {
            discard_draft(shared, self.id);
        }
    }

    pub fn keep_draft(&self, shared: &mut Shared) {
        store_draft(shared, self.id, (self.draft != Draft::default()).then_some(&self.draft));
    }

    pub fn request_conversation(&self, shared: &mut Shared) {
        let id = self.id;
        shared.link.ask(ConversationCommand::Open { id }, move |studio, result: Result<Conversation, _>| {
            let content = match result {
                Ok(conversation) => Content::Open(Box::new(conversation)),
                Err(Problem::NotFound { .. }) => Content::Unasked,
                Err(problem) => Content::Failed(problem),
            };
            if let Some(talk) = studio.panels.open_talk(id) {
                talk.set_content(&mut studio.shared, content);
            }
        });
    }

    fn set_content(&mut self, shared: &mut Shared, content: Content) {
        match &content {
            Content::Open(conversation) => {
                (self.draft.columns, self.draft.tab) = (None, None);
                let running = conversation.messages.iter().filter(|message| message.is_running());
                self.running = running.map(|message| message.id).collect();
            }
            Content::Unasked => {
                self.draft.columns.get_or_insert_default();
                self.draft.tab = Some(self.tab());
            }
            Content::Loading | Content::Failed(_) => {}
        }
        (self.content, self.sending) = (content, false);
        self.revision += 1;
        self.views.clear();
        self.keep_draft(shared);
    }

    pub fn conversation(&self) -> Option<&Conversation> {
        self.content.conversation()
    }

    pub fn outline(&self) -> Option<&Outline> {
        self.conversation().map(|conversation| &conversation.outline)
    }

    pub fn title(&self) -> String {
        match (self.outline(), self.columns()) {
            (Some(outline), _) => outline.title.clone(),
            (None, [only]) if self.kind == RunKind::Chat => t!("chat-with", name = format::agent_title(&only.agent)),
            (None, _) => t!("untitled"),
        }
    }

    pub fn columns(&self) -> &[Column] {
        self.outline().map(|outline| &outline.columns).or(self.draft.columns.as_ref()).map_or(&[], Vec::as_slice)
    }

    pub fn is_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn focus_composer(&mut self) {
        self.wants_focus = true;
    }

    /// Makes this the current tab first, since the keyboard can reach a pane that is not.
    pub fn act(&self, shared: &mut Shared, action: Action) {
        let tab = self.tab();
        shared.later(move |studio, _| studio.dock.open(tab));
        shared.act(action);
    }

    pub fn set_outline(&mut self, outline: Outline) {
        if let Content::Open(conversation) = &mut self.content {
            conversation.outline = outline;
            self.revision += 1;
        }
    }

    pub fn follow(&mut self, entry: Entry) {
        let Content::Open(conversation) = &mut self.content else { return };
        match entry {
            Entry::Message(message) => {
                if let Some(view) = self.views.get_mut(&message.id) {
                    view.catch_up(&message);
                }
                if message.is_running() {
                    self.running.insert(message.id)
                } else {
                    self.running.remove(&message.id)
                };
                conversation.put(message);
                self.revision += 1;
            }
            Entry::Delta(delta) => {
                let new = conversation.extend(&delta);
                if let Some(view) = self.views.get_mut(&delta.message) {
                    view.push(delta.channel, new);
                }
            }
            _ => {}
        }
    }

    /// The engine does this for conversations. A line-up that is still a draft is the studio's to change.
    pub fn follow_rename(&mut self, shared: &mut Shared, from: &str, to: &str) {
        for column in self.draft.columns.iter_mut().flatten().filter(|column| column.agent.connection() == from) {
            column.agent = column.agent.model().map_or_else(|| to.into(), |model| AgentName::new(to, model));
        }
        self.keep_draft(shared);
    }

    pub fn edit_columns(&mut self, shared: &mut Shared, edit: impl FnOnce(&mut Vec<Column>)) {
        let (id, mut columns) = (self.id, self.columns().to_vec());
        edit(&mut columns);
        self.refusal = None;
        match self.content {
            _ if columns.len() > MAX_COLUMNS => {
                shared.report(&Problem::ColumnCount { minimum: MIN_COLUMNS, maximum: MAX_COLUMNS });
            }
            Content::Open(_) if self.kind == RunKind::Chat => {
                columns.pop().into_iter().for_each(|column| shared.link.tell(ChatCommand::SetAgent { id, column }));
            }
            Content::Open(_) => shared.link.tell(CompareCommand::SetColumns { id, columns }),
            Content::Unasked => {
                self.draft.columns = Some(columns);
                self.keep_draft(shared);
            }
            Content::Loading | Content::Failed(_) => {}
        }
    }

    /// Sends the draft by `command`. It stays in the composer until the engine has taken it.
    pub fn send(&mut self, shared: &mut Shared, command: impl Into<Command>) {
        let (id, sent) = (self.id, self.draft.prompt.clone());
        (self.sending, self.refusal) = (true, None);
        shared.link.ask(command, move |studio, result: Result<Run, _>| match (studio.panels.open_talk(id), result) {
            (Some(talk), Ok(_)) => talk.clear_sent(&mut studio.shared, &sent),
            (Some(talk), Err(problem)) => (talk.sending, talk.refusal) = (false, Some(problem)),
            // Its tab was closed meanwhile. A prompt that was refused stays a draft.
            (None, Ok(_)) => discard_draft(&mut studio.shared, id),
            (None, Err(problem)) => studio.shared.report(&problem),
        });
    }

    fn clear_sent(&mut self, shared: &mut Shared, sent: &Prompt) {
        // More may have been typed or attached meanwhile.
        let prompt = &mut self.draft.prompt;
        prompt.text = prompt.text.strip_prefix(&sent.text).unwrap_or(&prompt.text).to_owned();
        prompt.files.retain(|file| !sent.files.contains(file));
        if let Some((_, set_aside)) = self.draft.editing.take() {
            prompt.text.insert_str(0, &set_aside.text);
            prompt.files.extend(set_aside.files);
        }
        self.keep_draft(shared);
        (self.just_sent, self.sending) = (true, self.conversation().is_none());
        if self.sending {
            self.request_conversation(shared);
        }
    }

    pub fn stop(&self, shared: &mut Shared) {
        let answers = self.running.iter().filter_map(|id| self.conversation()?.message(*id)?.answer());
        for id in answers.map(|answer| answer.run).collect::<BTreeSet<_>>() {
            shared.link.tell(RunCommand::Stop { id, answer: None });
        }
    }

    /// The button for what can be done with the whole conversation, once there is one.
    pub fn menu_ui(&self, ui: &mut Ui, shared: &mut Shared) {
        let Some(outline) = self.outline() else { return };
        let button = Button::icon_only(icons::DOTS_THREE_VERTICAL, &t!("conversation-menu")).show(ui);
        menu(egui::Popup::menu(&button), |ui| {
            for action in Action::on_conversation(outline) {
                action.menu_item(ui, true).then(|| self.act(shared, action));
            }
        });
    }

    /// Returns whether there is a conversation to show, and otherwise shows why not.
    pub fn ready_ui(&self, ui: &mut Ui) -> bool {
        if let Content::Failed(problem) = &self.content {
            notice_page(ui, icons::WARNING, &t!("conversation-unreadable"), &i18n::cause(problem), |_| {});
        }
        matches!(self.content, Content::Unasked | Content::Open(_))
    }
}

impl Content {
    pub fn conversation(&self) -> Option<&Conversation> {
        if let Self::Open(conversation) = self { Some(conversation) } else { None }
    }
}
