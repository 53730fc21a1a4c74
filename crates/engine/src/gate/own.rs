//! All that a contribute key may do and see. What is not listed here is refused, and another's is not found.

use std::collections::HashSet;

use parking_lot::Mutex;
use plenum_protocol::{
    AgentSettings, ArtifactCommand, ChatCommand, Column, Command, CompareCommand, ConversationCommand,
    ConversationEvent, ConversationId, Event, FileCommand, HistoryCommand, InboxCommand, InboxEvent, InboxId, KeyId,
    Problem, Reply, Role, RunCommand,
};

use crate::{clients::Replier, core::Core, inbox, saving};

pub struct Own {
    key: KeyId,
    /// For events. Commands ask the store.
    conversations: Mutex<HashSet<ConversationId>>,
    questions: Mutex<HashSet<InboxId>>,
}

enum Ruling {
    Serve,
    /// What it makes is the key's.
    Start(ConversationId),
    Reply(Box<Reply>),
}

impl Own {
    pub fn new(key: KeyId) -> Self {
        Self { key, conversations: Mutex::default(), questions: Mutex::default() }
    }

    pub fn load(&self, core: &mut Core) {
        let loaded = core.store.conversations_of_key(self.key).map(|ids| self.conversations.lock().extend(ids));
        saving::report(core, loaded);
    }

    pub fn may_see(&self, event: &Event) -> bool {
        let mut own = self.conversations.lock();
        match event {
            Event::Reply { .. } => true,
            Event::Run(event) => own.contains(&event.conversation),
            Event::Conversation(ConversationEvent::Outlined(outline)) => own.contains(&outline.id),
            // Clients choose ids, so somebody else may use this one next.
            Event::Conversation(ConversationEvent::Deleted(id)) => own.remove(id),
            Event::Inbox(InboxEvent::Asked(item)) => {
                let is_own = item.conversation.is_some_and(|id| own.contains(&id));
                self.questions.lock().extend(is_own.then_some(item.id));
                is_own
            }
            Event::Inbox(InboxEvent::Closed(id)) => self.questions.lock().remove(id),
            _ => false,
        }
    }

    pub fn serve(&self, core: &mut Core, command: Command, replier: Replier) {
        let command = match command {
            // Its id must be known before its first event.
            Command::Conversation(ConversationCommand::Ask { agent, settings, prompt }) => {
                let column = Column::new(agent, settings);
                ChatCommand::Send { id: ConversationId::generate(), column, parent: None, prompt }.into()
            }
            command => command,
        };
        match self.rule(core, &command) {
            Err(problem) => replier.reply(Err(problem)),
            Ok(Ruling::Reply(reply)) => replier.reply(Ok(*reply)),
            Ok(Ruling::Serve) => core.serve_request(Role::System, command, replier),
            Ok(Ruling::Start(id)) => {
                self.conversations.lock().insert(id);
                core.serve_request(Role::System, command, replier);
                let given = core.store.give_to_key(id, self.key);
                if given == Ok(false) {
                    self.conversations.lock().remove(&id);
                }
                saving::report(core, given.map(drop));
            }
        }
    }

    fn rule(&self, core: &Core, command: &Command) -> Result<Ruling, Problem> {
        let reply = |reply: Reply| Ok(Ruling::Reply(Box::new(reply)));
        match command {
            Command::Chat(ChatCommand::Send { id, column, .. }) => self.asking(core, *id, std::slice::from_ref(column)),
            Command::Compare(CompareCommand::Start { id, columns, .. }) => self.asking(core, *id, columns),
            Command::Chat(ChatCommand::Regenerate { id, .. })
            | Command::Compare(CompareCommand::FollowUp { id, .. } | CompareCommand::Answer { id, .. }) => {
                self.check(core, *id).and_then(|_| self.asking(core, *id, &[]))
            }
            Command::Conversation(ConversationCommand::Open { id })
            | Command::Chat(ChatCommand::SwitchBranch { id, .. })
            | Command::History(
                HistoryCommand::Rename { id, .. }
                | HistoryCommand::Archive { id, .. }
                | HistoryCommand::Delete { id, .. }
                | HistoryCommand::Undelete { id }
                | HistoryCommand::Export { id, .. },
            ) => self.check(core, *id),
            Command::Run(RunCommand::Show { id } | RunCommand::Journal { id, .. } | RunCommand::Stop { id, .. })
            | Command::Inbox(InboxCommand::Leave { run: id })
            | Command::Artifact(ArtifactCommand::List { run: Some(id), .. }) => {
                self.check(core, core.store.run(*id)?.conversation).map_err(|_| Problem::not_found(id))
            }
            // A file goes by the hash of its content, which only those who were shown it know.
            Command::File(FileCommand::Attach(_) | FileCommand::Preview { .. } | FileCommand::Save { .. }) => {
                Ok(Ruling::Serve)
            }
            Command::History(HistoryCommand::List { archived, after, limit }) => {
                reply(core.store.outlines_of_key(self.key, *archived, after.as_deref(), *limit)?.into())
            }
            Command::Run(RunCommand::List { after, limit }) => {
                reply(core.store.runs_of_key(self.key, after.as_deref(), *limit)?.into())
            }
            Command::Inbox(command) => {
                let mut page = inbox::listed(core, command)?;
                page.items.retain(|item| item.conversation.is_some_and(|id| self.check(core, id).is_ok()));
                reply(page.into())
            }
            _ => Err(Problem::NotAllowed),
        }
    }

    fn check(&self, core: &Core, id: ConversationId) -> Result<Ruling, Problem> {
        if core.store.is_owned_by(id, self.key)? != Some(true) {
            return Err(Problem::not_found(id));
        }
        self.conversations.lock().insert(id);
        Ok(Ruling::Serve)
    }

    /// A project, a level, a skill or a folder would give tools that no grant covers, so only the owner chooses them.
    fn asking(&self, core: &Core, id: ConversationId, columns: &[Column]) -> Result<Ruling, Problem> {
        let outline = core.store.outline(id)?;
        let is_new = outline.is_none() && core.store.is_owned_by(id, self.key)?.is_none();
        let ruling = if is_new { Ruling::Start(id) } else { self.check(core, id)? };
        let seated = outline.map(|outline| outline.columns).unwrap_or_default();
        let is_plain = |AgentSettings { assignment, skill, folder, .. }: &AgentSettings| {
            let is_pinned = folder.is_none() || seated.iter().any(|column| column.settings.folder == *folder);
            assignment.is_empty() && skill.is_none() && is_pinned
        };
        let asked = if columns.is_empty() { &seated } else { columns };
        if asked.iter().all(|column| is_plain(&column.settings)) { Ok(ruling) } else { Err(Problem::NotAllowed) }
    }
}
