//! Markdown for platforms that have a markup of their own, or read too much into it.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// It is invisible, and keeps a mention from being read as one.
pub const JOINER: char = '\u{2060}';

#[derive(Clone, Debug, PartialEq)]
pub enum Style {
    Plain,
    Bold,
    Italic,
    Code,
    Block { language: String },
}

/// The text in runs of one style, without the marks of those styles. Lists, links and tables stay as written.
pub fn runs(markdown: &str) -> Vec<(Style, String)> {
    let mut reader = Reader { markdown, at: 0, styles: Vec::new(), runs: Vec::new() };
    for (event, place) in Parser::new(markdown).into_offset_iter() {
        let source = &markdown[place.clone()];
        match event {
            Event::Start(Tag::Strong) => reader.open(Style::Bold, place.start, place.start + 2),
            Event::End(TagEnd::Strong) => reader.close(place.end - 2, place.end),
            Event::Start(Tag::Emphasis) => reader.open(Style::Italic, place.start, place.start + 1),
            Event::End(TagEnd::Emphasis) => reader.close(place.end - 1, place.end),
            Event::Start(Tag::Heading { .. }) => {
                reader.open(Style::Bold, place.start, place.end - source.trim_start_matches(['#', ' ']).len());
            }
            Event::End(TagEnd::Heading(_)) => {
                let end = place.start + source.trim_end().len();
                reader.close(end, end);
            }
            Event::Code(code) => {
                reader.open(Style::Code, place.start, place.end);
                reader.add(&code);
                reader.styles.pop();
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { info.as_ref() } else { "" };
                let language = info.split_whitespace().next().unwrap_or_default().to_owned();
                reader.open(Style::Block { language }, place.start, place.start + source.trim_end().len());
            }
            Event::Text(code) if matches!(reader.styles.last(), Some(Style::Block { .. })) => reader.add(&code),
            Event::End(TagEnd::CodeBlock) => {
                if let Some((Style::Block { .. }, code)) = reader.runs.last_mut() {
                    code.truncate(code.trim_end_matches('\n').len());
                }
                reader.styles.pop();
            }
            _ => {}
        }
    }
    reader.close(markdown.len(), markdown.len());
    // Marks alone, such as an empty block, would leave a message that no platform takes.
    if reader.runs.iter().all(|(_, text)| text.trim().is_empty()) {
        vec![(Style::Plain, markdown.into())]
    } else {
        reader.runs
    }
}

struct Reader<'a> {
    markdown: &'a str,
    /// How far it has been copied or skipped.
    at: usize,
    styles: Vec<Style>,
    runs: Vec<(Style, String)>,
}

impl Reader<'_> {
    fn open(&mut self, style: Style, mark_start: usize, mark_end: usize) {
        self.skip(mark_start, mark_end);
        self.styles.push(style);
    }

    fn close(&mut self, mark_start: usize, mark_end: usize) {
        self.skip(mark_start, mark_end);
        self.styles.pop();
    }

    fn skip(&mut self, start: usize, end: usize) {
        self.add(self.markdown.get(self.at..start).unwrap_or_default());
        self.at = self.at.max(end);
    }

    fn add(&mut self, text: &str) {
        let style = self.styles.last().unwrap_or(&Style::Plain);
        match self.runs.last_mut() {
            _ if text.is_empty() => {}
            Some((last, run)) if last == style => run.push_str(text),
            _ => self.runs.push((style.clone(), text.to_owned())),
        }
    }
}

/// Pictures become links, since fetching one would tell its server whatever a model put in the address.
pub fn without_pictures(markdown: &str) -> String {
    let pictures =
        Parser::new(markdown).into_offset_iter().filter(|(event, _)| matches!(event, Event::Start(Tag::Image { .. })));
    let (mut text, mut copied) = (String::new(), 0);
    // Taking the `!` away would let one before it make a picture again.
    for (_, place) in pictures {
        text.push_str(&markdown[copied..=place.start]);
        text.push(JOINER);
        copied = place.start + 1;
    }
    text + &markdown[copied..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn marks_become_styles_and_the_rest_stays() {
        let runs = runs("## Hi\n\n- a **b** `c*d*`\n\n```rust\nlet a = **p;\n```\n[e](f)");
        let expected = [
            (Style::Bold, "Hi"),
            (Style::Plain, "\n\n- a "),
            (Style::Bold, "b"),
            (Style::Plain, " "),
            (Style::Code, "c*d*"),
            (Style::Plain, "\n\n"),
            (Style::Block { language: "rust".into() }, "let a = **p;"),
            (Style::Plain, "\n[e](f)"),
        ];
        assert_eq!(runs, expected.map(|(style, text)| (style, text.to_owned())));
        assert_eq!(without_pictures("!![a](b) `vec![c](d)`"), "!!\u{2060}[a](b) `vec![c](d)`");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_letter_is_lost_or_doubled(text in "(\\*\\*|\\*|_|`|```\n|# |> |- |    |\n|!\\[|\\]\\(x\\)| 猫| a){0,30}") {
            let letters = |text: &str| text.matches(['a', '猫']).count();
            let shown = String::from_iter(runs(&text).into_iter().map(|(_, run)| run));
            prop_assert_eq!(letters(&shown), letters(&text));
            prop_assert_eq!(without_pictures(&text).replace(JOINER, ""), text);
        }
    }
}
