//! The form that starts an evaluation. It reads the file first, and says what starting will ask for.

use egui::{Context, Ui};
use plenum_protocol::{
    AgentName, AgentSettings, Check, Column, Evaluation, EvaluationCommand, EvaluationProblem, MAX_COLUMNS, Preview,
    Problem, PromptSource, RunKind,
};
use plenum_widgets::{
    controls::{Button, Field, Type, dialog, dropdown, line, sides, text},
    icons,
    theme::{height, space},
};

use super::{limits::LimitFields, words};
use crate::{
    Studio,
    background::{Choice, FileChooser},
    controls::pick_agent,
    dialogs::{Dialog, FirstFocus, Flow, error_ui, labelled, labelled_field, read_count, typed_path},
    format, i18n,
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 560.0;
const QUOTED_CHARACTERS: usize = 200;
const CHECKS: [Check; 5] = [Check::Equals, Check::Contains, Check::Regex, Check::Json, Check::Rubric];

#[derive(Default)]
pub struct EvaluationForm {
    source: PromptSource,
    agents: Vec<AgentName>,
    judge: Option<AgentName>,
    system_prompt: String,
    max_tokens: String,
    limits: LimitFields,
    search: String,
    shows_more: bool,
    focus: FirstFocus,
    chooser: FileChooser,
    /// What was last sent to be read, and what came of it.
    previewed: Option<PromptSource>,
    previewing: Pending<Preview>,
    preview: Option<Result<Preview, Problem>>,
    starting: Pending<Evaluation>,
    error: Option<String>,
}

impl EvaluationForm {
    /// It offers the agents that were compared last.
    pub fn new(studio: &Studio, path: String) -> Self {
        let mut agents = Vec::from_iter(studio.last_columns(RunKind::Compare).map(|column| column.agent.clone()));
        agents.dedup();
        if agents.is_empty() {
            agents = studio.shared.mirror.suggest_agents(1);
        }
        let source = PromptSource { path, ..Default::default() };
        Self { source, agents, ..Default::default() }
    }

    /// Without what the fields that are out of sight hold.
    fn source(&self) -> PromptSource {
        let PromptSource { path, check, expected, rubric, .. } = &self.source;
        let kept = |text: &String, is_shown| if is_shown { text.clone() } else { String::new() };
        PromptSource {
            path: typed_path(path),
            expected: kept(expected, matches!(check, Some(Check::Equals | Check::Contains | Check::Regex))),
            rubric: kept(rubric, *check == Some(Check::Rubric)),
            ..self.source.clone()
        }
    }

    fn judged_prompts(&self) -> usize {
        self.preview.iter().flatten().map(|preview| preview.judged_prompts).sum()
    }

    fn needs_judge(&self) -> bool {
        self.source.check == Some(Check::Rubric) || self.judged_prompts() > 0
    }

    fn command(&self) -> Result<EvaluationCommand, String> {
        let max_tokens = read_count(&self.max_tokens, t!("max-tokens"))?;
        let settings = AgentSettings { system_prompt: self.system_prompt.clone(), max_tokens, ..Default::default() };
        let columns = self.agents.iter().map(|agent| Column::new(agent.clone(), settings.clone())).collect();
        let judge = self.judge.clone().filter(|_| self.needs_judge());
        Ok(EvaluationCommand::Start { source: self.source(), columns, judge, limits: self.limits.read()? })
    }

    /// Returns whether Enter was pressed.
    fn file_ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        let label = t!("evaluation-file");
        let path = labelled(ui, &label, |ui| {
            let rest = &mut sides(ui, height::ROW, |ui| {
                if Button::outlined(&t!("browse")).clicked(ui) {
                    self.chooser = FileChooser::open(ui.ctx(), Choice::Files);
                }
            });
            Field::new(&mut self.source.path, &label).hint(&t!("evaluation-file-hint")).show(rest)
        });
        self.focus.give(ui, &path);
        let source = self.source();
        if !source.path.is_empty() && !self.previewing.is_waiting() && self.previewed.as_ref() != Some(&source) {
            self.previewing = shared.link.fetch(EvaluationCommand::Preview { source: source.clone(), limit: 1 });
            (self.previewed, self.error) = (Some(source.clone()), None);
        }
        match self.preview.as_ref().filter(|_| !source.path.is_empty()) {
            // Half a path names no file, which is no news while it is being typed.
            Some(Err(Problem::History(_))) if path.response.has_focus() && self.error.is_none() => {
                drop(line(ui, Type::Caption, " "))
            }
            None => drop(text(ui, Type::Caption, t!("evaluation-file-detail"))),
            Some(Err(problem)) => error_ui(ui, Some(i18n::cause(problem))),
            Some(Ok(Preview { prompts, checked_prompts, first, .. })) => {
                let first = first.first().map_or("", |case| format::head(&case.prompt, QUOTED_CHARACTERS));
                let first = first.replace('\n', " ");
                line(
                    ui,
                    Type::Caption,
                    t!("evaluation-preview", count = *prompts, checked = *checked_prompts, first = first),
                );
            }
        }
        let needs_sheet = matches!(self.preview, Some(Err(Problem::Evaluation(EvaluationProblem::SheetNeeded { .. }))));
        if needs_sheet || !self.source.sheet.is_empty() {
            labelled_field(ui, &mut self.source.sheet, &t!("evaluation-sheet"), "");
        }
        path.submitted
    }

    fn agents_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        labelled(ui, &t!("agents"), |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = space::S;
                let all = self.agents.clone();
                let titles = format::Titles::among(&all);
                self.agents.retain(|agent| {
                    let (title, name) = (format::head(titles.of(agent), 40), t!("remove-named", name = agent.as_str()));
                    !Button::outlined(title).trailing_icon(icons::X).named(&name).clicked(ui)
                });
                let (label, name, has_room) =
                    (t!("add-agent"), t!("evaluation-add-agent"), self.agents.len() < MAX_COLUMNS);
                // Its id stays as agents are added, so the keyboard does not pass to a button that removes one.
                ui.skip_ahead_auto_ids(2 * MAX_COLUMNS - all.len().min(MAX_COLUMNS));
                let add = Button::plain(&label).named(&name).icon(icons::PLUS).enabled(has_room).show(ui);
                let chosen = pick_agent(&add, shared, &mut self.search, &self.agents);
                self.agents.extend(chosen);
            });
        });
    }

    fn check_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let checks = CHECKS.map(|check| (Some(check), words::check(check)));
        let checks = Vec::from_iter([(None, t!("check-from-file"))].into_iter().chain(checks));
        ui.horizontal_top(|ui| {
            let (check, judge) = (t!("evaluation-check"), t!("evaluation-judge"));
            labelled(ui, &check, |ui| dropdown(ui, &check, &mut self.source.check, &checks));
            if self.needs_judge() {
                let shown = self.judge.as_ref().map_or_else(|| t!("evaluation-choose-judge"), ToString::to_string);
                let button = Button::outlined(format::head(&shown, 40)).choosing(&judge);
                let button = labelled(ui, &judge, |ui| button.show(ui));
                self.judge = pick_agent(&button, shared, &mut self.search, self.judge.as_slice()).or(self.judge.take());
            }
        });
        let (value, label) = match self.source.check {
            None | Some(Check::Json) => return,
            Some(Check::Rubric) => (&mut self.source.rubric, t!("evaluation-rubric")),
            Some(_) => (&mut self.source.expected, t!("evaluation-expected")),
        };
        labelled_field(ui, value, &label, &t!("evaluation-fallback-hint"));
    }

    fn more_ui(&mut self, ui: &mut Ui) {
        let caret = if self.shows_more { icons::CARET_DOWN } else { icons::CARET_RIGHT };
        self.shows_more ^= Button::plain(&t!("evaluation-more")).icon(caret).clicked(ui);
        if self.shows_more {
            let example = t!("evaluation-template-hint", example = "{{ text }}");
            labelled_field(ui, &mut self.source.template, &t!("evaluation-template"), &example);
            let label = t!("system-prompt");
            labelled(ui, &label, |ui| Field::new(&mut self.system_prompt, &label).hint("").show_lines(ui, 2, 120.0));
            labelled_field(ui, &mut self.max_tokens, &t!("max-tokens"), "");
        }
    }
}

