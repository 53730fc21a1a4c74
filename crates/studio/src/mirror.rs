//! The studio's copy of what the engine knows, kept current by its events.

use std::collections::HashMap;

use plenum_protocol::{
    AgentName, Connection, ConnectionId, ConversationId, Health, KeyLimits, LineUp, Message, MessageId, Price, Problem,
    RunId, Scan, ScanEvent, Status,
};

#[derive(Clone, Copy)]
pub enum Composite {
    Pool,
    Assistant,
    Council,
    Workflow,
}

#[derive(Default)]
pub struct Mirror {
    pub connections: Vec<Connection>,
    pub health: HashMap<ConnectionId, Health>,
    pub attendances: HashMap<ConnectionId, plenum_protocol::Attendance>,
    pub scan: Scan,
    pub scanning: bool,
    pub network_scan: NetworkScan,
    pub line_ups: Vec<LineUp>,
    pub councils: Vec<plenum_protocol::Council>,
    pub pools: Vec<plenum_protocol::Pool>,
    /// Both are `None` until they are loaded.
    pub assistants: Option<Vec<plenum_protocol::Assistant>>,
    pub grants: Option<Vec<plenum_protocol::Grant>>,
    pub prices: Vec<Price>,
    pub downloads: crate::downloads::Downloads,
    pub prompts: Vec<plenum_protocol::SavedPrompt>,
    /// Answers being written, by any process.
    pub running: HashMap<MessageId, (ConversationId, RunId)>,
    pub spending: plenum_protocol::Spending,
    pub evaluations: crate::panels::evaluation::Evaluations,
    pub inbox: crate::panels::inbox::Waiting,
    pub library: crate::library::Library,
    pub skills: crate::skills::Skills,
    pub tasks: crate::tasks::Tasks,
    /// `None` until they are loaded.
    pub keys: Option<Vec<plenum_protocol::GatewayKey>>,
    pub channels: Option<Vec<plenum_protocol::ChannelStatus>>,
    pub not_saved: Option<Problem>,
    /// Moves when connections or their health change, so that what is derived from them can be kept.
    pub agents_revision: u64,
}

/// The latest scan of other computers.
#[derive(Default)]
pub struct NetworkScan {
    pub servers: Vec<plenum_protocol::Server>,
    /// Hosts done, and hosts in all.
    pub progress: Option<(usize, usize)>,
}

impl Mirror {
    pub fn connection(&self, name: &str) -> Option<&Connection> {
        self.connections.iter().find(|connection| connection.name == name)
    }

    pub fn set_pools(&mut self, pools: Vec<plenum_protocol::Pool>) {
        self.pools = pools;
        self.agents_revision += 1;
    }

    pub fn set_councils(&mut self, councils: Vec<plenum_protocol::Council>) {
        self.councils = councils;
        self.agents_revision += 1;
    }

    /// Every chat model, then every pool, assistant, council and workflow.
    pub fn agents(&self) -> impl Iterator<Item = AgentName> {
        let models = self.connections.iter().flat_map(Connection::chat_agents);
        models.chain(self.composites().map(|(agent, _)| agent))
    }

    /// The agents that answer through others. Of workflows, those that may run and whose name no other agent has.
    pub fn composites(&self) -> impl Iterator<Item = (AgentName, Composite)> {
        let mut all = Vec::from_iter(self.pools.iter().map(|pool| (pool.agent(), Composite::Pool)));
        all.extend(self.assistants().iter().map(|assistant| (assistant.agent(), Composite::Assistant)));
        all.extend(self.councils.iter().map(|council| (council.agent(), Composite::Council)));
        let holders = all.len();
        for saved in self.library.workflows.iter().filter(|saved| saved.is_trusted) {
            let agent = AgentName::from(saved.name.as_str());
            let is_outside = self.connection(agent.connection()).is_some() || KeyLimits::reserves(agent.connection());
            if !is_outside && all[..holders].iter().all(|(held, _)| *held != agent) {
                all.push((agent, Composite::Workflow));
            }
        }
        all.into_iter()
    }

    pub fn model(&self, agent: &AgentName) -> Option<&plenum_protocol::Model> {
        self.connection(agent.connection())?.models.iter().find(|model| Some(model.name.as_str()) == agent.model())
    }

    pub fn health_of(&self, connection: &Connection) -> &Health {
        self.health.get(&connection.id).unwrap_or(&Health::Unchecked)
    }

    /// How many agents are online, and how many there are. A connection that lists no model counts as one.
    pub fn count_agents(&self) -> (usize, usize) {
        self.connections.iter().fold((0, 0), |(online, all), connection| {
            let agents = connection.chat_agents().count();
            let is_online = matches!(self.health_of(connection), Health::Online { .. });
            (online + if is_online { agents } else { 0 }, all + agents.max(usize::from(!is_online)))
        })
    }

    pub fn is_running(&self, conversation: ConversationId) -> bool {
        self.running.values().any(|(running, _)| *running == conversation)
    }

    pub fn waits_for_person(&self, answer: MessageId) -> bool {
        self.inbox.askers().answers.contains(&answer)
    }

    pub fn track(&mut self, message: &Message) {
        match message.answer() {
            Some(answer) if answer.status == Status::Running => {
                self.running.insert(message.id, (message.conversation, answer.run));
            }
            _ => drop(self.running.remove(&message.id)),
        }
    }

    pub fn follow_scan(&mut self, event: ScanEvent) {
        match event {
            // The last scan's results stay until this one ends, so nothing jumps.
            ScanEvent::Started => self.scanning = true,
            ScanEvent::Found(server) => match self.scan.servers.iter_mut().find(|known| known.url == server.url) {
                Some(known) => *known = server,
                None => self.scan.servers.push(server),
            },
            ScanEvent::FoundOnNetwork(server) => self.network_scan.servers.push(server),
            ScanEvent::NetworkProgress { done, total } => self.network_scan.progress = Some((done, total)),
            ScanEvent::Finished(scan) => (self.scan, self.scanning) = (scan, false),
        }
    }

    /// Up to `count` agents to begin with, from as many connections as possible.
    pub fn suggest_agents(&self, count: usize) -> Vec<AgentName> {
        let reachable = |connection: &&Connection| !matches!(self.health_of(connection), Health::Offline { .. });
        let connections = self.connections.iter().filter(reachable);
        let mut ranked: Vec<_> =
            connections.flat_map(|connection| connection.chat_agents().enumerate().take(count)).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, agent)| agent).take(count).collect()
    }
}
