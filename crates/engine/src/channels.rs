//! Bots in chat apps. One process runs them, and any may set them up.

mod attending;
mod drafts;
mod hearing;
mod orders;
mod pairing;
mod questions;
mod relay;
mod talking;
mod triggering;

use std::sync::Arc;

use plenum_channels::{Posting, Transport, direct_chat, is_id};
use plenum_protocol::{
    ChannelCommand, ChannelEvent, ChannelId, ChannelMember, ChannelProblem, ChannelState, ChannelStatus, Problem,
};
use plenum_store::StoredChannel;

use crate::{
    checks, connections,
    core::{Core, Handle, Response, later, now},
};

#[derive(Default)]
pub struct State {
    attendance: attending::Attendance,
    strangers: pairing::Strangers,
    busy: talking::BusyChats,
}

/// A channel that is running.
#[derive(Clone)]
struct Line {
    handle: Handle,
    channel: ChannelId,
    transport: Arc<dyn Transport>,
}

#[derive(Clone)]
struct Chat {
    line: Line,
    id: String,
}

impl Line {
    fn chat(&self, id: &str) -> Chat {
        Chat { line: self.clone(), id: id.to_owned() }
    }
}

impl Chat {
    fn key(&self) -> (ChannelId, String) {
        (self.line.channel, self.id.clone())
    }

    /// One of the bot's commands, as people type it here.
    fn typed(&self, command: &str) -> String {
        format!("`{}{command}`", self.line.transport.command_sign())
    }

    async fn show(&self, posting: &mut Posting, text: &str) -> Result<(), Problem> {
        let shown = posting.show(&*self.line.transport, &self.id, text).await;
        shown.inspect_err(|problem| crate::log::failure("a chat could not be written to", problem))
    }

    /// A failure goes only to the log, since the chat is the one place to tell of it.
    fn say(&self, core: &mut Core, text: impl ToString) {
        let (chat, text) = (self.clone(), text.to_string());
        core.network.spawn(async move { drop(chat.show(&mut Posting::default(), &text).await) });
    }
}

pub fn serve(core: &mut Core, command: ChannelCommand) -> Result<Response, Problem> {
    match command {
        ChannelCommand::List => now(list(core)?),
        ChannelCommand::Save(draft) => later(drafts::save(core, *draft)?),
        ChannelCommand::Test(draft) => later(drafts::test(core, *draft)?),
        ChannelCommand::Remove { name } => {
            let (channel, handle) = (core.store.channel_named(&name)?, core.handle.clone());
            core.store.remove_channel(channel.id)?;
            announce(core)?;
            later(async move { connections::delete_secrets(&handle, channel.secrets).await })
        }
        ChannelCommand::Pair { name, as_owner } => now(pairing::offer(core, &name, as_owner)?),
        ChannelCommand::Admit { name, member } => {
            let member =
                ChannelMember { id: checked_id(&member.id)?, name: pairing::plain_name(&member.name), ..member };
            core.store.admit(core.store.channel_named(&name)?.id, &member)?;
            now(announce(core)?)
        }
        ChannelCommand::Expel { name, member } => {
            core.store.expel(core.store.channel_named(&name)?.id, member.trim())?;
            now(announce(core)?)
        }
        ChannelCommand::Send { name, chat, text } => later(send(core, &name, chat.as_deref(), text)?),
        ChannelCommand::Attend => now(attending::attend(core)?),
    }
}

/// It works in any process, whether or not the channel is running. One chat's failure does not keep it from the rest.
pub fn send(
    core: &Core,
    name: &str,
    chat: Option<&str>,
    text: String,
) -> Result<impl Future<Output = Result<(), Problem>> + Send + use<>, Problem> {
    checks::prompt(&text)?;
    let channel = core.store.channel_named(name)?;
    let chats = match chat.map(str::trim) {
        Some(chat) if let Some(person) = chat.strip_prefix('@') => vec![direct_chat(&checked_id(person)?)],
        Some(group) => vec![checked_id(group)?],
        None => chats_of_owners(core, channel.id)?,
    };
    if chats.is_empty() {
        return Err(ChannelProblem::ChannelHasNoOwner { name: channel.settings.name }.into());
    }
    let vault = core.vault.clone();
    Ok(async move {
        let (transport, mut outcome) = (drafts::transport_of(vault, channel).await?, Ok(()));
        for chat in chats {
            outcome = outcome.and(Posting::default().show(&*transport, &chat, &text).await);
        }
        outcome
    })
}

/// Starts and stops bots to match what is stored, and tells clients.
pub fn announce(core: &mut Core) -> Result<(), Problem> {
    attending::review(core)?;
    core.clients.emit(ChannelEvent::Listed(list(core)?));
    Ok(())
}

fn list(core: &Core) -> Result<Vec<ChannelStatus>, Problem> {
    core.store.channels()?.into_iter().map(|channel| status(core, channel)).collect()
}

fn status(core: &Core, StoredChannel { id, settings, secrets }: StoredChannel) -> Result<ChannelStatus, Problem> {
    let state = if settings.is_enabled { core.store.channel_state(id)? } else { ChannelState::Idle };
    Ok(ChannelStatus {
        settings,
        state,
        members: core.store.channel_members(id)?,
        key: core.vault.key_source(&secrets),
    })
}

fn chats_of_owners(core: &Core, channel: ChannelId) -> Result<Vec<String>, Problem> {
    let owners = core.store.channel_members(channel)?.into_iter().filter(|member| member.is_owner);
    Ok(owners.map(|owner| direct_chat(&owner.id)).collect())
}

fn checked_id(text: &str) -> Result<String, ChannelProblem> {
    let bad = || ChannelProblem::ChannelBadId { id: pairing::plain_name(text) };
    Some(text.trim().to_owned()).filter(|id| is_id(id)).ok_or_else(bad)
}
