//! Every simple command in a line of shell, wherever it is nested.

use brush_parser::{
    Parser, ParserOptions,
    ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound, IoFileRedirectTarget as Target},
    word::{self, WordPiece, WordPieceWithSource},
};

const MAX_DEPTH: usize = 16;

/// A word without its quotes. The home folder is `~`, and other expansions stay as they were written.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    /// Whether it is known only when the command runs.
    pub is_dynamic: bool,
}

#[derive(Default)]
pub struct Simple {
    pub words: Vec<Word>,
    /// A here-document or here-string.
    pub input: Option<String>,
}

#[derive(Default)]
pub struct Script {
    pub commands: Vec<Simple>,
    /// The names of the variables that it sets.
    pub assigned: Vec<String>,
    pub redirected_to: Vec<String>,
    pub is_recursive: bool,
    depth: usize,
}

type Outcome<T = ()> = Result<T, String>;

impl Script {
    pub fn parse(text: &str) -> Outcome<Self> {
        // The parser backtracks, so its time doubles with each level.
        let depths = text.chars().scan(0usize, |depth, letter| {
            *depth =
                depth.saturating_add_signed(isize::from("({".contains(letter)) - isize::from(")}".contains(letter)));
            Some(*depth)
        });
        let words = Vec::from_iter(text.split([' ', '\t', '\n', ';']).filter(|word| !word.is_empty()));
        let cases = words.array_windows().scan(0usize, |open, [first, _, third]| {
            *open =
                (*open + usize::from((*first, *third) == ("case", "in"))).saturating_sub(usize::from(*first == "esac"));
            Some(*open)
        });
        let mut script = Self { depth: depths.max().unwrap_or(0) + cases.max().unwrap_or(0), ..Self::default() };
        script.nested(|script| script.program(text)).map(|()| script)
    }

    fn nested(&mut self, visit: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.depth += 1;
        let outcome = if self.depth > MAX_DEPTH { Err("it is nested too deeply".into()) } else { visit(self) };
        self.depth -= 1;
        outcome
    }

    fn program(&mut self, text: &str) -> Outcome {
        let program = Parser::new(text.as_bytes(), &ParserOptions::default()).parse_program();
        program.map_err(|error| error.to_string())?.complete_commands.iter().try_for_each(|list| self.list(list))
    }

    fn list(&mut self, list: &ast::CompoundList) -> Outcome {
        for ast::CompoundListItem(chain, _) in &list.0 {
            let rest = chain.additional.iter().map(|(ast::AndOr::And(pipeline) | ast::AndOr::Or(pipeline))| pipeline);
            [&chain.first]
                .into_iter()
                .chain(rest)
                .flat_map(|pipeline| &pipeline.seq)
                .try_for_each(|one| self.command(one))?;
        }
        Ok(())
    }

    fn command(&mut self, command: &ast::Command) -> Outcome {
        let (compound, redirects) = match command {
            ast::Command::Simple(simple) => return self.simple(simple),
            ast::Command::Compound(compound, redirects) => (compound, redirects),
            ast::Command::Function(function) => (&function.body.0, &function.body.1),
        };
        let earlier = self.commands.len();
        self.compound(compound)?;
        if let ast::Command::Function(function) = command {
            let name = &function.fname.value;
            self.is_recursive |= self.commands[earlier..].iter().any(|call| call.words[0].text == *name);
        }
        redirects.iter().flat_map(|list| &list.0).try_for_each(|redirect| self.redirect(redirect).map(drop))
    }

    fn compound(&mut self, compound: &Compound) -> Outcome {
        match compound {
            Compound::Arithmetic(command) => self.text(&command.expr.value),
            Compound::ArithmeticForClause(clause) => {
                let parts = [&clause.initializer, &clause.condition, &clause.updater];
                parts.into_iter().flatten().try_for_each(|part| self.text(&part.value))?;
                self.list(&clause.body.list)
            }
            Compound::BraceGroup(group) => self.list(&group.list),
            Compound::Subshell(subshell) => self.list(&subshell.list),
            Compound::ForClause(clause) => {
                self.assigned.push(clause.variable_name.clone());
                self.words(clause.values.iter().flatten()).and_then(|()| self.list(&clause.body.list))
            }
            Compound::CaseClause(clause) => {
                self.words(clause.cases.iter().flat_map(|case| &case.patterns).chain([&clause.value]))?;
                clause.cases.iter().flat_map(|case| &case.cmd).try_for_each(|list| self.list(list))
            }
            Compound::IfClause(clause) => {
                let others =
                    clause.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                [&clause.condition, &clause.then].into_iter().chain(others).try_for_each(|list| self.list(list))
            }
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => {
                self.list(&clause.0).and_then(|()| self.list(&clause.1.list))
            }
            Compound::Coprocess(coprocess) => self.command(&coprocess.body),
            Compound::ExtendedTest(test) => self.test(&test.expr),
        }
    }

