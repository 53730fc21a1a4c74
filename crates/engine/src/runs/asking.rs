//! Turns a place in a conversation into a call that its agent can take.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use plenum_protocol::{
    Abilities, AcpProblem, AgentEvent, AgentName, CallContext, Column, Conversation, Message, MessageId, Model, Notice,
    Part, Problem,
};

use super::context;
use crate::{
    assistants, checks, connections,
    core::{Core, Handle},
    namespace::{self, Composite},
    pools,
};

pub async fn ask(
    handle: &Handle,
    context: CallContext,
    conversation: Arc<Conversation>,
    prompt: MessageId,
    column: &Column,
) -> Result<BoxStream<'static, AgentEvent>, Problem> {
    let agent = assistants::resolve(handle, &column.agent, &column.settings).await?;
    let Column { agent: name, settings, .. } = column.clone();
    let look_up = move |core: &mut Core| Ok((model_of(core, &name)?, assistants::is_looping(core, &name, &settings)?));
    let (model, is_looping) = handle.call(look_up).await?;
    // Only the loop is shown earlier tool calls. It compacts old turns, so none is left out for it.
    let mut abilities = Abilities { tools: is_looping, ..agent.abilities() };
    // Where the server does not say, trying is the only way to learn.
    abilities.images &= model.takes_images != Some(false);
    if let Some(prompt) = conversation.message(prompt) {
        checks::images(prompt, &column.agent, abilities.images)?;
    }
    let window = column.settings.context_tokens.or(model.context_tokens).filter(|_| !is_looping);
    let (mut call, mut notices) = context::call(context.clone(), &conversation, prompt, column, abilities, window);
    // The start of a long chat was not even read.
    if let Some(unread) = conversation.messages.first().and_then(|first| first.parent)
        && let Some(Notice::TurnsLeftOut { count, .. }) = notices.first_mut()
    {
        *count += 2 * handle.call(move |core| core.store.round_of(unread)).await? as usize;
    }
    let again =
        call.session.is_some().then_some(conversation).map(|seen| (handle.clone(), context, seen, column.clone()));
    for part in call.turns.iter_mut().flat_map(|turn| &mut turn.parts) {
        load_file(handle, part).await?;
    }
    let mut events = agent.answer(call);
    if let Some((handle, context, conversation, column)) = again {
        let mut afresh = Some(ask_afresh(handle, context, conversation, prompt, column));
        let recover = move |event: AgentEvent| {
            let is_lost = event == AgentEvent::End(Err(AcpProblem::ProgramLostSession.into()));
            afresh.take_if(|_| is_lost).unwrap_or_else(|| stream::iter([event]).boxed())
        };
        events = events.flat_map(recover).boxed();
    }
    Ok(stream::iter(notices).map(AgentEvent::Notice).chain(events).boxed())
}

/// In a new session, which opens with a transcript. Nothing happens until it is polled.
fn ask_afresh(
    handle: Handle,
    context: CallContext,
    conversation: Arc<Conversation>,
    prompt: MessageId,
    column: Column,
) -> BoxStream<'static, AgentEvent> {
    let asking = async move {
        let mut conversation = Arc::unwrap_or_clone(conversation);
        conversation.messages.iter_mut().filter_map(Message::answer_mut).for_each(|answer| answer.session = None);
        let events = ask(&handle, context, Arc::new(conversation), prompt, &column).await;
        events.unwrap_or_else(|problem| stream::iter([AgentEvent::GaveUp(problem)]).boxed())
    };
    stream::once(asking).flatten().boxed()
}

/// What its server has said of it, which is nothing if it is not listed or is a council or a workflow.
pub fn model_of(core: &Core, agent: &AgentName) -> Result<Model, Problem> {
    match namespace::composite(core, agent)? {
        Some(Composite::Pool(pool)) => {
            return pools::present(core, &pool).next().map_or(Ok(Model::default()), |member| model_of(core, member));
        }
        Some(_) => return Ok(Model::default()),
        None => {}
    }
    let (stored, name) = connections::find_model(core, agent)?;
    let is_named = |model: &Model| model.name == name || model.name.strip_suffix(":latest") == Some(&name);
    Ok(stored.connection.models.into_iter().find(is_named).unwrap_or_default())
}

/// One file at a time, so that the store thread serves others in between.
pub async fn load_file(handle: &Handle, part: &mut Part) -> Result<(), Problem> {
    let Some(file) = part.file() else { return Ok(()) };
    let hash = file.blob.clone();
    match handle.call(move |core| core.store.blob(&hash)).await? {
        Some(bytes) if file.is_image() => part.load_image(BASE64_STANDARD.encode(bytes)),
        Some(bytes) => *part = Part::text(context::quote_file(&file.name, &String::from_utf8_lossy(&bytes))),
        // An imported conversation may name files that did not come with it.
        None => *part = context::left_out(file),
    }
    Ok(())
}