impl Dialog for EvaluationForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        match self.starting.take() {
            Some(Ok(evaluation)) => {
                shared.later(move |studio, _| studio.open_evaluation(evaluation.run.id));
                return Flow::Close;
            }
            Some(Err(problem)) => self.error = Some(i18n::cause(&problem)),
            None => {}
        }
        self.preview = self.previewing.take().or(self.preview.take());
        if let Some(chosen) = self.chooser.take().and_then(|paths| paths.into_iter().next()) {
            (self.source.path, self.previewed) = (chosen.display().to_string(), None);
        }
        let prompts: usize = self.preview.iter().flatten().map(|preview| preview.prompts).sum();
        let calls = (prompts + self.judged_prompts()) * self.agents.len();
        let can_start = !self.source.path.trim().is_empty() && !self.agents.is_empty() && !self.starting.is_waiting();
        let (mut starts, mut cancelled) = (false, false);
        let body = |ui: &mut Ui, starts: &mut bool| {
            *starts |= self.file_ui(ui, shared);
            self.agents_ui(ui, shared);
            self.check_ui(ui, shared);
            *starts |= self.limits.show(ui);
            self.more_ui(ui);
            // A flaw in the file shows under its name already.
            let flaw = self.preview.as_ref().and_then(|preview| preview.as_ref().err()).map(i18n::cause);
            error_ui(ui, self.error.as_ref().filter(|error| Some(*error) != flaw.as_ref()));
        };
        let dismissed = dialog(ctx, &t!("evaluation-new-title"), WIDTH, &mut starts, body, |ui, starts| {
            *starts |= Button::primary(&t!("evaluation-start")).enabled(can_start).clicked(ui);
            cancelled = Button::outlined(&t!("cancel")).clicked(ui);
            if calls > 0 {
                line(ui, Type::Faint, t!("evaluation-calls", count = calls));
            }
        });
        match (starts && can_start).then(|| self.command()) {
            // The file may have changed since it was read.
            Some(Ok(command)) => (self.previewed, self.starting) = (None, shared.link.fetch(command)),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        Flow::close_if(cancelled || dismissed)
    }
}
