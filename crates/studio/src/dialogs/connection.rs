//! Adds, tests, edits and renames a connection.

mod network;
mod program;
mod sign_in;

use egui::{Context, Ui};
use plenum_protocol::{
    A2aProblem, AgentProblem, Connection, ConnectionCommand, ConnectionDraft, ConnectionId, KeyDraft, KeySource, Kind,
    PRESETS, Preset, Problem, Secret, Server, address,
};
use plenum_widgets::{
    controls::{Button, Field, Mark, Row, Type, banner, dialog, dropdown, icon_text, segmented, text},
    icons,
    theme::{Palette, space},
};
use strum::VariantArray;

use self::{network::NetworkFields, sign_in::SignInFields};
use super::{Dialog, FirstFocus, Flow, error_ui, labelled, labelled_field};
use crate::{format, i18n, link::Pending, shared::Shared};

#[derive(Clone, Copy, Default, PartialEq)]
enum KeyMode {
    #[default]
    Pasted,
    Variable,
    None,
}

#[derive(Default)]
enum Outcome {
    #[default]
    Untried,
    Invalid(String),
    Failed(Problem),
    Reached(Server),
}

#[derive(Default)]
pub struct ConnectionForm {
    replaces: Option<ConnectionId>,
    has_saved_key: bool,
    name: String,
    url: String,
    kind: Option<Kind>,
    key_mode: KeyMode,
    key: String,
    variable: String,
    sign_in: SignInFields,
    network: NetworkFields,
    network_unfolded: bool,
    folder: super::FolderField,
    testing: Pending<Server>,
    saving: Pending<Connection>,
    outcome: Outcome,
    /// The outcome is new, and may be below the fold.
    reveals_outcome: bool,
    focus: FirstFocus,
}

impl ConnectionForm {
    pub fn new(preset: Option<&Preset>) -> Self {
        let mut form = Self::default();
        preset.into_iter().for_each(|preset| form.fill(preset));
        form
    }

    pub fn at(url: String) -> Self {
        Self { url, ..Self::default() }
    }

    /// Goes on from an attempt that needs more than an address and a key.
    pub fn continuing(url: String, key: String, problem: Problem) -> Self {
        let mut form = Self { url, key, ..Self::default() };
        form.conclude(Outcome::Failed(problem));
        form
    }

    pub fn editing(connection: &Connection) -> Self {
        let network = NetworkFields::of(connection);
        let (key_mode, variable) = match &connection.key {
            KeySource::Variable(variable) => (KeyMode::Variable, variable.clone()),
            _ => (KeyMode::Pasted, String::new()),
        };
        Self {
            replaces: Some(connection.id),
            has_saved_key: matches!(connection.key, KeySource::Keyring | KeySource::File(_)),
            name: connection.name.clone(),
            url: connection.url.clone(),
            kind: Some(connection.kind),
            key_mode,
            variable,
            sign_in: SignInFields::of(&connection.options),
            network_unfolded: network.is_customised(),
            folder: super::FolderField::new(connection.options.folder.as_deref()),
            network,
            ..Self::default()
        }
    }

    /// Offers to let an A2A card send calls to the origin of `url`.
    pub fn trusting(connection: &Connection, url: &str) -> Self {
        let mut form = Self::editing(connection);
        form.sign_in.trusted_origin = url.split('/').take(3).collect::<Vec<_>>().join("/");
        form
    }

    fn fill(&mut self, preset: &Preset) {
        // A key typed for one provider must not go to the next.
        *self = Self { url: preset.url.into(), kind: Some(preset.kind), key_mode: self.key_mode, ..Self::default() };
        self.variable = preset.variables.first().copied().unwrap_or_default().into();
    }

