//! A skill's files as bytes, and the rules for their names and sizes.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use plenum_protocol::{Skill, SkillContent, SkillFile, SkillProblem, SkillStamp, TextEncoding, hexadecimal};
use ring::digest::{Context, SHA256};

/// For a whole skill, unpacked.
pub const MAX_MEGABYTES: usize = 32;
pub const MAX_FILES: usize = 2000;

/// [`encode`] gives the same bytes back.
pub fn decode(bytes: Vec<u8>) -> SkillContent {
    let (codec, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    let encoding = match mark {
        0 => TextEncoding::Utf8,
        3 => TextEncoding::Utf8Marked,
        _ if codec == UTF_16LE => TextEncoding::Utf16Le,
        _ => TextEncoding::Utf16Be,
    };
    match codec.decode_without_bom_handling_and_without_replacement(&bytes[mark..]) {
        Some(text) if !text.contains('\0') => SkillContent::Text { text: text.into_owned(), encoding },
        _ => SkillContent::Bytes(bytes),
    }
}

pub fn encode(content: &SkillContent) -> Cow<'_, [u8]> {
    let (text, encoding) = match content {
        SkillContent::Text { text, encoding } => (text, encoding),
        SkillContent::Bytes(bytes) => return bytes.into(),
    };
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    match encoding {
        TextEncoding::Utf8 => text.as_bytes().into(),
        TextEncoding::Utf8Marked => format!("\u{feff}{text}").into_bytes().into(),
        TextEncoding::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
        TextEncoding::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
    }
}

/// A file that is there keeps its encoding and its mode.
pub fn set_text(skill: &mut Skill, path: &str, new: String) {
    edit_text(skill, path, |text| *text = new);
}

/// A file that is missing, or is no text, starts empty.
pub fn edit_text(skill: &mut Skill, path: &str, edit: impl FnOnce(&mut String)) {
    let file = skill.files.entry(path.to_owned()).or_insert_with(|| SkillFile::text(""));
    match &mut file.content {
        SkillContent::Text { text, .. } => edit(text),
        bytes => {
            let mut text = String::new();
            edit(&mut text);
            *bytes = SkillFile::text(text).content;
        }
    }
}

pub fn stamp(skill: &Skill) -> SkillStamp {
    let mut hash = Context::new(&SHA256);
    for (path, file) in &skill.files {
        let bytes = encode(&file.content);
        hash.update(format!("{path}\0{}\0{}\0", file.is_executable, bytes.len()).as_bytes());
        hash.update(&bytes);
    }
    SkillStamp(hexadecimal(&hash.finish().as_ref()[..16]))
}

/// Tools' own files, which are no part of a skill.
pub fn is_clutter(name: &str) -> bool {
    let known = [".git", ".venv", "node_modules", "__pycache__", "__MACOSX", ".DS_Store"];
    name.starts_with(TEMPORARY) || known.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// How the name of a file that is still being written starts.
pub(crate) const TEMPORARY: &str = ".plenum-";

/// Refuses a path that would leave the skill's folder, or that some system could not store.
pub fn check_path(path: &str) -> Result<(), SkillProblem> {
    let is_device = |part: &str| {
        let stem = part.split('.').next().unwrap_or_default().to_ascii_lowercase();
        matches!(
            stem.as_bytes(),
            b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
        )
    };
    let is_bad = |part: &str| {
        !(1..=255).contains(&part.len())
            || part.ends_with(['.', ' '])
            || part.contains(|letter: char| letter.is_control() || r#"\:*?"<>|"#.contains(letter))
            || is_device(part)
            || is_clutter(part)
    };
    if path.split('/').any(is_bad) { Err(SkillProblem::SkillBadPath { path: path.into() }) } else { Ok(()) }
}

/// What is left of a skill's limits.
pub struct Allowance {
    name: String,
    files: usize,
    bytes: u64,
}

impl Allowance {
    pub fn new(name: impl ToString) -> Self {
        Self { name: name.to_string(), files: MAX_FILES, bytes: (MAX_MEGABYTES as u64) << 20 }
    }

    /// Counts one file.
    pub fn spend(&mut self, bytes: u64) -> Result<(), SkillProblem> {
        let left = self.files.checked_sub(1).zip(self.bytes.checked_sub(bytes));
        (self.files, self.bytes) = left.ok_or_else(|| SkillProblem::SkillTooLarge {
            path: self.name.clone(),
            limit_megabytes: MAX_MEGABYTES,
            limit_files: MAX_FILES,
        })?;
        Ok(())
    }
}
