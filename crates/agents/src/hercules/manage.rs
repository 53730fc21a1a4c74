//! An agent's statistics, tools, MCP servers, memory, config and restart flag.

use plenum_protocol::{
    AgentProblem, HerculesConfig, HerculesDay, HerculesProblem, HerculesStats, HerculesTool, McpConfig, McpServer,
    MemoryProfile, Problem, REDACTED, RestartState, address,
};
use serde_json::{Map, Value, json};

use super::{
    Hercules, Route,
    read::{count, items, listed, some_text, text, texts, time, word},
};

impl Hercules {
    pub async fn stats(&self) -> Result<HerculesStats, Problem> {
        let reply = self.call(Route::get("/api/stats")).await?;
        let day = |day: &Value| HerculesDay {
            date: text(&day["date"]).chars().take("2026-01-31".len()).collect(),
            total: count(&day["total"]),
            by_skill: count(&day["skill"]),
            direct: count(&day["direct"]),
        };
        let mut days: Vec<_> = items(&reply["byDay"]).iter().map(day).collect();
        days.sort_by(|one, other| one.date.cmp(&other.date));
        // Whether it is a share or a percentage is not documented.
        let rate = reply["successRate"].as_f64().unwrap_or_default();
        Ok(HerculesStats {
            interactions: count(&reply["totalInteractions"]),
            by_skill: count(&reply["skillBased"]),
            direct: count(&reply["direct"]),
            skills: count(&reply["totalSkills"]),
            success_rate: if rate > 1.0 { rate / 100.0 } else { rate }.clamp(0.0, 1.0),
            days,
        })
    }

    pub async fn tools(&self) -> Result<Vec<HerculesTool>, Problem> {
        let tool = |tool: &Value| HerculesTool {
            name: text(&tool["name"]),
            category: text(&tool["category"]),
            description: text(&tool["description"]),
            source: text(&tool["source"]),
            enabled: tool["enabled"] != false,
            allowed: tool["allowed"] != false,
            health: word(&tool["healthStatus"]),
            error: some_text(&tool["lastError"]),
        };
        Ok(listed(&self.call(Route::get("/api/tools")).await?, "tools").iter().map(tool).collect())
    }

    pub async fn switch_tool(&self, tool: &str, enabled: bool) -> Result<Vec<HerculesTool>, Problem> {
        self.call(Route::post("/api/tools").then(tool).then(if enabled { "enable" } else { "disable" })).await?;
        self.tools().await
    }

    pub async fn mcp_servers(&self) -> Result<Vec<McpServer>, Problem> {
        let reply = self.call(Route::get("/api/mcp/servers")).await?;
        let servers = listed(&reply, "servers");
        // The list may tell how a server was set up when it was loaded, and an older agent's tells nothing.
        let entries = match self.config_as_sent().await {
            Ok(config) => McpList::of(&config).entries,
            Err(_) if servers.iter().all(|server| server["config"].is_object()) => Vec::new(),
            Err(problem) => return Err(problem),
        };
        let server = |server: &Value| {
            let name = text(&server["name"]);
            let entry = entries.iter().find(|entry| is_named(entry, &name)).or(server["config"].as_object());
            let field = |name| entry.map_or(&Value::Null, |entry| field(entry, name));
            McpServer {
                status: word(&server["status"]),
                tool_count: count(&server["toolCount"]),
                error: some_text(&server["error"]),
                config: McpConfig {
                    transport: word(
                        Some(field("transport")).filter(|set| set.is_string()).unwrap_or(&server["transport"]),
                    ),
                    command: text(field("command")),
                    args: texts(field("args")),
                    endpoint: text(field("endpoint")),
                    enabled: field("enabled") != false,
                    name,
                },
            }
        };
        Ok(servers.iter().map(server).collect())
    }

    /// Fields of the entry that Plenum does not know stay as they are.
    pub async fn save_mcp_server(&self, replaces: Option<&str>, server: &McpConfig) -> Result<Vec<McpServer>, Problem> {
        server.check()?;
        let name = server.name.trim();
        let mut list = McpList::of(&self.config_as_sent().await?);
        let index = replaces.map_or(Ok(list.entries.len()), |old| list.find(old))?;
        if list.find(name).is_ok_and(|taken| taken != index) {
            return Err(HerculesProblem::McpNameTaken { server: name.into() }.into());
        }
        list.entries.resize_with(list.entries.len().max(index + 1), Map::new);
        let filled = |text: &str| json!(Some(text.trim()).filter(|text| !text.is_empty()));
        let entry = &mut list.entries[index];
        let (endpoint, is_remote) = (server.endpoint.trim(), server.transport != "stdio");
        let is_address = address::web(endpoint).is_some();
        if is_remote && !is_address && field(entry, "endpoint") != endpoint {
            return Err(AgentProblem::BadAddress { text: endpoint.chars().take(100).collect() }.into());
        }
        for (key, value) in [
            ("name", json!(name)),
            ("transport", json!(server.transport)),
            ("command", filled(&server.command)),
            ("args", json!(server.args)),
            ("endpoint", filled(&server.endpoint)),
            ("enabled", json!(server.enabled)),
        ] {
            entry.insert(spelling(entry, key), value);
        }
        self.put_mcp_list(list).await
    }

