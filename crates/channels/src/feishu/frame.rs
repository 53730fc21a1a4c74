//! The Protocol Buffers frames of Feishu's long connection, and putting a split payload together.

use std::collections::BTreeMap;

use crate::socket::MAX_MESSAGE_BYTES;

pub const DATA: i32 = 1;
const MAX_UNFINISHED_PIECES: usize = 256;

/// Feishu refuses a frame that leaves out a required field, even a zero.
#[derive(Clone, PartialEq, prost::Message)]
pub struct Frame {
    #[prost(uint64, required, tag = "1")]
    pub sequence: u64,
    #[prost(uint64, required, tag = "2")]
    pub log: u64,
    #[prost(int32, required, tag = "3")]
    pub service: i32,
    /// [`DATA`], or zero for pings and pongs.
    #[prost(int32, required, tag = "4")]
    pub method: i32,
    #[prost(message, repeated, tag = "5")]
    pub headers: Vec<Header>,
    #[prost(string, optional, tag = "6")]
    pub payload_encoding: Option<String>,
    #[prost(string, optional, tag = "7")]
    pub payload_type: Option<String>,
    #[prost(bytes = "vec", tag = "8")]
    pub payload: Vec<u8>,
    #[prost(string, optional, tag = "9")]
    pub log_name: Option<String>,
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Header {
    #[prost(string, required, tag = "1")]
    pub key: String,
    #[prost(string, required, tag = "2")]
    pub value: String,
}

impl Frame {
    pub fn header(&self, key: &str) -> &str {
        self.headers.iter().find(|header| header.key == key).map_or("", |header| &header.value)
    }

    pub fn with_header(mut self, key: &str, value: impl ToString) -> Self {
        self.headers.push(Header { key: key.to_owned(), value: value.to_string() });
        self
    }
}

/// By message and place in it.
#[derive(Default)]
pub struct Pieces(BTreeMap<(String, usize), Vec<u8>>);

impl Pieces {
    /// The whole payload, once `frame` is the last piece of it to come.
    pub fn add(&mut self, frame: &Frame) -> Option<Vec<u8>> {
        // What is dropped was not acknowledged, and so comes again.
        if self.0.len() > MAX_UNFINISHED_PIECES || self.0.values().map(Vec::len).sum::<usize>() > MAX_MESSAGE_BYTES {
            self.0.clear();
        }
        let (id, count) = (frame.header("message_id"), frame.header("sum").parse().unwrap_or(1));
        self.0.insert((id.to_owned(), frame.header("seq").parse().unwrap_or(0)), frame.payload.clone());
        let own = (id.to_owned(), 0)..(id.to_owned(), count);
        let is_whole = self.0.range(own.clone()).count() == count;
        is_whole.then(|| self.0.extract_if(own, |_, _| true).flat_map(|(_, piece)| piece).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_frames_are_put_together_or_dropped() {
        use prost::Message;
        let piece = |place| {
            let frame = Frame { method: DATA, payload: b"{}".into(), ..Frame::default() };
            frame.with_header("message_id", "m").with_header("sum", 2).with_header("seq", place)
        };
        let add = |pieces: &mut Pieces, bytes: &[u8]| pieces.add(&Frame::decode(bytes).ok()?);
        plenum_testing::fuzz(&[piece(1).encode_to_vec()], |bytes| {
            let mut pieces = Pieces::default();
            pieces.add(&piece(0));
            assert!(add(&mut pieces, bytes).is_none_or(|whole| whole.len() <= bytes.len() + 2));
        });
    }
}
