//! Keeps the four languages and the code in step.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement};
use plenum_protocol::{
    ActivityProblem, AgentProblem, FileProblem, HistoryProblem, ModelProblem, Notice, Problem, Wait,
};
use plenum_skills::specialists::{self, Specialist};
use plenum_studio::i18n::{self, Language};
use serde_json::json;
use strum::{VariantArray, VariantNames};

type Names = BTreeSet<String>;

fn variables(pattern: &Pattern<&str>) -> Names {
    let variable = |inline: &InlineExpression<&str>| match inline {
        InlineExpression::VariableReference { id } => Some(id.name.to_owned()),
        InlineExpression::StringLiteral { .. } => None,
        other => panic!("this test does not look inside {other:?}"),
    };
    let of_element = |element: &PatternElement<&str>| match element {
        PatternElement::TextElement { .. } => Names::new(),
        PatternElement::Placeable { expression: Expression::Inline(inline) } => variable(inline).into_iter().collect(),
        PatternElement::Placeable { expression: Expression::Select { selector, variants } } => {
            variants.iter().flat_map(|variant| variables(&variant.value)).chain(variable(selector)).collect()
        }
    };
    pattern.elements.iter().flat_map(of_element).collect()
}

/// Each message's variables, by its id.
fn messages(language: Language) -> BTreeMap<String, Names> {
    let mut messages = BTreeMap::new();
    for source in language.sources() {
        let parsed = fluent_syntax::parser::parse(*source);
        for entry in parsed.unwrap_or_else(|(_, errors)| panic!("{language:?}: {errors:?}")).body {
            let Entry::Message(message) = entry else { continue };
            let (id, pattern) = (message.id.name, message.value.expect("a message should have a text"));
            for attribute in &message.attributes {
                assert_eq!((attribute.id.name, variables(&attribute.value)), ("on-gateway", variables(&pattern)));
            }
            assert!(messages.insert(id.to_owned(), variables(&pattern)).is_none(), "{language:?} has {id} twice");
        }
    }
    messages
}

fn ids_in_code(path: &Path) -> Names {
    if path.is_dir() {
        let entries = fs::read_dir(path).expect("a source folder");
        return entries.flat_map(|entry| ids_in_code(&entry.expect("an entry").path())).collect();
    }
    let code = fs::read_to_string(path).expect("a source file");
    // `format!(` and `assert!(` end in the same letters.
    let calls = code.match_indices("t!(").filter(|(start, _)| !code[..*start].ends_with(char::is_alphanumeric));
    let ids =
        calls.filter_map(|(start, call)| code[start + call.len()..].trim_start().strip_prefix('"')?.split('"').next());
    ids.map(str::to_owned).collect()
}

fn cause_tags() -> impl Iterator<Item = &'static str> {
    // Each by the variant that wraps it, which has no message of its own.
    let wrapped = BTreeMap::from([
        ("a2a", plenum_protocol::A2aProblem::VARIANTS),
        ("card-remark", plenum_protocol::CardRemark::VARIANTS),
        ("card-scheme", plenum_protocol::CardScheme::VARIANTS),
        ("access", plenum_protocol::AccessProblem::VARIANTS),
        ("acp", plenum_protocol::AcpProblem::VARIANTS),
        ("activity", ActivityProblem::VARIANTS),
        ("assistant", plenum_protocol::AssistantProblem::VARIANTS),
        ("agent", AgentProblem::VARIANTS),
        ("call", plenum_protocol::CallProblem::VARIANTS),
        ("channel", plenum_protocol::ChannelProblem::VARIANTS),
        ("desktop", plenum_protocol::DesktopProblem::VARIANTS),
        ("evaluation", plenum_protocol::EvaluationProblem::VARIANTS),
        ("file", FileProblem::VARIANTS),
        ("git", plenum_protocol::GitProblem::VARIANTS),
        ("hercules", plenum_protocol::HerculesProblem::VARIANTS),
        ("history", HistoryProblem::VARIANTS),
        ("inbox", plenum_protocol::InboxProblem::VARIANTS),
        ("leaderboard", plenum_protocol::LeaderboardProblem::VARIANTS),
        ("memory", plenum_protocol::MemoryProblem::VARIANTS),
        ("mcp", plenum_protocol::McpProblem::VARIANTS),
        ("mesh", plenum_protocol::MeshProblem::VARIANTS),
        ("remote", plenum_protocol::RemoteProblem::VARIANTS),
        ("route", plenum_protocol::RouteReason::VARIANTS),
        ("model", ModelProblem::VARIANTS),
        ("pool", plenum_protocol::PoolProblem::VARIANTS),
        ("tool-setting", plenum_protocol::ToolSettingProblem::VARIANTS),
        ("skill", plenum_protocol::SkillProblem::VARIANTS),
        ("safety", plenum_protocol::SafetyProblem::VARIANTS),
        ("task", plenum_protocol::TaskProblem::VARIANTS),
        ("task-reason", plenum_protocol::TaskReason::VARIANTS),
        ("tracker", plenum_protocol::TrackerProblem::VARIANTS),
        ("verdict", plenum_protocol::VerdictProblem::VARIANTS),
        ("workflow", plenum_protocol::WorkflowProblem::VARIANTS),
    ]);
    let families =
        [Problem::VARIANTS, Notice::VARIANTS, Wait::VARIANTS].into_iter().chain(wrapped.clone().into_values());
    families.flatten().copied().filter(move |tag| !wrapped.contains_key(tag))
}

