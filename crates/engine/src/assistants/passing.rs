//! Where other features see an assistant's work pass by. `place.context` names the run, the answer and the agent.

use plenum_protocol::{Problem, ToolOutput, ToolPlace};

use crate::core::Core;

/// What a call made, if it has changes or files.
pub fn produced(core: &mut Core, place: &ToolPlace, output: &ToolOutput) -> Result<(), Problem> {
    crate::artifacts::keep(core, place, output);
    crate::undo::remember(core, place, output)
}

/// An answer goes on from `earlier`, which did not finish. What that one made now belongs to `place.context.answer`.
pub fn resumed(core: &mut Core, place: &ToolPlace, earlier: plenum_protocol::MessageId) -> Result<(), Problem> {
    let Some(answer) = place.context.answer else { return Ok(()) };
    crate::undo::copies::take_over_trial(core, place.context.run, earlier, answer);
    core.store.move_file_edits(earlier, answer)
}