    pub async fn remove_mcp_server(&self, name: &str) -> Result<Vec<McpServer>, Problem> {
        let mut list = McpList::of(&self.config_as_sent().await?);
        list.entries.remove(list.find(name)?);
        self.put_mcp_list(list).await
    }

    async fn put_mcp_list(&self, McpList { section, key, entries }: McpList) -> Result<Vec<McpServer>, Problem> {
        self.patch_config(json!({section: {key: entries}})).await?;
        self.reload_mcp_servers().await
    }

    pub async fn reload_mcp_servers(&self) -> Result<Vec<McpServer>, Problem> {
        self.call(Route::post("/api/mcp/servers/reload")).await?;
        self.mcp_servers().await
    }

    pub async fn memory(&self) -> Result<MemoryProfile, Problem> {
        Ok(MemoryProfile { content: text(&self.call(Route::get("/api/memory/profile")).await?["content"]) })
    }

    pub async fn set_memory(&self, content: &str) -> Result<MemoryProfile, Problem> {
        self.call(Route::put("/api/memory/profile").json(json!({"content": content}))).await?;
        self.memory().await
    }

    pub async fn reset_memory(&self) -> Result<MemoryProfile, Problem> {
        self.call(Route::post("/api/memory/reset")).await?;
        self.memory().await
    }

    /// Older agents send their secrets in clear, so they are masked here.
    pub async fn config(&self) -> Result<HerculesConfig, Problem> {
        let mut config = self.config_as_sent().await?;
        config.0.iter_mut().for_each(|(name, value)| mask(name, value));
        Ok(config)
    }

    async fn config_as_sent(&self) -> Result<HerculesConfig, Problem> {
        let reply = self.call(Route::get("/api/config")).await?;
        let config = reply["config"].as_object().ok_or_else(|| AgentProblem::Unreadable { url: self.base.clone() })?;
        Ok(HerculesConfig(config.clone()))
    }

    /// A config is never sent whole, since that would store the masks over its secrets.
    pub async fn patch_config(&self, patch: Value) -> Result<HerculesConfig, Problem> {
        HerculesConfig::check_patch(&patch)?;
        if patch != json!({}) {
            self.call(Route::patch("/api/config").json(patch)).await?;
        }
        self.config().await
    }

    /// This and the other restart calls need a system key.
    pub async fn restart(&self, reason: &str) -> Result<RestartState, Problem> {
        let reason = Some(reason.trim()).filter(|reason| !reason.is_empty());
        self.call(Route::post("/api/system/restart").json(json!({"reason": reason}))).await.map(restart_state)
    }

    pub async fn restart_state(&self) -> Result<RestartState, Problem> {
        self.call(Route::get("/api/system/restart-pending")).await.map(restart_state)
    }

    pub async fn cancel_restart(&self) -> Result<RestartState, Problem> {
        self.call_if_known(Route::post("/api/system/restart/clear")).await?;
        self.restart_state().await
    }
}

fn mask(name: &str, value: &mut Value) {
    let is_secret = HerculesConfig::names_secret(name);
    match value {
        Value::String(text) if is_secret && !text.is_empty() => REDACTED.clone_into(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask(name, item)),
        // A table of keys, such as `PeerKeys`, has them under other names.
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(own, value)| mask(if is_secret { name } else { own }, value))
        }
        _ => {}
    }
}

fn restart_state(reply: Value) -> RestartState {
    RestartState {
        pending: reply["pending"] == true,
        requested_at: time(&reply["requestedAt"]),
        reason: some_text(&reply["reason"]),
        requested_by: some_text(&reply["requestedBy"]),
    }
}

/// The MCP servers in a config, with the keys above them as that config spells them.
struct McpList {
    section: String,
    key: String,
    entries: Vec<Map<String, Value>>,
}

impl McpList {
    fn of(HerculesConfig(config): &HerculesConfig) -> Self {
        let mcp = field(config, "mcp").as_object().cloned().unwrap_or_default();
        let entries = items(field(&mcp, "servers")).iter().filter_map(Value::as_object).cloned().collect();
        Self { section: spelling(config, "mcp"), key: spelling(&mcp, "servers"), entries }
    }

    fn find(&self, name: &str) -> Result<usize, HerculesProblem> {
        let index = self.entries.iter().position(|entry| is_named(entry, name));
        index.ok_or_else(|| HerculesProblem::NoSuchMcpServer { server: name.into() })
    }
}

fn is_named(entry: &Map<String, Value>, name: &str) -> bool {
    field(entry, "name") == name
}

fn field<'a>(object: &'a Map<String, Value>, key: &str) -> &'a Value {
    object.get(&spelling(object, key)).unwrap_or(&Value::Null)
}

fn spelling(object: &Map<String, Value>, key: &str) -> String {
    object.keys().find(|known| known.eq_ignore_ascii_case(key)).map_or(key, String::as_str).to_owned()
}
