//! Skills as files: reading, editing, checking, converting and packing.
//!
//! A [`plenum_protocol::Skill`] is its files' own text, and every edit changes only the lines that it is about.
//! Only [`folder`], [`landing`], [`library`] and [`removed`] do IO. Nothing here runs a skill's code.

mod check;
mod convert;
mod diff;
mod document;
mod files;
pub mod folder;
pub mod landing;
pub mod library;
mod name;
pub mod package;
mod prompt;
pub mod removed;
pub mod report;
mod scan;
pub mod specialists;
mod template;
mod test_prompts;

pub use check::{MAX_COMPATIBILITY, MAX_DESCRIPTION, check, fix};
pub use convert::{HERCULES_ID, TITLE, from_hercules, merge_hercules, to_hercules};
pub use diff::{diff, unified};
pub use document::{Document, compose, replace_body, set_body, set_fields};
pub use files::{
    Allowance, MAX_FILES, MAX_MEGABYTES, check_path, decode, edit_text, encode, is_clutter, set_text, stamp,
};
pub use name::{MAX_NAME, slug};
pub use prompt::{apply, tokens};
pub use scan::{code_files, scan, scan_text};
pub use template::template;
pub use test_prompts::{set_test_prompts, test_prompts};
