//! Adding or changing a channel. Credentials go in, and never come back out.

use egui::{Context, Ui};
use plenum_protocol::{
    AgentName, BotName, ChannelCommand, ChannelDraft, ChannelKind, ChannelSettings, ChannelStatus, Secret,
};
use plenum_widgets::{
    controls::{Button, Field, Type, banner, dropdown, text},
    icons,
    theme::Palette,
};
use strum::VariantArray;

use super::platform;
use crate::{
    controls::pick_agent,
    dialogs::{Dialog, FirstFocus, Flow, arrived, error_ui, form, labelled, labelled_field},
    format,
    link::Pending,
    panels::settings::gateway::agents_ui,
    shared::Shared,
};

const WIDTH: f32 = 520.0;

pub struct ChannelForm {
    settings: ChannelSettings,
    replaces: Option<String>,
    credentials: Vec<String>,
    search: String,
    focus: FirstFocus,
    saving: Pending<()>,
    testing: Pending<BotName>,
    /// What was last sent, which is all that `bot` and `error` speak of.
    sent: Option<ChannelDraft>,
    bot: Option<BotName>,
    error: Option<String>,
}

impl ChannelForm {
    pub fn new() -> Self {
        let settings = ChannelSettings {
            name: String::new(),
            kind: ChannelKind::Telegram,
            url: String::new(),
            agent: AgentName::from(""),
            compared: Vec::new(),
            is_enabled: true,
        };
        Self { replaces: None, ..Self::of(&settings) }
    }

    pub fn of(settings: &ChannelSettings) -> Self {
        Self {
            settings: settings.clone(),
            replaces: Some(settings.name.clone()),
            credentials: Vec::new(),
            search: String::new(),
            focus: FirstFocus::default(),
            saving: Pending::default(),
            testing: Pending::default(),
            sent: None,
            bot: None,
            error: None,
        }
    }

    fn draft(&self) -> ChannelDraft {
        let mut settings = self.settings.clone();
        if settings.name.trim().is_empty() {
            settings.name = settings.kind.to_string();
        }
        let given = self.credentials.iter().filter(|typed| !typed.trim().is_empty());
        let credentials = given.map(|typed| Secret::new(typed.as_str())).collect();
        ChannelDraft { settings, replaces: self.replaces.clone(), credentials }
    }

    fn send(&mut self) -> Box<ChannelDraft> {
        (self.sent, self.bot, self.error, self.testing) = (Some(self.draft()), None, None, Pending::default());
        Box::new(self.draft())
    }

    fn save(&mut self, shared: &mut Shared) {
        if self.saving.is_waiting() {
            return;
        }
        let draft = self.send();
        if draft.settings.agent.as_str().is_empty() {
            self.error = Some(t!("channel-needs-agent"));
        } else {
            self.saving = shared.link.change(ChannelCommand::Save(draft), |_, _: ChannelStatus| {});
        }
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let usual_name = self.settings.kind.to_string();
        let name = labelled_field(ui, &mut self.settings.name, &t!("name"), &usual_name);
        self.focus.give(ui, &name);
        if self.replaces.is_none() {
            let kinds = Vec::from_iter(ChannelKind::VARIANTS.iter().map(|&kind| (kind, platform(kind))));
            let label = t!("channel-platform");
            // One platform's credentials must not go to another.
            if labelled(ui, &label, |ui| dropdown(ui, &label, &mut self.settings.kind, &kinds)) {
                (self.credentials, self.settings.url) = Default::default();
            }
        } else if self.replaces.as_deref() != Some(self.settings.name.trim()) {
            text(ui, Type::Caption, t!("channel-rename-detail"));
        }
        let mut submitted = self.credentials_ui(ui) || name.submitted;
        let usual_url = self.settings.kind.usual_url();
        submitted |= labelled_field(ui, &mut self.settings.url, &t!("address"), usual_url).submitted;
        self.agents_ui(ui, shared);
        submitted.then(|| self.save(shared));
        if self.sent.as_ref() == Some(&self.draft()) {
            if let Some(BotName(bot)) = &self.bot {
                banner(ui, icons::CHECK_CIRCLE, Palette::of(ui).success, t!("channel-signed-in", bot = bot));
            }
            error_ui(ui, self.error.as_ref());
        }
    }

    /// Returns whether Enter was pressed.
    fn credentials_ui(&mut self, ui: &mut Ui) -> bool {
        let (kind, mut submitted) = (self.settings.kind, false);
        let hint = if self.replaces.is_some() { t!("channel-credential-kept") } else { String::new() };
        self.credentials.resize(kind.credentials().len(), String::new());
        for (&label, typed) in kind.credentials().iter().zip(&mut self.credentials) {
            submitted |= labelled(ui, label, |ui| Field::new(typed, label).secret().hint(&hint).show(ui)).submitted;
        }
        let source = match kind {
            ChannelKind::Telegram => t!("channel-from-telegram"),
            ChannelKind::Discord => t!("channel-from-discord"),
            ChannelKind::Slack => t!("channel-from-slack"),
            ChannelKind::Feishu => t!("channel-from-feishu"),
            ChannelKind::Dingtalk => t!("channel-from-dingtalk"),
        };
        text(ui, Type::Caption, source);
        submitted
    }

    fn agents_ui(&mut self, ui: &mut Ui, shared: &Shared) {
        let (label, nobody) = (t!("channel-agent"), t!("channel-choose-agent"));
        let chosen = format::head(self.settings.agent.as_str(), 50);
        let shown = if chosen.is_empty() { nobody.as_str() } else { chosen };
        let button = Button::outlined(shown).choosing(&label);
        let button = labelled(ui, &label, |ui| button.show(ui));
        if let Some(agent) = pick_agent(&button, shared, &mut self.search, std::slice::from_ref(&self.settings.agent)) {
            self.settings.agent = agent;
        }
        let words = [t!("channel-compared"), t!("channel-compared-none")];
        agents_ui(ui, shared, words, &mut self.settings.compared, &mut self.search);
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        Button::primary(&t!("save")).enabled(!self.saving.is_waiting()).clicked(ui).then(|| self.save(shared));
        let is_testing = self.testing.is_waiting();
        let verb = if is_testing { t!("working") } else { t!("test") };
        if Button::outlined(&verb).enabled(!is_testing).clicked(ui) {
            let draft = self.send();
            self.testing = shared.link.fetch(ChannelCommand::Test(draft));
        }
    }
}

impl Dialog for ChannelForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.saving, &mut self.error).is_some() {
            return Flow::Close;
        }
        if let Some(bot) = arrived(&mut self.testing, &mut self.error) {
            self.bot = Some(bot);
        }
        let title = match &self.replaces {
            Some(name) => t!("channel-edit-title", name = name),
            None => t!("channel-new-title"),
        };
        form(ctx, &title, WIDTH, self, shared, Self::body_ui, Self::buttons_ui)
    }
}
