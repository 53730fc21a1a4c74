//! The engines that the window can drive: this computer's, and those of the gateways that it knows.

use egui::{Context, Ui};
use plenum_protocol::{DesktopCommand, KeySource, KnownGateway, Problem, Secret};
use plenum_widgets::{
    controls::{Button, Field, Mark, Type, icon_text, line, sides, text, tinted_tag},
    icons,
    theme::{Palette, height, space},
};

use crate::{
    controls::list_card,
    dialogs::{
        Confirm, Dialog, FirstFocus, Flow, arrived, error_ui, form, labelled, labelled_field, offered_fingerprint,
    },
    link::Pending,
    preferences, remote,
    shared::Shared,
};

pub fn show(ui: &mut Ui, shared: &mut Shared) {
    text(ui, Type::Muted, t!("remote-detail"));
    let gateways = shared.desktop.settings.gateways.clone().into_iter().map(Some);
    list_card(ui, [None].into_iter().chain(gateways), |ui, gateway| row_ui(ui, shared, gateway));
    if Button::outlined(&t!("remote-add")).icon(icons::PLUS).clicked(ui) {
        shared.open_dialog(GatewayForm::default());
    }
    ui.add_space(space::S);
    text(ui, Type::Caption, t!("remote-what-stays"));
}

/// `None` is the local engine.
fn row_ui(ui: &mut Ui, shared: &mut Shared, gateway: Option<KnownGateway>) {
    let palette = Palette::of(ui);
    let is_in_use = gateway.as_ref().map(|gateway| gateway.name.as_str()) == shared.link.gateway();
    let (icon, name, place) = match &gateway {
        Some(gateway) => (icons::HARD_DRIVES, gateway.name.clone(), gateway.url.clone()),
        None => (icons::DESKTOP, t!("local-engine"), t!("remote-this-computer")),
    };
    let named = |control: &str| t!("control-of", control = control, name = &name);
    let row = &mut sides(ui, height::TAB + space::L, |ui| {
        ui.spacing_mut().item_spacing.x = space::XS;
        if is_in_use {
            tinted_tag(ui, &t!("remote-in-use"), palette.success);
        } else if gateway.is_some() && shared.engines.joining() == gateway.as_ref() {
            let label = t!("cancel");
            Button::outlined(&label).named(&named(&label)).clicked(ui).then(|| shared.engines.cancel());
        } else if Button::outlined(&t!("remote-use")).named(&named(&t!("remote-use"))).clicked(ui) {
            shared.engines.switch_to(gateway.clone());
        }
        let Some(gateway) = &gateway else { return };
        if Button::icon_only(icons::TRASH, &named(&t!("remove-ellipsis"))).enabled(!is_in_use).clicked(ui) {
            let (command, removed) = (DesktopCommand::RemoveGateway { name: name.clone() }, name.clone());
            let confirm = Confirm::removal(&name, t!("remote-remove-detail"), command);
            shared.open_dialog(confirm.then(move |studio| preferences::forget(&mut studio.shared.link, &removed)));
        }
        if Button::icon_only(icons::PENCIL_SIMPLE, &named(&t!("edit"))).clicked(ui) {
            shared.open_dialog(GatewayForm::of(gateway));
        }
    });
    icon_text(row, Mark::Icon(icon, palette.text_muted), Type::Strong, palette.text, &name);
    (place != name).then(|| line(row, Type::Faint, place));
    let refusal = shared.engines.refusal.clone().filter(|(refused, _)| Some(refused) == gateway.as_ref());
    if let Some((gateway, problem)) = refusal {
        refusal_ui(ui, shared, gateway, &problem);
    }
}

fn refusal_ui(ui: &mut Ui, shared: &mut Shared, gateway: KnownGateway, problem: &Problem) {
    error_ui(ui, Some(remote::refusal_words(problem)));
    if let Some(fingerprint) = offered_fingerprint(problem) {
        ui.add_space(space::S);
        if Button::outlined(&t!("pin-certificate")).clicked(ui) {
            save_and_use(shared, KnownGateway { pinned_certificate: Some(fingerprint.to_owned()), ..gateway }, None);
        }
    }
    ui.add_space(space::M);
}

fn save_and_use(shared: &mut Shared, gateway: KnownGateway, key: Option<Secret>) -> Pending<()> {
    let command = DesktopCommand::SaveGateway { gateway: gateway.clone(), key };
    shared.link.change(command, |studio, place| {
        if let KeySource::File(path) = place {
            studio.shared.toasts.warning(t!("key-in-file", path = path));
        }
        studio.shared.engines.switch_to(Some(gateway));
    })
}

#[derive(Default)]
struct GatewayForm {
    saved: Option<KnownGateway>,
    name: String,
    url: String,
    key: String,
    focus: FirstFocus,
    saving: Pending<()>,
    error: Option<String>,
}

impl GatewayForm {
    fn of(gateway: &KnownGateway) -> Self {
        Self { saved: Some(gateway.clone()), name: gateway.name.clone(), url: gateway.url.clone(), ..Self::default() }
    }

    /// The saved gateway, while the address is still its own.
    fn unmoved(&self) -> Option<&KnownGateway> {
        self.saved.as_ref().filter(|saved| saved.url == self.url.trim())
    }

    fn submit(&mut self, shared: &mut Shared) {
        let url = self.url.trim().to_owned();
        let name = Some(self.name.trim()).filter(|name| !name.is_empty()).unwrap_or(crate::format::address(&url));
        let key = Some(self.key.trim()).filter(|key| !key.is_empty()).map(Secret::new);
        self.error = if url.is_empty() || key.is_none() && self.unmoved().is_none() {
            Some(t!("remote-needs-both"))
        } else if self.saved.is_none() && remote::known(shared, name).is_some() {
            Some(t!("remote-name-taken", name = name))
        } else {
            let pinned_certificate = self.unmoved().and_then(|saved| saved.pinned_certificate.clone());
            let gateway = KnownGateway { name: name.to_owned(), url: url.clone(), pinned_certificate };
            self.saving = save_and_use(shared, gateway, key);
            None
        };
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let address = labelled_field(ui, &mut self.url, &t!("address"), "https://box.example:8421");
        self.focus.give(ui, &address);
        let hint = if self.unmoved().is_some() { t!("remote-key-kept") } else { String::new() };
        let key = labelled(ui, &t!("key"), |ui| Field::new(&mut self.key, &t!("key")).hint(&hint).secret().show(ui));
        text(ui, Type::Caption, t!("remote-key-detail"));
        // Its layout and its drafts are filed under its name.
        let named = self.saved.is_none() && labelled_field(ui, &mut self.name, &t!("name"), "").submitted;
        if (address.submitted || key.submitted || named) && !self.saving.is_waiting() {
            self.submit(shared);
        }
        error_ui(ui, self.error.as_ref());
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        Button::primary(&t!("connect")).enabled(!self.saving.is_waiting()).clicked(ui).then(|| self.submit(shared));
    }
}

impl Dialog for GatewayForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.saving, &mut self.error).is_some() {
            return Flow::Close;
        }
        let title = self.saved.as_ref().map_or_else(|| t!("remote-add-title"), |saved| saved.name.clone());
        form(ctx, &title, 480.0, self, shared, Self::body_ui, Self::buttons_ui)
    }
}