    fn draft(&self) -> Result<Box<ConnectionDraft>, String> {
        if self.kind == Some(Kind::Acp) {
            return self.program_draft();
        }
        let key = match self.key_mode {
            KeyMode::Pasted if !self.key.trim().is_empty() => KeyDraft::Pasted(Secret::new(&self.key)),
            KeyMode::Pasted if self.has_saved_key => KeyDraft::Keep,
            KeyMode::Variable => KeyDraft::Variable(self.variable.trim().into()),
            KeyMode::Pasted | KeyMode::None => KeyDraft::None,
        };
        let mut options = self.network.options()?;
        if self.kind == Some(Kind::A2a) {
            self.sign_in.add_to(&mut options);
        }
        Ok(Box::new(ConnectionDraft {
            replaces: self.replaces,
            name: self.name.trim().into(),
            url: self.url.clone(),
            kind: self.kind,
            key,
            headers: self.network.headers(),
            options,
        }))
    }

    /// Returns whether Enter was pressed in a field.
    fn body_ui(&mut self, ui: &mut Ui) -> bool {
        if self.replaces.is_none() {
            self.presets_ui(ui);
        }
        if self.kind == Some(Kind::Acp) {
            return self.program_ui(ui);
        }
        let address = labelled_field(ui, &mut self.url, &t!("address"), &t!("address-hint"));
        if let Ok(base) = address::base_url(&self.url, self.kind) {
            let called = self.kind.map_or_else(|| base.clone(), |kind| address::chat_url(&base, kind));
            let is_a2a = self.kind == Some(Kind::A2a);
            text(
                ui,
                Type::Caption,
                if is_a2a { t!("card-is-sought", url = called) } else { t!("requests-go-to", url = called) },
            );
        }
        let key = labelled(ui, &t!("key"), |ui| self.key_ui(ui));
        if self.focus.is_due(ui) {
            key.as_ref().filter(|_| !self.url.is_empty()).unwrap_or(&address).response.request_focus();
        }
        let name = self.name_and_kind_ui(ui);
        if self.kind == Some(Kind::A2a) {
            self.sign_in.show(ui);
        }
        let caret = if self.network_unfolded { icons::CARET_DOWN } else { icons::CARET_RIGHT };
        self.network_unfolded ^= Row::new(&t!("network-options")).icon(ui, caret).show(ui).clicked();
        if self.network_unfolded {
            self.network.show(ui, self.kind);
        }
        self.outcome_ui(ui);
        address.submitted || name.submitted || key.is_some_and(|key| key.submitted)
    }

    fn name_and_kind_ui(&mut self, ui: &mut Ui) -> plenum_widgets::controls::Edit {
        ui.columns_const(|[left, right]| {
            let kinds =
                Kind::VARIANTS.iter().filter(|kind| kind.can_connect()).map(|kind| (Some(*kind), format::kind(*kind)));
            let kinds: Vec<_> = [(None, t!("kind-detect"))].into_iter().chain(kinds).collect();
            let name = labelled_field(left, &mut self.name, &t!("name"), &t!("name-hint"));
            labelled(right, &t!("kind"), |ui| dropdown(ui, &t!("kind"), &mut self.kind, &kinds));
            name
        })
    }

