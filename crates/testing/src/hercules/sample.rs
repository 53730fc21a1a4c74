//! Content for looking at the fake agent in the studio.

use serde_json::json;

use super::{FakeHercules, answer::set};

pub fn fill(fake: &FakeHercules) {
    fake.add_capability("invoice", "Drafts invoices");
    fake.add_capability("refund", "Works out refunds");
    fake.add_skill("Invoice", "bill", "Draft an invoice from the hours and the rate that you are given.");
    fake.add_skill("Refund", "refund", "Work out the refund that is due, and show the sum.");
    fake.add_tool("http_request", "Network", "Calls a web address and returns the response", true);
    fake.add_tool("read_file", "Files", "Reads a file in the agent's data folder", true);
    fake.add_tool("send_email", "Messaging", "Sends an email from the billing address", true);
    fake.add_tool("execute_code", "Code", "Runs C# in a sandbox", false);
    fake.add_mcp_server("ledger", "ledger-mcp");
    fake.add_mcp_server("tickets", "missing-tickets-mcp");
    fake.add_approval(
        "send_email",
        &json!({"to": "billing@acme.example", "subject": "Invoice 18"}),
        "Leaves the company",
    );
    fake.add_escalation("High", "Refund 4,200 EUR to Acme");
    fake.add_peer("scribe", "http://scribe.invalid:8421", &["summarise", "translate"]);
    fake.add_peer("auditor", "http://auditor.invalid:8421", &["audit", "invoice", "summarise"]);
    fake.add_peer("courier", "http://courier.invalid:8421", &["deliver"]);
    fake.edit_peer("scribe", &json!({"trustLevel": "verified", "latencyHintMs": 240, "costHintUsd": 0.002}));
    fake.edit_peer("auditor", &json!({"latencyHintMs": 900, "costHintUsd": 0.01}));
    fake.edit_peer("courier", &json!({"healthStatus": "unreachable", "consecutiveFailures": 6}));
    fake.set_circuit("courier", 1);
    fake.add_fact("billing", "Acme pays within 30 days.");

    let mut state = fake.state();
    state.skills[0]["tests"] = json!([
        {"name": "hours", "input": "bill 8 hours at 90", "output": "720 EUR"},
        {"name": "no-rate", "input": "bill 8 hours", "output": "At which rate?"},
    ]);
    let failing = json!({"healthStatus": "Unhealthy", "lastError": "The mail server refused the login"});
    set(&mut state.tools[2], failing);
    state.profile =
        "# Ada\n\n- Runs accounts receivable.\n- Prefers short answers, with amounts in euros.\n".to_owned();
    let days = [(4, 14), (9, 12), (15, 16), (11, 6), (22, 13), (26, 9), (19, 8)];
    let day = |(day, (skill, direct)): (u32, (u32, u32))| json!({"date": format!("2026-10-{day:02}"), "total": skill + direct, "skill": skill, "direct": direct});
    state.stats = json!({
        "totalInteractions": 184, "skillBased": 106, "direct": 78, "totalSkills": 2, "successRate": 0.92,
        "byDay": (1..).zip(days).map(day).collect::<Vec<_>>(),
    });
}
