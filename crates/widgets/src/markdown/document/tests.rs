use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::markdown::block::{MAX_DEPTH, Marker};

fn parsed<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Vec<Block> {
    let mut document = Document::default();
    for piece in pieces {
        document.push(piece);
        document.refresh();
    }
    document.blocks
}

fn parsed_in_one_window(text: &str) -> Vec<Block> {
    let mut document = Document::default();
    document.store(parse::read(text, 0, &[]).found);
    document.blocks
}

fn split<'a>(mut text: &'a str, sizes: &'a [usize]) -> impl Iterator<Item = &'a str> {
    sizes.iter().cycle().map_while(move |size| {
        let (piece, rest) = text.split_at(text.ceil_char_boundary(*size));
        text = rest;
        (!piece.is_empty()).then_some(piece)
    })
}

#[rustfmt::skip]
fn markdown() -> impl Strategy<Value = String> {
    let prefix = prop::sample::select(&["", "", "", "", "  ", "   ", "    ", "\t", "> ", "- ", "* ", "1. ", "7) ", "  - ", "- [x] "]);
    let content = prop::sample::select(&[
        "", "", "", "plain words 猫", "**bold** and `code`", "*open", "closed*", "# Title", "---", "===", "```", "```rust",
        "~~~", "| a | b |\n|---|--:|", "| 1 | 2<br>3 |", "<div>", "[1]: https://example.org", "see [1] and [a](http://b.c)",
    ]);
    let ending = prop::sample::select(&["\n", "\n", "\n", "\n\n", "\r\n"]);
    prop::collection::vec((prefix.clone(), prefix, content, ending), 0..120)
        .prop_map(|lines| lines.into_iter().flat_map(<[&str; 4]>::from).collect())
}

#[rustfmt::skip]
fn mathematics() -> impl Strategy<Value = String> {
    let paragraph = prop::sample::select(&[
        "so $a_1 * b_2 * c$ and \\(x\\) cost $5 and $10", "$$\na\n=\nb\n- c\n+ d\n$$", "\\[\n\\frac{a}{b}\n\\]", "$$\nnever closed\n- a",
        "```math\nx^2\n\n- y\n```", "1. step\n   $$\n   x = 1\n   $$", "> \\[\n> x = 1\n> \\]", "```sh\necho $a$ $$\n```", "# On $x$",
        "| $|x|$ | b |\n|-|-|\n| $5 | $y$ |", "thus: $$\nx^2\n$$ and on", "- `$x$` **$y$**", "words",
    ]);
    prop::collection::vec((paragraph, prop::sample::select(&["\n\n", "\n\n", "\r\n\r\n", "\n\n\n"])), 0..50)
        .prop_map(|parts| parts.into_iter().flat_map(<[&str; 2]>::from).collect())
}

fn formulas(text: &str) -> Vec<String> {
    let spans = parsed([text]).into_iter().flat_map(|block| block.spans);
    spans.filter_map(|span| Some(span.style.formula?.latex.trim().to_owned())).collect()
}

