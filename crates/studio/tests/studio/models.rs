//! No test downloads: the harness holds every pull back, and these play the engine's part in it.

use egui::Key;
use plenum_protocol::{
    AgentProblem, Command, ConnectionCommand, ConnectionDraft, Event, Kind, ModelCommand, ModelEvent, ModelProblem,
    Problem, PullProgress, PullStage, Reply, Request,
};
use plenum_studio::{Opening, Tab};

use crate::window::{Window, World, call};

impl Window {
    fn emit(&mut self, event: impl Into<Event>) -> &mut Self {
        (self.sink)(event.into());
        self.settle()
    }

    /// The pull that was asked for is a quarter done.
    fn begin_pull(&mut self, name: &str) -> Request {
        let request = self.held_pulls.try_recv().expect("a pull should have been asked for");
        assert_eq!(request.command, ModelCommand::Pull { model: name.into() }.into());
        let progress = PullProgress { stage: PullStage::Downloading, done_bytes: 50_000_000, total_bytes: 200_000_000 };
        self.emit(ModelEvent::Progress { model: name.into(), progress });
        request
    }

    fn end_pull(&mut self, pull: Request, problem: Option<Problem>) -> &mut Self {
        let Command::Model(ModelCommand::Pull { model }) = pull.command else { panic!("not a pull") };
        self.emit(ModelEvent::PullEnded { model: model.clone(), problem: problem.clone() });
        self.emit(Event::Reply { request: pull.id, result: problem.map_or(Ok(model.into()), Err) })
    }

    /// Lists the first `ready` models as ready, and the next as begun.
    fn list_models(&mut self, ready: usize) -> &mut Self {
        let Reply::LocalModels(mut models) = call(&self.engine, ModelCommand::List) else { panic!("not models") };
        for (index, model) in models.iter_mut().enumerate().take(ready + 1) {
            (model.ready, model.disk_bytes) = (index < ready, 50_000_000);
        }
        self.emit(ModelEvent::Listed(models))
    }
}

#[test]
fn one_click_downloads_the_pair_and_asks_a_sample_question_also_after_a_pause() {
    let mut window = Window::fresh();
    window.sees("only for trying things out").sees("997 MB").sees("smollm2-1.7b").assert_named().assert_idle();
    assert!(window.held_pulls.try_recv().is_err());

    let pull = window.click("Download both").begin_pull("local/smollm2-135m");
    window.sees("50 MB of 200 MB").sees("Downloading smollm2-135m, 25%").assert_named().assert_idle();
    let cancelled = Problem::PullCancelled { model: "local/smollm2-135m".into() };
    window.click("Cancel: local/smollm2-135m").list_models(0).end_pull(pull, Some(cancelled)).sees("947 MB left");
    assert!(window.held_pulls.try_recv().is_err() && !window.shows("cancelled"));

    let pull = window.click("Resume").begin_pull("local/smollm2-135m");
    let pull = window.list_models(1).end_pull(pull, None).begin_pull("local/smollm2-360m");
    // The engine itself has no models, so it hands the question back.
    window.list_models(2).end_pull(pull, None).sees("smollm2-135m is not downloaded");
    assert!(window.value("Question").contains("why is the sky blue"));
}

#[test]
fn opening_a_comparison_downloads_first_and_a_failure_keeps_the_prompt() {
    let agents = vec!["fake/ant".into(), "local/smollm2-135m".into()];
    let mut window = World::connected().open(Opening::Compare { agents, prompt: Some("Why".into()) });
    let pull = window.begin_pull("local/smollm2-135m");
    let damaged = AgentProblem::from(ModelProblem::ModelChecksumWrong { file: "weights".into() });
    window.sees("50 MB of 200 MB").end_pull(pull, Some(damaged.into())).sees("checksum");
    assert_eq!(window.value("Question"), "Why");
    assert!(window.world.models.requests().is_empty());
}

#[test]
fn a_model_that_is_not_downloaded_can_be_picked_and_its_chat_offers_the_download() {
    let mut window = World::connected().open(Opening::AsLeft);
    window.shortcut(Key::T).shortcut(Key::L).write("smollm2-135m").key(Key::Enter);
    window.sees("not downloaded yet").click("Download").begin_pull("local/smollm2-135m");
    window.sees("50 MB of 200 MB");
}

#[test]
fn settings_add_a_model_by_path_and_have_an_ollama_pull() {
    let world = World::new();
    let (name, url) = ("box".into(), world.models.url());
    let draft = ConnectionDraft { name, url, kind: Some(Kind::Ollama), ..Default::default() };
    call(&world.engine(), ConnectionCommand::Save(Box::new(draft)));
    let mut window = world.open(Opening::Tab(Tab::Settings));
    let field = "Hub name, folder or GGUF file";
    let pull = window.click("Models").fill(field, " \"/my/own.gguf\"").key(Key::Enter).begin_pull("local//my/own.gguf");
    let unknown = AgentProblem::from(ModelProblem::ModelUnknown { name: "/my/own.gguf".into() });
    window.assert_named().end_pull(pull, Some(unknown.into())).sees("was found");
    assert!(window.value(field).contains("own.gguf"));

    let pull = window.fill("Model for box to pull", "qwen3").click("Pull: box").begin_pull("box/qwen3");
    window.sees("Downloading qwen3, 25%").end_pull(pull, None).sees("box/qwen3 is ready");
    assert_eq!(window.value("Model for box to pull"), "");

    window.list_models(1).sees("Paused at 50 MB").click("Remove…: local/smollm2-135m").click("Remove");
    window.sees("smollm2-135m is not downloaded");
}