    fn presets_ui(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::Vec2::splat(space::XS);
            for preset in PRESETS {
                if Button::outlined(preset.label).selected(self.url == preset.url).clicked(ui) {
                    self.fill(preset);
                }
            }
            if Button::outlined(&t!("a2a-preset")).selected(self.kind == Some(Kind::A2a)).clicked(ui) {
                *self = Self { kind: Some(Kind::A2a), ..Self::default() };
            }
            if Button::outlined(&t!("program-preset")).selected(self.kind == Some(Kind::Acp)).clicked(ui) {
                *self = Self { kind: Some(Kind::Acp), ..Self::default() };
            }
        });
    }

    fn key_ui(&mut self, ui: &mut Ui) -> Option<plenum_widgets::controls::Edit> {
        let modes = [
            (KeyMode::Pasted, t!("key-pasted")),
            (KeyMode::Variable, t!("key-variable")),
            (KeyMode::None, t!("key-none")),
        ];
        segmented(ui, &mut self.key_mode, &modes[..if self.has_saved_key { 3 } else { 2 }]);
        match self.key_mode {
            KeyMode::Pasted => {
                let hint = if self.has_saved_key { t!("secret-kept-hint") } else { t!("key-optional") };
                Some(Field::new(&mut self.key, &t!("key")).hint(&hint).secret().show(ui))
            }
            KeyMode::Variable => Some(Field::new(&mut self.variable, &t!("variable-name")).show(ui)),
            KeyMode::None => None,
        }
    }

    fn outcome_ui(&mut self, ui: &mut Ui) {
        let palette = Palette::of(ui);
        match &self.outcome {
            _ if self.is_busy() => drop(icon_text(ui, Mark::Ticker, Type::Body, palette.text_muted, t!("connecting"))),
            Outcome::Untried => {}
            Outcome::Invalid(message) => error_ui(ui, Some(message)),
            Outcome::Reached(server) if server.kind.is_agent() => {
                let words = t!("agent-reached", name = &server.name, kind = format::kind(server.kind));
                banner(ui, icons::CHECK_CIRCLE, palette.success, words);
            }
            Outcome::Reached(server) => {
                let words = t!(
                    "test-passed",
                    name = &server.name,
                    kind = format::kind(server.kind),
                    count = server.models.len()
                );
                banner(ui, icons::CHECK_CIRCLE, palette.success, words);
            }
            Outcome::Failed(problem) => {
                error_ui(ui, Some(i18n::cause(problem)));
                if let Some(fingerprint) = offered_fingerprint(problem)
                    && Button::outlined(&t!("pin-certificate")).icon(icons::SHIELD_CHECK).clicked(ui)
                {
                    self.network.pinned_certificate = fingerprint.to_owned();
                    (self.network_unfolded, self.outcome) = (true, Outcome::Untried);
                }
            }
        }
        if std::mem::take(&mut self.reveals_outcome) {
            ui.scroll_to_cursor(None);
        }
    }

    fn is_busy(&self) -> bool {
        self.testing.is_waiting() || self.saving.is_waiting()
    }

    fn conclude(&mut self, outcome: Outcome) {
        if matches!(&outcome, Outcome::Failed(problem) if wants_oauth(problem)) {
            self.kind = Some(Kind::A2a);
            self.sign_in.choose_oauth();
        }
        (self.outcome, self.reveals_outcome) = (outcome, true);
    }
}

pub fn wants_oauth(problem: &Problem) -> bool {
    matches!(problem, Problem::Agent(AgentProblem::A2a(A2aProblem::OauthIncomplete)))
}

/// The certificate that the user could choose to trust.
pub fn offered_fingerprint(problem: &Problem) -> Option<&str> {
    match problem {
        Problem::Agent(
            AgentProblem::UntrustedCertificate { fingerprint, .. }
            | AgentProblem::CertificateChanged { fingerprint, .. },
        ) => Some(fingerprint),
        _ => None,
    }
}

impl Dialog for ConnectionForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        match self.saving.take() {
            Some(Ok(connection)) => {
                shared.announce(&connection);
                return Flow::Close;
            }
            Some(Err(problem)) => self.conclude(Outcome::Failed(problem)),
            None => {}
        }
        if let Some(result) = self.testing.take() {
            self.conclude(result.map_or_else(Outcome::Failed, Outcome::Reached));
        }
        let (title, verb) = match self.replaces {
            Some(_) => (t!("edit-connection"), t!("save")),
            None => (t!("add-connection"), t!("connect")),
        };
        let (mut entered, mut save, mut test, mut cancelled) = (false, false, false, false);
        let ready = !self.is_busy() && !self.url.trim().is_empty();
        let dismissed = dialog(
            ctx,
            &title,
            520.0,
            self,
            |ui, form| entered = form.body_ui(ui),
            |ui, _| {
                save = Button::primary(&verb).enabled(ready).clicked(ui);
                test = Button::outlined(&t!("test")).enabled(ready).clicked(ui);
                cancelled = Button::outlined(&t!("cancel")).clicked(ui);
            },
        );
        if ready && (entered || save || test) {
            match self.draft() {
                Ok(draft) if test => self.testing = shared.link.fetch(ConnectionCommand::Test(draft)),
                Ok(draft) => self.saving = shared.link.fetch(ConnectionCommand::Save(draft)),
                Err(message) => self.conclude(Outcome::Invalid(message)),
            }
            ctx.request_repaint();
        }
        Flow::close_if(cancelled || dismissed)
    }
}
