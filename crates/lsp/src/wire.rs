//! JSON-RPC on a server's standard streams, where a header gives each message's length.

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const MAX_HEADER_BYTES: u64 = 4 << 10;
const MAX_MESSAGE_BYTES: usize = 32 << 20;

pub fn framed(mut message: Value) -> String {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// `None` at the end, or past a limit. Stray lines are skipped, and a body that is not JSON is `Null`.
pub async fn read(input: &mut (impl AsyncBufRead + Unpin)) -> Option<Value> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        (&mut *input).take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await.ok().filter(|count| *count > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.split_once("content-length:"), length) {
            (Some((_, digits)), _) => length = digits.trim().parse().ok(),
            (None, Some(length)) if line.trim().is_empty() => {
                let mut body = (length <= MAX_MESSAGE_BYTES).then(|| vec![0; length])?;
                input.read_exact(&mut body).await.ok()?;
                return Some(serde_json::from_slice(&body).unwrap_or_default());
            }
            (None, _) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn all(text: &str) -> Vec<Value> {
        let mut input = text.as_bytes();
        std::iter::from_fn(|| read(&mut input).now_or_never().flatten()).collect()
    }

    #[test]
    fn a_huge_or_cut_message_ends_the_stream() {
        assert!(all("Content-Length: 99999999999999\r\n\r\n{}").is_empty());
        assert!(all("Content-Length: 9\r\n\r\n{}").is_empty());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            failure_persistence: None,
            rng_seed: proptest::test_runner::RngSeed::Fixed(2),
            ..ProptestConfig::with_cases(64)
        })]

        #[test]
        fn messages_are_read_back_past_stray_output(texts: Vec<String>, stray in "[a-z \n]*") {
            let sent = Vec::from_iter(texts.iter().map(|text| json!({"jsonrpc": "2.0", "result": text})));
            let stream = String::from_iter(sent.iter().map(|message| stray.clone() + &framed(message.clone())));
            prop_assert_eq!(all(&stream), sent);
        }
    }

    #[test]
    fn fuzzed_streams_are_read_and_reported() {
        let range = json!({"start": {"line": 1, "character": 2}});
        let stream =
            framed(json!({"result": [{"range": range, "severity": 1, "message": "m", "contents": {"value": "v"}}]}));
        plenum_testing::fuzz_text(&[&stream.repeat(2)], |text| drop(all(text)));
        plenum_testing::fuzz_json(&[all(&stream)[0]["result"].clone()], |reply| {
            drop((crate::report::diagnostics("a.rs", reply), crate::report::hover(&reply[0])));
        });
    }
}
