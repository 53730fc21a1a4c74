use std::io::{Cursor, Write};

use plenum_protocol::{Case, Check, EvaluationProblem::*, Problem, PromptSource};
use proptest::{prelude::*, test_runner::RngSeed};

fn read_with(name: &str, bytes: impl AsRef<[u8]>, source: PromptSource) -> Result<Vec<Case>, Problem> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    plenum_evaluation::read(&PromptSource { path: path.display().to_string(), ..source })
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Case>, Problem> {
    read_with(name, bytes, PromptSource::default())
}

fn equals(prompt: &str, expected: &str) -> Case {
    Case { prompt: prompt.into(), check: Some(Check::Equals), expected: expected.into(), ..Case::default() }
}

fn prompts(read: Result<Vec<Case>, Problem>) -> Vec<String> {
    read.unwrap().into_iter().map(|case| case.prompt).collect()
}

/// Each sheet is a name and the XML of its rows. Style 1 is a date, and 2 a time.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, text: String| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id: &str, kind: &str, to: &str| format!(r#"<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{to}"/>"#);
    let (mut listed, mut links) = (String::new(), String::new());
    for (name, rows) in sheets {
        listed += &format!(r#"<sheet name="{name}" r:id="{name}"/>"#);
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
        add(&format!("xl/worksheets/{name}.xml"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
    }
    add("_rels/.rels", format!("<Relationships>{}</Relationships>", link("w", "officeDocument", "xl/workbook.xml")));
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{kinds}"><sheets>{listed}</sheets></workbook>"#));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    let styles = r#"<xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="20"/>"#;
    add("xl/styles.xml", format!("<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>"));
    zip.finish().unwrap().into_inner()
}

/// Text in column B, and in column C a cell with these `attributes` and this `value`.
fn sheet_row(number: u32, text: &str, attributes: &str, value: &str) -> String {
    let first = format!(r#"<c r="B{number}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    format!(r#"<row r="{number}">{first}<c r="C{number}" {attributes}><v>{value}</v></c></row>"#)
}

#[test]
fn files_as_they_are_really_saved_read_like_a_clean_one() {
    let clean = vec![equals("2+2?", "4"), equals("Say \"猫\",\ntwice", "猫猫")];
    let csv = "prompt,expected\n2+2?,4\n\"Say \"\"猫\"\",\ntwice\",猫猫\n";
    let with = |separator: &str| csv.replace(',', separator).replace(&format!("{separator}\ntwice"), ",\ntwice");
    let utf16: Vec<u8> = format!("\u{feff}{}", with("\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read("unicode.txt", utf16), Ok(clean.clone()));
    for text in [
        csv.to_owned(),
        format!("\u{feff}{}", csv.replace('\n', "\r\n")),
        csv.replace('\n', "\r"),
        with(";"),
        format!("```csv\n{csv}```\n"),
        format!("sep=|\n{}", with("|")),
        format!("Prompts\nMade on Monday,by me\n\n,\n{csv},\n\n"),
        csv.replace("prompt,expected", " Question , Expected Answer ,,"),
        csv.replace("4\n", "4\nprompt,expected\n"),
        ",prompt,,expected\n0,2+2?,, \"4\"\n1,\"Say \"\"猫\"\",\ntwice\" ,,猫猫".to_owned(),
    ] {
        assert_eq!(read("prompts.CSV", &text), Ok(clean.clone()), "{text}");
    }
    let objects = [r#"{"Prompt": "2+2?", "expected": 4}"#, r#"{"prompt": "Say \"猫\",\r\ntwice", "ideal": "猫猫"}"#];
    assert_eq!(read("a.jsonl", objects.join("\r\n\r\n")), Ok(clean.clone()));
    assert_eq!(read("a.json", format!("[\n{}\n]", objects.join(",\n"))), Ok(clean));
    assert_eq!(prompts(read("a.csv", "Prompt\nOne, two; three\n")), ["One, two; three"]);
    assert_eq!(
        prompts(read("a.txt", "Question, or not?\n\n  {\"a\": {{ b }}}\n")),
        ["Question, or not?", "{\"a\": {{ b }}}"]
    );
}

#[test]
fn what_is_ambiguous_is_refused_by_its_line() {
    let text = |text: &str| text.to_owned();
    for (file, problem) in [
        ("prompt,expected\n\n\"a\nb\",1\n\nx, y,2\n", CellWithoutHeading { line: 6, start: text("2") }),
        ("prompt,expected\n\"a,1\nb,2\n", StrayQuote { line: 2 }),
        ("prompt,expected\n\"Hi\" in French?,salut\n", StrayQuote { line: 2 }),
        ("prompt,expected\na,1\n,2\n", PromptMissing { line: 3 }),
        ("prompt,Prompt \na,b\n", HeadingTwice { line: 1, name: text("prompt") }),
        ("\ntext,label\na,b\n", NoPromptColumn { line: 2, start: text("text") }),
        ("prompt,check\na,equal\n", UnknownCheck { line: 2, name: text("equal") }),
        ("prompt,check\na,contains\n", ExpectedMissing { line: 2 }),
        ("prompt,check,expected\na,regex,(\n", BadPattern { line: 2, detail: text("unclosed group") }),
        ("prompt,city\nIn {{ town }},Oslo\n", VariableMissing { line: 2, name: text("town") }),
        ("prompt\n", NoPrompts),
    ] {
        assert_eq!(read("a.csv", file), Err(problem.into()), "{file}");
    }
    assert_eq!(read("a.csv", b"prompt\ncaf\xe9\n"), Err(PromptsNotText { line: 2 }.into()));
    assert!(matches!(
        read("a.jsonl", "\"a\"\n\n{\"prompt\": }"),
        Err(Problem::Evaluation(BadJsonLine { line: 3, .. }))
    ));
    assert_eq!(read("a.txt", "a\n".repeat(50_001)), Err(TooManyPrompts { limit: 50_000 }.into()));
    assert_eq!(read("a.txt", vec![b'a'; 33 << 20]), Err(PromptsTooLarge { limit_megabytes: 32 }.into()));
}

#[test]
fn variables_are_filled_once_and_a_prompt_without_any_is_as_typed() {
    let csv = "prompt,City Name\nIn {{ cityName | upper }} ${#a},<{{ x }}>\n{% if %} {{1}},b\n";
    assert_eq!(prompts(read("a.csv", csv)), ["In <{{ X }}> ${#a}", "{% if %} {{1}}"]);
    assert_eq!(prompts(read("a.csv", "prompt,expected\nIs {{ a }} Vue?,yes\n")), ["Is {{ a }} Vue?"]);
    assert_eq!(prompts(read("a.jsonl", r#"{"prompt": "{{a}}!", "vars": {"a": 1.5}}"#)), ["1.5!"]);
    assert_eq!(prompts(read("a.csv", "prompt,city\nIn\u{a0}{{\u{a0}city\u{a0}}},Oslo\n")), ["In\u{a0}Oslo"]);
    let lacking = read("a.jsonl", r#"{"prompt": "{{a}}", "a": null} {"prompt": "{{a}}", "a": 1}"#);
    assert_eq!(lacking, Err(VariableMissing { line: 1, name: "a".into() }.into()));
    let templated = |template: &str| {
        let source = PromptSource { template: template.into(), expected: "{{ fr }}".into(), ..Default::default() };
        read_with("a.csv", "Words\nen;fr\ncat;chat\n", source)
    };
    assert_eq!(templated("Translate {{ en }}"), Ok(vec![equals("Translate cat", "chat")]));
    let endless = templated("{% for a in range(99999) %}{% for b in range(99999) %}{{ en }}{% endfor %}{% endfor %}");
    assert!(matches!(endless, Err(Problem::Evaluation(BadPromptTemplate { line: 3, .. }))), "{endless:?}");
}

#[test]
fn a_workbooks_numbers_and_dates_read_as_they_are_meant() {
    let header = sheet_row(3, "Prompt", r#"t="str""#, "Expected");
    let cells = [("", "4"), ("", "0.30000000000000004"), (r#"s="1""#, "45352"), (r#"s="2""#, "0.5"), (r#"t="b""#, "1")];
    let rows = (5..).zip(cells).map(|(number, (attributes, value))| sheet_row(number, "q", attributes, value));
    let (sheet, notes) = (header.clone() + &String::from_iter(rows), sheet_row(1, "Notes", "", "1"));
    let expected = ["4", "0.3", "2024-03-01", "12:00", "true"].map(|expected| equals("q", expected)).to_vec();
    assert_eq!(read("a.xlsx", workbook(&[("Notes", &notes), ("Data", &sheet)])), Ok(expected.clone()));

    let two = workbook(&[("Old", &header), ("New", &sheet)]);
    assert_eq!(read("a.xlsx", &two), Err(SheetNeeded { sheets: "Old, New".into() }.into()));
    assert_eq!(read_with("a.xlsx", &two, PromptSource { sheet: "new".into(), ..Default::default() }), Ok(expected));
    assert!(matches!(read("a.xlsx", &two[..200]), Err(Problem::Evaluation(WorkbookUnreadable { .. }))));
    let broken = workbook(&[("Data", &(header + &sheet_row(1_000_000, "q", r#"t="e""#, "#N/A")))]);
    assert_eq!(read("a.xlsx", broken), Err(SpreadsheetError { line: 1_000_000, value: "#N/A".into() }.into()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_quoted_cells_read_back(
        rows in prop::collection::vec(("a[a,;\t\"\n |猫]{0,8}z", "a[a,;\"\n]{0,4}z"), 1..5),
        separator in "[,;\t]",
    ) {
        let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
        let lines = rows.iter().map(|row| format!("{}{separator}{}\n", quoted(&row.0), quoted(&row.1)));
        let text = format!("prompt{separator}expected\n{}", String::from_iter(lines));
        prop_assert_eq!(read("a.csv", text), Ok(rows.iter().map(|row| equals(&row.0, &row.1)).collect()));
    }

    #[test]
    fn no_text_gives_an_empty_prompt_or_a_panic(
        text in "(prompt|sep=|[,;\"\n \\[\\]{}:猫\u{feff}a]){0,24}",
        name in "a\\.(csv|jsonl|txt)",
    ) {
        prop_assert!(read(&name, text).iter().flatten().all(|case| !case.prompt.trim().is_empty()));
    }
}

#[test]
fn fuzzed_prompt_files_are_read_or_refused() {
    let rows = sheet_row(1, "prompt", r#"t="str""#, "expected") + &sheet_row(2, "When?", r#"s="1""#, "45000.5");
    let samples = [
        b"prompt;expected;check;x\r\n\"Say \"\"{{ x | upper }}\"\"\";^a+$;regex;1\r\n".to_vec(),
        br#"{"prompt": "{% if x %}{{ x }}{% endif %}", "expected": 4, "x": [1]}"#.to_vec(),
        b"One\nTwo\n".to_vec(),
        workbook(&[("One", &rows)]),
    ];
    plenum_testing::fuzz(&samples, |bytes| drop(read("prompts", bytes)));
    plenum_testing::fuzz_text(&[&rows], |rows| drop(read("prompts.xlsx", workbook(&[("One", rows)]))));
}

#[test]
fn a_chain_that_would_overflow_the_stack_is_refused() {
    let read = read("p.csv", format!("prompt,x\n{{{{ x{} }}}},1\n", " or x".repeat(50_000)));
    assert_eq!(read, Err(BadPromptTemplate { line: 2, detail: "an expression is too long".into() }.into()));
}

#[test]
fn a_record_of_too_many_values_is_refused_before_it_is_parsed() {
    let record = |inside: String| format!("{{\"prompt\": \"a\"}}\n{{\"prompt\": \"b\", \"x\": {inside}}}");
    // What follows the values is never reached.
    let many = record(format!("[{} no JSON", "0,".repeat(100_000)));
    let refusal = |line| Err(BadJsonLine { line, detail: "over 100000 values".into() }.into());
    assert_eq!(read("a.jsonl", &many), refusal(2));
    assert_eq!(read("a", many.lines().last().unwrap()), refusal(1));
    assert_eq!(prompts(read("a.jsonl", record(format!(r#""\"{}""#, "[,".repeat(100_000))))), ["a", "b"]);
}

#[test]
fn a_prompt_of_too_many_tags_is_refused_before_it_is_compiled() {
    let refusal = BadPromptTemplate { line: 2, detail: "over 10000 tags".into() };
    assert_eq!(read("a.csv", format!("prompt,a\n{},x", "{{a}}".repeat(10_001))), Err(refusal.into()));
}