    fn test(&mut self, test: &ast::ExtendedTestExpr) -> Outcome {
        use ast::ExtendedTestExpr::*;
        match test {
            And(left, right) | Or(left, right) => self.test(left).and_then(|()| self.test(right)),
            Not(inner) | Parenthesized(inner) => self.test(inner),
            UnaryTest(_, word) => self.words([word]),
            BinaryTest(_, left, right) => self.words([left, right]),
        }
    }

    fn simple(&mut self, command: &ast::SimpleCommand) -> Outcome {
        let mut simple = Simple::default();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.item(item, &mut simple)?;
        }
        simple.words = Vec::from_iter(command.word_or_name.as_ref().map(|name| self.word(name)).transpose()?);
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.item(item, &mut simple)?;
        }
        self.commands.extend((!simple.words.is_empty()).then_some(simple));
        Ok(())
    }

    fn item(&mut self, item: &Item, simple: &mut Simple) -> Outcome {
        match item {
            Item::IoRedirect(redirect) => simple.input = self.redirect(redirect)?.or(simple.input.take()),
            Item::Word(word) => simple.words.push(self.word(word)?),
            Item::AssignmentWord(assignment, word) => {
                self.assigned.push(assignment.name.to_string());
                simple.words.push(self.word(word)?);
            }
            Item::ProcessSubstitution(_, subshell) => {
                self.list(&subshell.list)?;
                simple.words.push(Word { text: "<(…)".into(), is_dynamic: true });
            }
        }
        Ok(())
    }

    /// The text that it feeds the command, if any.
    fn redirect(&mut self, redirect: &ast::IoRedirect) -> Outcome<Option<String>> {
        match redirect {
            ast::IoRedirect::File(_, ast::IoFileRedirectKind::Read, Target::Filename(word)) => self.words([word])?,
            ast::IoRedirect::File(_, _, Target::Filename(word) | Target::Duplicate(word))
            | ast::IoRedirect::OutputAndError(word, _) => {
                let target = self.word(word)?;
                self.redirected_to.push(target.text);
            }
            ast::IoRedirect::File(_, _, Target::ProcessSubstitution(_, subshell)) => self.list(&subshell.list)?,
            ast::IoRedirect::File(_, _, Target::Fd(_)) => {}
            ast::IoRedirect::HereString(_, word) => return Ok(Some(self.word(word)?.text)),
            ast::IoRedirect::HereDocument(_, document) => {
                if document.requires_expansion {
                    self.text(&document.doc.value)?;
                }
                return Ok(Some(document.doc.value.clone()));
            }
        }
        Ok(None)
    }

    fn words<'a>(&mut self, words: impl IntoIterator<Item = &'a ast::Word>) -> Outcome {
        words.into_iter().try_for_each(|word| self.word(word).map(drop))
    }

    fn word(&mut self, source: &ast::Word) -> Outcome<Word> {
        let pieces = word::parse(&source.value, &ParserOptions::default()).map_err(|error| error.to_string())?;
        let mut word = Word::default();
        self.pieces(&source.value, &pieces, &mut word).map(|()| word)
    }

    /// Text in which only substitutions count.
    fn text(&mut self, source: &str) -> Outcome {
        let pieces = word::parse_heredoc(source, &ParserOptions::default()).map_err(|error| error.to_string())?;
        self.nested(|script| script.pieces(source, &pieces, &mut Word::default()))
    }

    fn pieces(&mut self, source: &str, pieces: &[WordPieceWithSource], word: &mut Word) -> Outcome {
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            let written = source.get(*start_index..*end_index).unwrap_or(source);
            match piece {
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => word.text += text,
                WordPiece::AnsiCQuotedText(text) => {
                    word.text += text;
                    word.is_dynamic |= text.contains('\\');
                }
                WordPiece::EscapeSequence(text) => word.text += text.strip_prefix('\\').unwrap_or(text),
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.pieces(source, inner, word)?;
                }
                WordPiece::TildeExpansion(_) => word.text += written,
                WordPiece::ParameterExpansion(_) if matches!(written, "$HOME" | "${HOME}") => word.text.push('~'),
                WordPiece::ParameterExpansion(_) | WordPiece::ArithmeticExpression(_) => {
                    self.text(written.get(1..).unwrap_or_default())?;
                    (word.is_dynamic, word.text) = (true, word.text.clone() + written);
                }
                WordPiece::CommandSubstitution(text) | WordPiece::BackquotedCommandSubstitution(text) => {
                    self.nested(|script| script.program(text))?;
                    (word.is_dynamic, word.text) = (true, word.text.clone() + written);
                }
            }
        }
        Ok(())
    }
}
