//! What surrounds the panels.

mod agent_rows;
pub mod dock;
pub mod dock_view;
pub mod handles;
pub mod history;
mod history_rows;
pub mod layout;
pub mod opener;
pub mod palette;
pub mod rail;
pub mod sidebar;
pub mod status_bar;
pub mod toasts;
pub mod type_ahead;
