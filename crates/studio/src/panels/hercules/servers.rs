//! The agent's MCP servers.

use egui::Ui;
use plenum_protocol::{Connection, HerculesCommand, HerculesProblem, McpConfig, McpServer, Problem};
use plenum_widgets::{
    controls::{Button, Field, Type, line, segmented, sides, switch, text},
    icons,
    theme::{height, space},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    HerculesPage, details_ui, drafts, health_ui,
    operation::{Form, Operation, Question},
    remote::Remote,
    withheld::{self, WITHHELD},
    withheld_ui,
};
use crate::{
    controls::list_card,
    dialogs::{FirstFocus, labelled, labelled_field},
    shared::Shared,
};

const TRANSPORTS: [&str; 3] = ["stdio", "http", "sse"];
/// The name of the edited server follows it.
pub const DRAFT: &str = "server:";

pub fn show(ui: &mut Ui, shared: &mut Shared, connection: &Connection, remote: &mut Remote<Vec<McpServer>>) {
    remote.follow(shared, HerculesCommand::McpServers { name: connection.name.clone() });
    remote.state_ui(ui, shared, connection);
    for key in drafts::keys(shared, connection.id, DRAFT) {
        let Some(form) = shared.stored.get::<ServerForm>(&key) else { continue };
        let name = Some(form.config.name.clone()).filter(|name| !name.is_empty());
        let label = t!("hercules-continue-draft", name = name.unwrap_or_else(|| t!("hercules-server-title")));
        if Button::outlined(&label).icon(icons::PENCIL_SIMPLE).clicked(ui) {
            shared.open_dialog(ServerForm { key, ..form }.into_dialog(connection));
        }
    }
    let (Some(servers), mut command) = (&remote.value, None) else { return };
    ui.horizontal_wrapped(|ui| {
        if Button::outlined(&t!("hercules-add-server")).icon(icons::PLUS).clicked(ui) {
            ServerForm::open(shared, connection, None);
        }
        if Button::outlined(&t!("hercules-reload")).icon(icons::PLUGS).enabled(!remote.is_busy()).clicked(ui) {
            command = Some(HerculesCommand::ReloadMcpServers { name: connection.name.clone() });
        }
    });
    if servers.is_empty() {
        text(ui, Type::Muted, t!("hercules-no-servers"));
    } else {
        list_card(ui, servers, |ui, server| command = server_ui(ui, shared, connection, server).or(command.take()));
    }
    // Each change sends the whole list, so one that overlapped another would undo it.
    if let Some(command) = command.filter(|_| !remote.is_busy()) {
        remote.write(shared, command);
    }
}

fn server_ui(ui: &mut Ui, shared: &mut Shared, connection: &Connection, server: &McpServer) -> Option<HerculesCommand> {
    let (config, mut enabled, name) = (&server.config, server.config.enabled, || connection.name.clone());
    let named = |control: String| t!("control-of", control = control, name = &config.name);
    ui.add_space(space::S);
    let title = &mut sides(ui, height::ROW, |ui| {
        ui.spacing_mut().item_spacing.x = space::XS;
        switch(ui, &t!("hercules-use", name = &config.name), &mut enabled);
        if Button::icon_only(icons::TRASH, &named(t!("remove-ellipsis"))).clicked(ui) {
            let command = HerculesCommand::RemoveMcpServer { name: name(), server: config.name.clone() };
            let question = Question::<Vec<McpServer>>::new(t!("hercules-remove-server-detail"), command);
            let title = t!("remove-title", name = &config.name);
            shared.open_dialog(Operation::new(connection, title, t!("remove"), question).destructive());
        }
        if Button::icon_only(icons::PENCIL_SIMPLE, &named(t!("edit"))).clicked(ui) {
            ServerForm::open(shared, connection, Some(config));
        }
        health_ui(ui, &server.status);
    });
    line(title, if config.enabled { Type::Strong } else { Type::Faint }, &config.name);
    line(
        title,
        Type::Caption,
        format!("{} · {}", config.transport, t!("hercules-tool-count", count = server.tool_count)),
    );
    let target = match config.transport.as_str() {
        "stdio" => format!("{} {}", config.command, config.args.join(" ")),
        _ => config.endpoint.clone(),
    };
    details_ui(ui, Type::Code, target.trim(), server.error.as_deref());
    (enabled != config.enabled).then(|| HerculesCommand::SaveMcpServer {
        name: name(),
        replaces: Some(config.name.clone()),
        server: McpConfig { enabled, ..config.clone() },
    })
}

