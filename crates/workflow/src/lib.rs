//! Workflows without IO: files, checks, templates, schedules and the interpreter.
//!
//! Nothing here reads a clock or draws a random number, so the same events always lead to the same [`Run`].

mod assist;
mod check;
pub mod cluster;
mod disclosure;
mod file;
mod hercules;
mod inputs;
mod layout;
mod left_behind;
mod program;
mod rename;
mod run;
mod schedule;
mod schema;
mod secrets;
mod shape;
mod sources;
mod stale;
mod starters;
mod task;
mod template;
mod triggers;
mod value;
mod watcher;

pub use assist::{Completion, CompletionKind, complete, preview, preview_address, preview_json};
pub use check::{Surroundings, check};
pub use disclosure::disclose;
pub use file::{MAX_FILE_BYTES, check_size, from_json, import, read, write};
pub use hercules::to_hercules;
pub use inputs::{declared_inputs, input_fields, typed_inputs};
pub use layout::{PITCH, lay_out, place_missing};
pub use left_behind::is_left_behind;
pub use program::gather;
pub use rename::{check_node_id, follow_field, rename_node};
pub use run::{AskedBack, Effect, Entry, Event, Kept, Order, Run, Setup, default_timeout_secs};
pub use schedule::{Days, Schedule, Timetable};
pub use secrets::{Secrets, check_secret_name};
pub use sources::Syntax;
pub use stale::{downstream, stale};
pub use starters::Starter;
pub use task::{CommandTask, HttpTask, StepTask, Task};
pub use triggers::{check_trigger, check_trigger_input, heard, message_input};
pub use value::{MAX_VALUE_BYTES, too_large};
pub use watcher::{watcher, watcher_id};

type Result<T, E = plenum_protocol::WorkflowProblem> = std::result::Result<T, E>;
