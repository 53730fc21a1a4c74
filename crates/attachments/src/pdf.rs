//! The text of a PDF, in the order that it is drawn.
//!
//! lopdf parses, decrypts and decodes. Its own extraction joins the lines of a paragraph and skips embedded pages,
//! so the drawing operators are followed here.

mod operations;

use std::{
    collections::{HashMap, HashSet},
    ptr,
    time::Instant,
};

use lopdf::{Dictionary, Document, Object, ObjectId, Stream, content::Content};
use plenum_protocol::FileProblem;

use crate::{MAX_TEXT_MEGABYTES, TIME_LIMIT, check_size, damaged};

const MAX_STREAM_BYTES: usize = 32 << 20;
const MAX_FORM_DEPTH: usize = 3;
/// In thousandths of the font's size. Kerning is less, and a space is more.
const WORD_GAP: f32 = 150.0;

pub fn text(name: &str, bytes: &[u8]) -> Result<String, FileProblem> {
    let deadline = Instant::now() + TIME_LIMIT;
    let locked = || FileProblem::PdfEncrypted { name: name.into() };
    let document = Document::load_mem(bytes).map_err(|error| match error {
        lopdf::Error::Decryption(_) | lopdf::Error::InvalidPassword => locked(),
        other => damaged(name, other),
    })?;
    // One that opens without a password has been decrypted by now.
    if document.is_encrypted() {
        return Err(locked());
    }
    let pages = document.get_pages();
    if pages.is_empty() {
        return Err(damaged(name, "it has no pages"));
    }
    let mut reader = Reader { name, document: &document, deadline, text: String::new(), drawings: HashSet::new() };
    pages.into_values().try_for_each(|page| reader.read_page(page))?;
    let text = reader.text.trim();
    if text.is_empty() { Err(FileProblem::PdfWithoutText { name: name.into() }) } else { Ok(format!("{text}\n")) }
}

struct Reader<'a> {
    name: &'a str,
    document: &'a Document,
    deadline: Instant,
    text: String,
    /// The forms that were found to have no text. A map may draw one many thousand times.
    drawings: HashSet<*const Stream>,
}

impl<'a> Reader<'a> {
    fn read_page(&mut self, page: ObjectId) -> Result<(), FileProblem> {
        let (document, name) = (self.document, self.name);
        let explain = |error| damaged(name, error);
        let (own, inherited) = document.get_page_resources(page).map_err(explain)?;
        let inherited = inherited.into_iter().filter_map(|id| document.get_dictionary(id).ok());
        let content = document.get_page_content_with_limit(page, MAX_STREAM_BYTES).map_err(explain)?;
        self.read_content(&operations::of_text(&content), &Vec::from_iter(own.into_iter().chain(inherited)), 0)?;
        self.separate('\n');
        self.text.push('\n');
        Ok(())
    }

    fn read_content(&mut self, content: &[u8], resources: &[&'a Dictionary], depth: usize) -> Result<(), FileProblem> {
        let (document, name) = (self.document, self.name);
        let explain = |error| damaged(name, error);
        let resource = |kind: &[u8], key: &[u8]| {
            resources
                .iter()
                .find_map(|all| all.get_deref(kind, document).ok()?.as_dict().ok()?.get_deref(key, document).ok())
        };
        let (mut encodings, mut font) = (HashMap::new(), Vec::new());
        let (mut line, mut shown_line, mut has_moved, mut last_letters) = (0.0, f32::NAN, false, 0);
        // Held all at once, the operations would take a hundred times their size.
        for operation in Content::decode_iter(content) {
            let operation = operation.map_err(explain)?;
            self.check_limits()?;
            let number = |operand: &Object| operand.as_float().unwrap_or_default();
            match (operation.operator.as_str(), operation.operands.as_slice()) {
                ("BT", _) => line = 0.0,
                ("Td" | "TD", [_, down]) => (line, has_moved) = (line + number(down), true),
                ("Tm", [.., height]) => (line, has_moved) = (number(height), true),
                ("T*", _) => self.separate('\n'),
                ("Tf", [Object::Name(key), ..]) => font.clone_from(key),
                (operator @ ("Tj" | "TJ" | "'" | "\""), [.., shown]) => {
                    if !operator.starts_with('T') || line != shown_line {
                        self.separate('\n');
                    } else if has_moved && last_letters > 1 {
                        // Some writers place each letter by itself, and draw their spaces.
                        self.separate(' ');
                    }
                    (shown_line, has_moved, last_letters) = (line, false, 0);
                    let encoding = encodings.entry(font.clone()).or_insert_with(|| {
                        let font = resource(b"Font", &font)?.as_dict().ok()?;
                        font.get_font_encoding_with_limit(document, MAX_STREAM_BYTES).ok()
                    });
                    for piece in shown.as_array().map_or(std::slice::from_ref(shown), Vec::as_slice) {
                        match (piece, &*encoding) {
                            // A font that does not say which letters it draws gives none.
                            (Object::String(bytes, _), Some(encoding)) => {
                                let letters = Document::decode_text(encoding, bytes).unwrap_or_default();
                                last_letters += letters.chars().count();
                                self.text.extend(letters.chars().filter(|letter| *letter != '\0'));
                            }
                            (gap, _) if number(gap) < -WORD_GAP => self.separate(' '),
                            _ => {}
                        }
                    }
                }
                ("Do", [Object::Name(key)]) if depth < MAX_FORM_DEPTH => {
                    let Some(Object::Stream(form)) = resource(b"XObject", key) else { continue };
                    if form.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Form")
                        && !self.drawings.contains(&ptr::from_ref(form))
                    {
                        let own = form.dict.get_deref(b"Resources", document).and_then(Object::as_dict).ok();
                        let resources = Vec::from_iter(own.into_iter().chain(resources.iter().copied()));
                        let content = form.get_plain_content_with_limit(MAX_STREAM_BYTES).map_err(explain)?;
                        let content = operations::of_text(&content);
                        self.drawings.extend(content.is_empty().then_some(ptr::from_ref(form)));
                        self.read_content(&content, &resources, depth + 1)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn separate(&mut self, mark: char) {
        if !self.text.ends_with([mark, '\n']) {
            self.text.push(mark);
        }
    }

    fn check_limits(&self) -> Result<(), FileProblem> {
        if Instant::now() > self.deadline {
            return Err(FileProblem::FileTooSlow { name: self.name.into(), seconds: TIME_LIMIT.as_secs() });
        }
        check_size(self.name, self.text.len() as u64, MAX_TEXT_MEGABYTES)
    }
}
