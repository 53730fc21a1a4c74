//! Cuts a reply into frames, be it server-sent events, JSON lines or one JSON value.
//!
//! Servers mix these up and mislabel them, so a frame ends where its JSON closes, not where a format says.
//! What a strict parser would refuse in a string is mended: raw control characters, and half of a surrogate pair.

use serde::de::IgnoredAny;

pub const MAX_FRAME_MB: u64 = 16;
/// An open line is read anew with each chunk, so only a short one is.
const MAX_OPEN_LINE_BYTES: usize = 4096;
/// The length of `\uD83D`.
const ESCAPE_BYTES: usize = 6;

#[derive(Debug, PartialEq)]
pub enum Frame {
    Json(String),
    /// JSON or plain words.
    Error(String),
    Done,
}

#[derive(Debug, PartialEq)]
pub struct FrameTooLarge;

#[derive(Default)]
pub struct Framer {
    /// Kept as bytes, since a chunk may end inside a character.
    line: Vec<u8>,
    after_carriage_return: bool,
    /// JSON that has not closed yet.
    payload: String,
    depth: usize,
    in_string: bool,
    /// The escape that ended a string with the first half of a character, which the next event completes.
    high_surrogate: String,
    in_data_field: bool,
    is_error: bool,
}

impl Framer {
    pub fn push(&mut self, chunk: &[u8], frames: &mut Vec<Frame>) -> Result<(), FrameTooLarge> {
        for piece in chunk.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            let completes_line_end = self.after_carriage_return && piece == b"\n";
            self.after_carriage_return = piece.ends_with(b"\r");
            if (self.line.len() + self.payload.len() + piece.len()) as u64 > MAX_FRAME_MB << 20 {
                return Err(FrameTooLarge);
            }
            if !completes_line_end {
                self.line.extend_from_slice(piece);
                if matches!(piece.last(), Some(b'\n' | b'\r')) {
                    self.end_line(frames);
                }
            }
        }
        if self.open_line_is_whole() {
            self.end_line(frames);
        }
        Ok(())
    }

    /// A server may send its last words with no line end, and then keep the socket open.
    fn open_line_is_whole(&self) -> bool {
        let value = self.line.strip_prefix(b"data:").or(self.line.strip_prefix(b"error:")).unwrap_or(&self.line);
        let is_object = || value.ends_with(b"}") && serde_json::from_slice::<IgnoredAny>(value).is_ok();
        self.payload.is_empty()
            && value.len() <= MAX_OPEN_LINE_BYTES
            && (value.trim_ascii() == b"[DONE]" || is_object())
    }

    /// Adds the frames that a last line without an ending completes.
    pub fn finish(&mut self, frames: &mut Vec<Frame>) {
        if !self.line.is_empty() {
            self.end_line(frames);
        }
    }

    fn end_line(&mut self, frames: &mut Vec<Frame>) {
        let mut line = std::mem::take(&mut self.line);
        let text = String::from_utf8_lossy(&line);
        let mut rest = Some(text.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']));
        while let Some(text) = rest {
            rest = self.read_line(text, frames).filter(|rest| !rest.trim_start().is_empty());
        }
        line.clear();
        self.line = line;
    }

    /// Returns what follows a frame on the same line.
    fn read_line<'a>(&mut self, line: &'a str, frames: &mut Vec<Frame>) -> Option<&'a str> {
        if self.in_string {
            let data = line.strip_prefix("data:").filter(|_| self.in_data_field);
            // After an empty line this is the next event, so the string was cut and held no raw line break.
            if data.is_none() || !self.payload.ends_with("\\n") {
                self.payload.push_str("\\n");
                return self.add(data.map_or(line, |data| data.strip_prefix(' ').unwrap_or(data)), frames);
            }
            frames.push(self.take_frame());
        }
        let line = line.trim_start();
        let (field, value) = line.split_at(line.find(|letter: char| !letter.is_ascii_lowercase()).unwrap_or(0));
        let (field, value) = value.strip_prefix(':').map_or(("?", line), |value| (field, value.trim_start()));
        match field {
            // JSON that its event leaves open is handed on, so that it is reported and not lost.
            _ if line.is_empty() && self.in_data_field && !self.payload.is_empty() => frames.push(self.take_frame()),
            _ if line.is_empty() => self.is_error &= !self.payload.is_empty(),
            "" | "id" | "retry" => {}
            "event" => self.is_error = value.trim_end() == "error",
            "data" | "error" => {
                self.is_error |= field == "error";
                self.in_data_field = true;
                return self.add(value, frames);
            }
            _ => {
                self.in_data_field = false;
                return self.add(line, frames);
            }
        }
        None
    }

    fn add<'a>(&mut self, text: &'a str, frames: &mut Vec<Frame>) -> Option<&'a str> {
        let mut rest = text;
        if self.payload.is_empty() {
            // The objects of an array are frames like any others.
            rest = text.trim_start_matches(['[', ',', ' ']);
            if !rest.starts_with('{') {
                frames.extend(match text.trim() {
                    "" => None,
                    "[DONE]" => Some(Frame::Done),
                    // Other plain words are keep-alives.
                    words => self.is_error.then(|| Frame::Error(words.to_owned())),
                });
                return None;
            }
        }
        while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'\\' | b'"' | b'{' | b'}' | ..b' ')) {
            let mark = rest.as_bytes()[at];
            self.payload.push_str(&rest[..at]);
            rest = &rest[at..];
            match mark {
                b'\\' => {
                    rest = self.add_escape(rest);
                    continue;
                }
                b'"' => self.in_string = !self.in_string,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string => self.depth -= 1,
                _ => {}
            }
            match mark {
                ..b' ' if self.in_string => self.payload.push_str(&format!("\\u{mark:04x}")),
                _ => self.payload.push(mark.into()),
            }
            rest = &rest[1..];
            if self.depth == 0 {
                frames.push(self.take_frame());
                return Some(rest);
            }
        }
        self.payload.push_str(rest);
        None
    }

    /// `text` begins with a backslash. Returns what follows the escape.
    fn add_escape<'a>(&mut self, text: &'a str) -> &'a str {
        let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
        let Some(first @ 0xD800..=0xDFFF) = unit(text) else {
            let (escape, rest) = text.split_at(text.ceil_char_boundary(2));
            self.payload.push_str(escape);
            return rest;
        };
        let (escape, rest) = text.split_at(ESCAPE_BYTES);
        match (first, unit(rest)) {
            (..0xDC00, Some(0xDC00..=0xDFFF)) => {
                let (pair, rest) = text.split_at(2 * ESCAPE_BYTES);
                self.payload.push_str(pair);
                return rest;
            }
            (..0xDC00, _) if rest.starts_with('"') => escape.clone_into(&mut self.high_surrogate),
            // It is not used up, since a server may send the same text in two fields.
            (0xDC00.., _) if self.payload.ends_with('"') && !self.high_surrogate.is_empty() => {
                self.payload.extend([&self.high_surrogate, escape]);
            }
            _ => self.payload.push(char::REPLACEMENT_CHARACTER),
        }
        rest
    }

    fn take_frame(&mut self) -> Frame {
        (self.depth, self.in_string) = (0, false);
        let payload = std::mem::take(&mut self.payload);
        if std::mem::take(&mut self.is_error) { Frame::Error(payload) } else { Frame::Json(payload) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn frames(wire: &[u8], chunk_bytes: usize) -> Vec<Frame> {
        let (mut framer, mut frames) = (Framer::default(), Vec::new());
        wire.chunks(chunk_bytes).for_each(|chunk| framer.push(chunk, &mut frames).unwrap());
        framer.finish(&mut frames);
        frames
    }

    #[test]
    fn errors_and_ends_are_told_from_data() {
        let wire = b"event: error\ndata: no\n\nerror: {}\n\nevent: x\ndata: {\"a\"\n\ndata: [DONE]\n\ndata: {\"cut";
        let (error, json) = (|text: &str| Frame::Error(text.into()), Frame::Json("{\"a\"".into()));
        assert_eq!(frames(wire, 3), [error("no"), error("{}"), json, Frame::Done]);
    }

    #[test]
    fn what_strict_json_forbids_is_still_read() {
        for (wire, expected) in [
            ("data: {\"t\":\"a\\ud83d\"}\n\ndata: {\"t\":\"\\ude00\\ud83d\\ude00\"}\n\n", "a|😀😀"),
            ("data: {\"t\":\"\\ude00 \\ud83d \\\\ud83d\"}\n\n", "\u{FFFD} \u{FFFD} \\ud83d"),
            ("data: {\"t\":\"a\tb\u{1b}\"}\n\n", "a\tb\u{1b}"),
            ("data: {\"t\":\"a \n\n id: b\ndata: c\"}\n\n", "a \n\n id: b\nc"),
            ("data: {\"t\":\"a\"}data: {\"t\":\"b\"} {\"t\":\"c\"}\n\n", "a|b|c"),
            ("[{\"t\":\"a\"},{\"t\":\"b\"}]", "a|b"),
            ("[{\n  \"t\": \"a\"\n}\n,\r\n{\n  \"t\": \"b\"\n}\n]", "a|b"),
        ] {
            for chunk_bytes in [1, 1000] {
                let texts = frames(wire.as_bytes(), chunk_bytes).into_iter().map(|frame| match frame {
                    Frame::Json(json) => {
                        serde_json::from_str::<Value>(&json).unwrap()["t"].as_str().unwrap().to_owned()
                    }
                    other => panic!("{other:?}"),
                });
                assert_eq!(texts.collect::<Vec<_>>().join("|"), expected, "{wire}");
            }
        }
        let cut = frames(b"data: {\"t\":\"a\n\ndata: [DONE]\n\n", 1);
        assert!(matches!(cut[..], [Frame::Json(_), Frame::Done]), "{cut:?}");
    }

    #[test]
    fn an_endless_line_is_refused() {
        let line = vec![b'a'; (MAX_FRAME_MB << 20) as usize + 1];
        assert_eq!(Framer::default().push(&line, &mut Vec::new()), Err(FrameTooLarge));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_wire_panics(wire in r#"(data:|\\u|\\|d83d|de00|[{}"\[,猫\t\n ]){0,30}"#, chunk_bytes in 1..9_usize) {
            frames(wire.as_bytes(), chunk_bytes);
        }

        #[test]
        fn values_survive_any_framing(
            texts in prop::collection::vec("[a猫{}\"\\\\\n\r: ]{0,12}", 0..5),
            line_end in "\n|\r\n|\r",
            prefix in "(data: ?)?",
            between in "(\n(: wait\n\n|data: : wait\n\n|data:\n\n)?)?",
            is_pretty: bool,
            chunk_bytes in 1..40_usize,
        ) {
            let values: Vec<Value> = texts.iter().map(|text| json!({"error": null, "data": {"text": text}})).collect();
            let mut wire = String::new();
            for value in &values {
                let text = if is_pretty { format!("{value:#}") } else { value.to_string() };
                wire.extend(text.lines().map(|line| format!("{prefix}{line}\n")));
                wire.push_str(&between);
            }
            let read = frames(wire.replace('\n', &line_end).as_bytes(), chunk_bytes).into_iter().map(|frame| match frame {
                Frame::Json(text) => serde_json::from_str(&text).unwrap(),
                _ => Value::Null,
            });
            prop_assert_eq!(read.collect::<Vec<_>>(), values);
        }
    }
}