/// Whether the cause reads from these fields alone, with some mix of text and numbers, and writes them all back.
fn has_exactly(tag: &str, fields: &Names) -> bool {
    fn reads_back<T: serde::Serialize + serde::de::DeserializeOwned>(value: &serde_json::Value) -> bool {
        let names =
            |value: &serde_json::Value| value.as_object().map(|fields| Names::from_iter(fields.keys().cloned()));
        T::deserialize(value).is_ok_and(|cause| names(&json!(cause)) == names(value))
    }
    (0..1 << fields.len()).any(|numbers: u32| {
        let mut value = json!({"cause": tag});
        for (index, field) in fields.iter().enumerate() {
            value[field] = if numbers >> index & 1 == 1 { json!(1) } else { json!("text") };
        }
        reads_back::<plenum_protocol::RouteReason>(&value)
            || reads_back::<plenum_protocol::CardRemark>(&value)
            || reads_back::<plenum_protocol::CardScheme>(&value)
            || reads_back::<plenum_protocol::TaskReason>(&value)
            || reads_back::<Problem>(&value)
            || reads_back::<Notice>(&value)
            || reads_back::<Wait>(&value)
    })
}

#[test]
fn no_language_has_a_missing_or_an_unused_message() {
    let mut used = ids_in_code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    used.extend(cause_tags().map(|tag| format!("cause-{tag}")));
    for language in Language::VARIANTS {
        let written: Names = messages(*language).into_keys().collect();
        let (missing, unused): (Vec<_>, Vec<_>) =
            (used.difference(&written).collect(), written.difference(&used).collect());
        assert!(missing.is_empty() && unused.is_empty(), "{language:?} lacks {missing:?}, and does not use {unused:?}");
    }
}

#[test]
fn every_language_uses_the_same_variables() {
    let english = messages(Language::English);
    for language in Language::VARIANTS {
        let differing: Vec<_> =
            messages(*language).into_iter().filter(|(id, names)| english.get(id) != Some(names)).collect();
        assert!(differing.is_empty(), "{language:?}: {differing:?}");
    }
}

#[test]
fn a_cause_is_worded_with_exactly_its_own_fields() {
    let english = messages(Language::English);
    let wrong: Vec<_> = cause_tags()
        .filter(|tag| english.get(&format!("cause-{tag}")).is_some_and(|fields| !has_exactly(tag, fields)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:?}");
    assert!(!has_exactly("refused", &["url".into(), "extra".into()].into()));
}

#[test]
fn every_built_in_specialist_is_described_in_every_language() {
    let described = |name: &str| {
        let arguments = [("name", name), ("own", "Its own words")].into_iter().collect();
        i18n::message("specialist-description", Some(&arguments))
    };
    for &language in Language::VARIANTS {
        i18n::speak(language);
        for Specialist { name, .. } in specialists::built_in().flat_map(|skill| Specialist::of(&skill)) {
            assert_eq!(described(&name) == "Its own words", language == Language::English, "{language:?}: {name}");
        }
        assert_eq!(described("from-the-library"), "Its own words");
    }
}

#[test]
fn the_first_system_language_that_is_spoken_is_taken() {
    let preferred = |tags: &[&str]| Language::preferred(&tags.iter().map(|tag| tag.to_string()).collect::<Vec<_>>());
    assert_eq!(preferred(&["de-DE", "fr_CA.UTF-8", "en"]), Language::French);
    assert_eq!(preferred(&["zh-Hans-CN"]), Language::Chinese);
    assert_eq!(preferred(&["C"]), Language::English);
}