#[derive(Serialize, Deserialize)]
struct ServerForm {
    replaces: Option<String>,
    config: McpConfig,
    /// One a line, so that none needs quoting.
    arguments: String,
    #[serde(skip)]
    key: String,
    /// What it began with, unless that was a draft.
    #[serde(skip)]
    untouched: Option<McpConfig>,
    #[serde(skip)]
    focus: FirstFocus,
}

impl ServerForm {
    fn open(shared: &mut Shared, connection: &Connection, edited: Option<&McpConfig>) {
        let new = || McpConfig { transport: TRANSPORTS[0].to_owned(), enabled: true, ..McpConfig::default() };
        let (config, replaces) = (edited.cloned().unwrap_or_else(new), edited.map(|config| config.name.clone()));
        let key = drafts::key(connection.id, &format!("{DRAFT}{}", config.name));
        let form = match shared.stored.get::<Self>(&key) {
            Some(draft) => Self { key, ..draft },
            None => {
                let (arguments, untouched) = (config.args.join("\n"), Some(config.clone()));
                Self { replaces, arguments, config, key, untouched, focus: FirstFocus::default() }
            }
        };
        shared.open_dialog(form.into_dialog(connection));
    }

    fn into_dialog(self, connection: &Connection) -> Operation<Self> {
        Operation::new(connection, t!("hercules-server-title"), t!("save"), self)
    }

    /// The fields that the chosen transport shows.
    fn target(&self) -> String {
        match self.config.transport == TRANSPORTS[0] {
            true => format!("{}\n{}", self.config.command, self.arguments),
            false => self.config.endpoint.clone(),
        }
    }
}

impl Form for ServerForm {
    type Reply = Vec<McpServer>;

    fn show(&mut self, ui: &mut Ui) -> bool {
        ui.scope(|ui| withheld_ui(ui, &self.target()));
        let McpConfig { name, transport, command, endpoint, .. } = &mut self.config;
        let name = labelled_field(ui, name, &t!("name"), "");
        self.focus.give(ui, &name);
        let (mut chosen, choices) = (transport.as_str(), TRANSPORTS.map(|name| (name, name.to_owned())));
        if labelled(ui, &t!("hercules-transport"), |ui| segmented(ui, &mut chosen, &choices)) {
            *transport = chosen.to_owned();
        }
        if transport != TRANSPORTS[0] {
            let endpoint = labelled_field(ui, endpoint, &t!("hercules-endpoint"), "https://example.com/mcp");
            return name.submitted || endpoint.submitted;
        }
        let (command, label) = (labelled_field(ui, command, &t!("hercules-command"), "npx"), t!("hercules-arguments"));
        labelled(ui, &label, |ui| Field::new(&mut self.arguments, &label).hint("").code().show_lines(ui, 3, 120.0));
        text(ui, Type::Faint, t!("hercules-command-detail"));
        name.submitted || command.submitted
    }

    fn command(&self, name: String) -> Result<Option<HerculesCommand>, Problem> {
        let mut server = self.config.clone();
        for field in [&mut server.name, &mut server.command, &mut server.endpoint] {
            *field = field.trim().to_owned();
        }
        // Left alone, they keep an empty argument or a line break, which the field cannot show.
        if self.arguments != server.args.join("\n") {
            server.args = self.arguments.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
        }
        if self.target().contains(WITHHELD) {
            return Err(HerculesProblem::HiddenSecretLost { path: server.name }.into());
        }
        server.check()?;
        Ok(Some(HerculesCommand::SaveMcpServer { name, replaces: self.replaces.clone(), server }))
    }

    fn draft(&self) -> Option<(String, Value)> {
        let Self { replaces, config, arguments, .. } = self;
        if self.untouched.as_ref() == Some(config) && *arguments == config.args.join("\n") {
            return Some((self.key.clone(), Value::Null));
        }
        let [command, endpoint, arguments] =
            [&config.command, &config.endpoint, arguments].map(|text| withheld::lines(text));
        let config = McpConfig { command, endpoint, args: Vec::new(), ..config.clone() };
        Some((self.key.clone(), json!({"replaces": replaces, "config": config, "arguments": arguments})))
    }

    fn done(page: &mut HerculesPage, servers: Vec<McpServer>) {
        page.outdate();
        page.servers.put(servers);
    }
}
