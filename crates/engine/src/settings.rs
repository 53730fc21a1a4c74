//! Preferences, line-ups and prices.

use plenum_protocol::{LineUp, Price, Problem, RunKind, SavedPrompt, SettingsCommand, SettingsEvent, WorkflowEvent};
use plenum_store::Section;
use serde::Serialize;

use crate::{
    checks,
    core::{Core, Response, now},
    pools, prices, saving, tool_settings, workflows,
};

pub fn serve(core: &mut Core, command: SettingsCommand) -> Result<Response, Problem> {
    match command {
        SettingsCommand::Preferences => now(core.store.preferences()?),
        SettingsCommand::SetPreference { key, value } => {
            checks::text_size(key.len() + value.to_string().len())?;
            core.store.hold_preference(key, value);
            saving::save(core);
            now(())
        }
        SettingsCommand::LineUps => now(core.store.values::<LineUp>(Section::LineUps)?),
        SettingsCommand::SaveLineUp(LineUp { name, seats }) => {
            let name = checks::name(&name)?;
            checks::seats(RunKind::Compare, seats.iter().map(|(_, settings)| settings))?;
            set(core, Section::LineUps, name, Some(&LineUp { name: name.to_owned(), seats }))
        }
        SettingsCommand::RemoveLineUp { name } => set(core, Section::LineUps, name.trim(), None::<&LineUp>),
        SettingsCommand::Pools => now(pools::all(core)?),
        SettingsCommand::SavePool { name, members } => pools::save(core, &name, &members),
        SettingsCommand::RemovePool { name } => now(pools::remove(core, &name)?),
        SettingsCommand::Tools => now(tool_settings::get(core)?),
        SettingsCommand::SetTool(setting) => tool_settings::change(core.handle.clone(), setting),
        SettingsCommand::Prompts => now(core.store.values::<SavedPrompt>(Section::Prompts)?),
        SettingsCommand::SavePrompt(SavedPrompt { name, text }) => {
            let name = checks::name(&name)?;
            checks::prompt(&text)?;
            set(core, Section::Prompts, name, Some(&SavedPrompt { name: name.to_owned(), text }))
        }
        SettingsCommand::RemovePrompt { name } => set(core, Section::Prompts, name.trim(), None::<&SavedPrompt>),
        SettingsCommand::Prices => now(prices::table(&core.store)?),
        SettingsCommand::SetPrice(price) => {
            let model = checks::name(&price.model)?;
            if ![price.input_dollars, price.output_dollars].iter().all(|dollars| (0.0..f64::INFINITY).contains(dollars))
            {
                return Err(Problem::BadPrice);
            }
            set(core, Section::Prices, model, Some(&Price { model: model.to_owned(), edited: true, ..price }))
        }
        SettingsCommand::ResetPrice { model } => set(core, Section::Prices, model.trim(), None::<&Price>),
    }
}

pub fn set(core: &mut Core, section: Section, name: &str, value: Option<&impl Serialize>) -> Result<Response, Problem> {
    core.store.set(section, name, value)?;
    now(announce(core, section)?)
}

pub fn announce(core: &mut Core, section: Section) -> Result<(), Problem> {
    if section == Section::Prices {
        crate::calls::forget_agents(core);
    }
    match section {
        Section::LineUps => core.clients.emit(SettingsEvent::LineUps(core.store.values(section)?)),
        Section::Councils => {
            core.clients.emit(SettingsEvent::Councils(core.store.values(section)?));
            crate::mesh::outdate(core);
        }
        Section::Pools => core.clients.emit(SettingsEvent::Pools(pools::all(core)?)),
        Section::Tools => core.clients.emit(SettingsEvent::Tools(tool_settings::get(core)?)),
        Section::Prompts => core.clients.emit(SettingsEvent::Prompts(core.store.values(section)?)),
        Section::Prices => core.clients.emit(SettingsEvent::Prices(prices::table(&core.store)?)),
        Section::NamedSecrets => core.clients.emit(WorkflowEvent::SecretsChanged(workflows::secrets::names(core)?)),
        Section::WorkflowServers => core.clients.emit(WorkflowEvent::ServersChanged(workflows::servers::list(core)?)),
        Section::Lock | Section::UpdateFeed | Section::KnownGateways => {
            core.clients.emit(SettingsEvent::Desktop(crate::desktop::settings(core)?))
        }
        Section::McpServers | Section::McpSignIns | Section::McpTrust => crate::mcp::review(core)?,
        Section::Assistants => crate::assistants::announce(core)?,
        Section::Limits => crate::activity::announce(core)?,
        // Whoever shows them asks for them.
        Section::Trackers => {}
        Section::SystemKeys => crate::hercules::follow(core)?,
        Section::Calls | Section::StudioId | Section::Preferences | Section::Scan | Section::DiscardedSecrets => {}
    }
    Ok(())
}
