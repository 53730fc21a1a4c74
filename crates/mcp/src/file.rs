//! `mcpServers` JSON, as it is pasted or as a project keeps it.

use std::{fs, io, path::Path};

use encoding_rs::UTF_8;
use plenum_platform::files::if_present;
use plenum_protocol::McpProblem;
use serde_json::Value;

use crate::{Definition, code};

const PROJECT_FILE: &str = ".mcp.json";
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_SERVERS: usize = 64;

type Servers = Vec<(String, Definition)>;

/// The servers may be under `mcpServers` or `servers`, or stand alone. Guides often leave out the outer braces.
pub fn parse(text: &str) -> Result<Servers, McpProblem> {
    let text = text.trim_start_matches('\u{FEFF}');
    let whole = match text.trim_start().chars().next() {
        None => return Err(McpProblem::McpNoServers),
        Some('"') => serde_json::from_str(&format!("{{{}}}", text.trim_end().trim_end_matches(','))),
        Some(_) => serde_json::from_str(text),
    };
    let whole: Value = whole.map_err(|error| McpProblem::McpNotJson { detail: error.to_string() })?;
    let is_entries = |value: &&Value| value.as_object().is_some_and(|entries| entries.values().all(Value::is_object));
    let listed = ["/mcpServers", "/servers", "/mcp/servers"].iter().find_map(|path| whole.pointer(path));
    let entries = listed.or(Some(&whole).filter(is_entries)).and_then(Value::as_object);
    let entries = entries.filter(|entries| !entries.is_empty()).ok_or(McpProblem::McpNoServers)?;
    if entries.len() > MAX_SERVERS {
        return Err(McpProblem::McpTooMany { limit: MAX_SERVERS });
    }
    let read = |name: &str, entry: &Value| Ok((name.to_owned(), Definition::read(name, entry.clone())?));
    entries.iter().map(|(name, entry)| read(name.trim(), entry)).collect()
}

/// None if it has no such file.
pub fn read_project(folder: &Path) -> Result<Servers, McpProblem> {
    let path = folder.join(PROJECT_FILE);
    let unusable = |detail: String| McpProblem::McpFileUnusable { path: path.display().to_string(), detail };
    let Some(bytes) = if_present(read_small(&path)).map_err(|error| unusable(error.to_string()))? else {
        return Ok(Vec::new());
    };
    match UTF_8.decode(&bytes) {
        (_, _, true) => Err(unusable("it is not UTF-8 text".into())),
        (text, ..) => match parse(&text) {
            Err(McpProblem::McpNoServers) => Ok(Vec::new()),
            Err(problem) => Err(unusable(problem.to_string())),
            Ok(mut servers) => {
                servers.iter_mut().for_each(|(_, server)| server.code = code::fingerprint(server, folder));
                Ok(servers)
            }
        },
    }
}

fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    let facts = fs::metadata(path)?;
    // Opening a pipe would wait for ever.
    if !facts.is_file() || facts.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is not a file of up to 1 MB"));
    }
    fs::read(path)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn the_usual_shapes_read_alike() {
        let entry = r#""a": {"type": "stdio", "command": "x", "args": [1], "env": {"B": true}, "cwd": null}"#;
        for text in ["{\"mcpServers\": {#}}", "\u{FEFF}{\"servers\":\r\n{#}}", "{#}", "#,", "\"mcpServers\": {#}"] {
            let servers = parse(&text.replace('#', entry)).unwrap();
            assert_eq!(json!(servers), json!([["a", {"command": "x", "args": ["1"], "env": {"B": "true"}}]]), "{text}");
        }
    }

    #[test]
    fn a_refusal_names_the_cause_but_no_value() {
        for (text, cause) in [
            ("{\n\"a\": sk-1}", "line 2"),
            (r#"{"command": "sk-1"}"#, "names no servers"),
            (r#"{"a": {}}"#, "either"),
            (r#"{"a": {"command": "x", "args": "sk-1"}}"#, "“args”"),
            (r#"{"a": {"url": "file:///sk-1"}}"#, "“url”"),
            (r#"{"a": {"url": "http://x", "type": "sse"}}"#, "streamable"),
            (r#"{"a": {"command": "x", "timeoutSeconds": 0}}"#, "timeoutSeconds"),
            (r#"{"a": {"command": "x", "args": ["<FOLDER>"]}}"#, "a folder"),
            (r#"{"a\n b": {"command": "x"}}"#, "cannot name"),
        ] {
            let said = parse(text).err().unwrap().to_string();
            assert!(said.contains(cause) && !said.contains("sk-1"), "{said}");
        }
    }

    #[test]
    fn a_project_may_have_no_file_or_one_in_utf_16() {
        let folder = tempfile::tempdir().unwrap();
        assert!(read_project(folder.path()).unwrap().is_empty());
        let text = "\u{FEFF}{\"mcpServers\": {\"é\": {\"command\": \"x\"}}}".encode_utf16();
        fs::write(folder.path().join(PROJECT_FILE), Vec::from_iter(text.flat_map(u16::to_le_bytes))).unwrap();
        assert_eq!(read_project(folder.path()).unwrap()[0].0, "é");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_shown_reads_back(args in prop::collection::vec(".{0,9}", 0..4), value in ".{0,9}") {
            let env = [("V".to_owned(), value)].into();
            let servers = vec![("a".to_owned(), Definition { command: "x".into(), args, env, ..Default::default() })];
            let text = json!({"a": servers[0].1}).to_string();
            prop_assert!(parse(&text).unwrap() == servers);
        }
    }

    #[test]
    fn fuzzed_definitions_forms_and_results_are_read_or_refused() {
        let samples = [
            r#"{"mcpServers": {"a": {"command": "npx", "args": ["${A:-b}"], "env": {"K": "${env:K}"}}, "b": {"url": "https://a.test", "timeoutSeconds": 5}}}"#,
            r#"{"properties": {"a": {"type": "integer", "minimum": 1}, "b": {"enum": ["x"], "default": "x"}}, "required": ["a"]}"#,
            r#"{"content": [{"type": "text", "text": "a"}, {"type": "image", "data": "QQ==", "mimeType": "image/png"}], "isError": true}"#,
        ];
        plenum_testing::fuzz_text(&samples, |text| {
            drop((parse(text), crate::definition::expanded(text, |name| Some(name.into()))));
            let value = serde_json::from_str(text).unwrap_or_default();
            drop((crate::form::fields(&value), crate::content::output(&value, str::to_owned)));
        });
    }
}
