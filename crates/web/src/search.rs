//! Searches the web through a SearXNG. The user chose its address, so it may be a private one.

use std::collections::BTreeMap;

use futures::{FutureExt, future::BoxFuture};
use plenum_agents::web_request;
use plenum_protocol::{Need, Tool, ToolOutput, ToolPlace, ToolPlan, ToolSpec, WorkKind, address, single_spaced};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::read_arguments;

const NAME: &str = "web_search";
const MAX_RESULTS: usize = 10;
const MAX_REPLY_MB: u64 = 4;
const MAX_FIELD_CHARACTERS: usize = 500;

pub struct Search {
    pub base: String,
}

#[derive(Deserialize)]
struct Arguments {
    query: String,
    page: Option<u32>,
}

impl Tool for Search {
    fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: NAME.into(),
            description: "Search the web for titles, addresses and excerpts.".into(),
            parameters: json!({"type": "object", "required": ["query"], "properties": {
                "query": {"type": "string", "maxLength": 1000},
                "page": {"type": "integer", "minimum": 1},
            }}),
        }
    }

    fn plan(&self, arguments: Value, _: ToolPlace) -> BoxFuture<'_, Result<ToolPlan, String>> {
        Box::pin(async move {
            let Arguments { query, page } = read_arguments(arguments)?;
            if query.trim().is_empty() {
                return Err("The query is empty".into());
            }
            let page = page.unwrap_or(1).to_string();
            let url = address::join(&self.base, "/search", &[("q", &query), ("format", "json"), ("pageno", &page)]);
            Ok(ToolPlan {
                kind: WorkKind::Search,
                title: query,
                changes: Vec::new(),
                needs: vec![Need::Tool { name: NAME.into() }],
                only_reads: true,
                work: search(self.base.clone(), url).boxed(),
            })
        })
    }
}

async fn search(base: String, url: String) -> Result<ToolOutput, String> {
    let reply = web_request("GET", &url, BTreeMap::new(), None, MAX_REPLY_MB).await;
    let reply = reply.map_err(|problem| format!("The search failed: {problem}"))?;
    let found: Value = match reply.status {
        200 => serde_json::from_str(&reply.body).unwrap_or_default(),
        403 => {
            return Err(format!("{base} refuses JSON. The user must add json to search.formats in its settings.yml"));
        }
        status => return Err(format!("The search at {base} replied with HTTP {status}")),
    };
    let results = found["results"].as_array().ok_or_else(|| format!("{base} replies, but not as a SearXNG"))?;
    let entry = |result: &Value| ["title", "url", "content"].map(|field| one_line(&result[field])).join("\n");
    let entries = Vec::from_iter(results.iter().take(MAX_RESULTS).map(entry));
    match (entries.is_empty(), found["unresponsive_engines"].as_array().map_or(0, Vec::len)) {
        (false, _) => Ok(entries.join("\n\n").into()),
        (true, 0) => Ok("Nothing was found.".to_owned().into()),
        (true, failed) => Err(format!("Nothing was found, and {failed} of the search engines did not answer")),
    }
}

fn one_line(field: &Value) -> String {
    single_spaced(field.as_str().unwrap_or_default()).chars().take(MAX_FIELD_CHARACTERS).collect()
}