fn long_lines() -> impl Strategy<Value = String> {
    let unit = prop::sample::select(&[
        "A **b** c. ",
        "猫",
        ">",
        "- ",
        "\n",
        "| a ",
        "`",
        "x\n",
        " ",
        "\r",
        "[a](",
        "$x$ ",
        "$$\n",
        "\\[a",
        "```math\n",
    ]);
    prop::collection::vec((markdown(), unit, 0..3000_usize), 1..3)
        .prop_map(|parts| parts.into_iter().map(|(text, unit, count)| text + &unit.repeat(count)).collect())
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn streaming_gives_what_one_pass_gives(text in markdown(), sizes in prop::collection::vec(1..90_usize, 1..8)) {
        prop_assert_eq!(parsed(split(&text, &sizes)), parsed_in_one_window(&text));
    }

    #[test]
    fn formulas_stream_as_they_are_read_in_one_pass(text in mathematics(), size in 1..60_usize) {
        prop_assert_eq!(parsed(split(&text, &[size])), parsed_in_one_window(&text));
    }

    #[test]
    fn plain_text_loses_nothing_however_it_arrives(text in long_lines(), size in 50..3000_usize) {
        let text = text.replace('\r', "") + ".";
        let mut document = Document::plain();
        split(&text, &[size]).for_each(|piece| document.push(piece));
        let line = |block: &Block| [if block.join == Join::NextLine { "\n" } else { "" }, &block.text].concat();
        prop_assert_eq!(document.blocks.iter().map(line).collect::<String>(), format!("\n{text}"));
        prop_assert!(document.blocks.iter().all(|block| block.text.len() <= MAX_PLAIN_BLOCK_BYTES));
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn long_lines_are_cut_alike_however_they_arrive(text in long_lines(), size in 200..3000_usize) {
        prop_assert_eq!(parsed(split(&text, &[size])), parsed([text.as_str()]));
    }
}

#[test]
fn the_tail_stays_short_whatever_the_shape() {
    for (opening, unit) in [
        ("", "Some **words** here. "),
        ("", "line\n"),
        ("", "猫"),
        ("- a\n  ```\n", "  code\n"),
        ("```\n", "x"),
        ("> 1. a\n", ">    - b\n"),
        ("| a | b |\n|-|-|\n", "| 1 | 2 |\n"),
        ("| a | b |\n|-|-|\n| 1 | ", "word "),
        ("", ">"),
        ("", "\n"),
    ] {
        let mut document = Document::default();
        document.push(&format!("{opening}{}", unit.repeat(30_000 / unit.len())));
        document.refresh();
        assert!(document.window(document.source.len()).len() < MAX_WINDOW_BYTES + 100, "{unit:?}");
        assert!(document.blocks.iter().all(|block| block.text.len() <= MAX_WINDOW_BYTES), "{unit:?}");
    }
}

#[test]
fn a_long_paragraph_loses_nothing_at_its_cuts() {
    let blocks = parsed([format!("3. {}", "One **bold. Word** here. ".repeat(900)).as_str()]);
    let text: String = blocks.iter().map(|block| block.text.as_str()).collect();
    assert_eq!(text, "One bold. Word here. ".repeat(900).trim_end());
    assert_eq!(blocks[0].marker, Some(Marker::Number(3)));
    assert!(blocks[1..].iter().all(|rest| (rest.join, rest.marker, rest.list_depth()) == (Join::SameLine, None, 1)));
}

#[test]
fn nesting_is_capped() {
    let blocks = parsed([format!("{}deep", "> ".repeat(500)).as_str()]);
    assert_eq!((blocks[0].nesting.len(), blocks[0].text.as_str()), (MAX_DEPTH, "deep"));
}

#[test]
fn formulas_are_found_as_models_write_them() {
    for (text, expected) in [
        (r"Let $a_1*b$, \( c_2*d \) and $ x + 1 $ be the $n$-th.", &["a_1*b", "c_2*d", "x + 1", "n"][..]),
        (r"It costs $5, so $2x$ is \$10 and **$\$3$**.", &["2x", r"\$3"]),
        ("设$x$为整数，$$y=1$$。", &["x", "y=1"]),
        ("So:\n$$\na\n=\nb\n- c\n$$\nand \\[ d^2 \\]", &["a\n=\nb\n- c", "d^2"]),
        ("> 1. a\n>    \\[\n>    x\n>    \\]", &["x"]),
        ("- ```math\n  x^2\n  ```\n---", &["x^2"]),
        ("| a | b |\n|-|-|\n| $|x|$ | $5 or $y$ |", &["|x|", "y"]),
    ] {
        assert_eq!(formulas(text), expected, "{text}");
    }
}

#[test]
fn prices_variables_and_code_stay_text() {
    for text in [
        "$5 and $10, $5-$10, US$5 or US$6, 5$ or 10$, 5 $ and 10 $, $ 5 - $ 10, $5 or 10$",
        "Set $HOME/$USER, ${A}/${B}, $PATH:$HOME, $(pwd)/$(date) and \"$@\" or \"$#\"",
        "Rated $$ or $$$, and $$ is the shell's own id",
        r"\$x\$ and a citation \[1\]",
        "`$x$` and `$a` or `b$`\n\n```tex\n$x$\n```\n\n    $x$\n\n<https://a.test/$x$> [a](https://a.test/$x$)",
        "$$\nx\n\nand much later\n$$",
    ] {
        assert_eq!(formulas(text), [""; 0], "{text}");
    }
}

#[test]
fn a_long_paragraph_is_not_cut_inside_a_formula() {
    assert_eq!(formulas(&r"$a. b + \text{c. d}$ ".repeat(900)).len(), 900);
}

#[test]
fn a_fenced_formula_that_is_too_long_is_a_listing() {
    let blocks = parsed([format!("```math\n{}```", "x + y\n".repeat(900)).as_str()]);
    assert_eq!(blocks.iter().filter(|block| block.kind == Kind::CodeLine).count(), 900);
}

#[test]
fn fuzzed_markdown_is_read_as_it_streams() {
    let sample = "# A **b** [c](d)\n> 1. `e` $x^2$ \\(y\\)\n\n| a | b |\n|--|:-:|\n| 猫 | <br> |\n\n```rs\nf\n```\n$$\nz\n$$\n- [x] g[^1]\n";
    plenum_testing::fuzz_text(&[sample], |text| drop(parsed(split(text, &[1 + text.len() % 90]))));
}
