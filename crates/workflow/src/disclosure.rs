//! What a workflow would run and contact, for a person to read before trusting it.

use plenum_protocol::workflow::{Action, Disclosure, Library, Workflow};

use crate::{gather, sources, task::method_of};

pub fn disclose(workflow: &Workflow, library: &Library) -> Disclosure {
    let called = gather(workflow, |name| library.get(name).cloned());
    let mut all = Disclosure::default();
    for node in called.values().chain([workflow]).flat_map(|workflow| &workflow.nodes) {
        all.secrets
            .extend(sources::paths(&node.action).iter().filter_map(|path| sources::secret_in(path)).map(str::to_owned));
        match &node.action {
            Action::Agent(agent) => all.agents.extend([agent.agent.clone()]),
            Action::Compare(compare) => {
                all.agents.extend(compare.agents.iter().chain(compare.method.agents()).map(ToString::to_string))
            }
            Action::Http(http) => all.requests.extend([(method_of(http), http.url.clone())]),
            Action::Command(command) => {
                let variables = command.env.iter().map(|(name, value)| format!("{name}={value}"));
                let input = ["<<<".to_owned(), command.stdin.clone()].into_iter().filter(|_| !command.stdin.is_empty());
                all.commands.insert(variables.chain(command.args.iter().cloned()).chain(input).collect());
            }
            Action::Send(message) if message.chat.trim().is_empty() => all.channels.extend([message.channel.clone()]),
            Action::Send(message) => all.channels.extend([format!("{} → {}", message.channel, message.chat)]),
            Action::Workflow(call) => all.workflows.extend([call.workflow.clone()]),
            // Each is named, so that a new kind cannot be left out of what a person is told.
            Action::Start(_)
            | Action::Condition(_)
            | Action::Ask(_)
            | Action::Set(_)
            | Action::ForEach(_)
            | Action::Delay(_)
            | Action::Step(_)
            | Action::End(_)
            | Action::Unreadable(_) => {}
        }
    }
    all
}
