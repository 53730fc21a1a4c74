//! One version of an artifact: as it looks, as its source, or against the version before.

use egui::{Id, Image, TextureHandle, Ui};
use plenum_protocol::{Artifact, ArtifactCommand, ArtifactVersion, FileCommand, FilePreview};
use plenum_widgets::{
    controls::{Button, Mark, Type, dropdown, line, mark, segmented, sides, text},
    diff::{Arrangement, LineDiff},
    icons,
    markdown::{Look, Markdown},
    theme::height,
};

use crate::{
    controls::scrolling_page,
    dialogs::{Confirm, Transfer, arrived, error_ui},
    format,
    link::Pending,
    panels::{
        memory::{as_code, run_button},
        talk::files,
    },
    shared::Shared,
};

const MAX_IMAGE_PIXELS: u32 = 1600;
const MAX_SHOWN_CHARACTERS: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
enum View {
    Preview,
    Source,
    Changes,
}

enum Shown {
    Text(Box<Markdown>),
    Changes(Box<LineDiff>),
    Image(TextureHandle),
}

pub struct Viewer {
    pub artifact: Artifact,
    /// Newest first.
    versions: Vec<ArtifactVersion>,
    listing: Pending<Vec<ArtifactVersion>>,
    chosen: usize,
    view: View,
    /// The chosen version, and the one before it where changes are shown.
    loading: Vec<Pending<FilePreview>>,
    loaded: Vec<FilePreview>,
    shown: Option<Shown>,
    is_cut: bool,
    error: Option<String>,
}

impl Viewer {
    pub fn new(shared: &mut Shared, artifact: &Artifact) -> Self {
        let mut viewer = Self {
            artifact: artifact.clone(),
            versions: vec![artifact.latest.clone()],
            listing: shared.link.fetch(ArtifactCommand::Versions { id: artifact.id }),
            chosen: 0,
            view: View::Preview,
            loading: Vec::new(),
            loaded: Vec::new(),
            shown: None,
            is_cut: false,
            error: None,
        };
        viewer.load(shared);
        viewer
    }

    fn is_markdown(&self) -> bool {
        [".md", ".markdown"].iter().any(|ending| self.artifact.latest.file.name.to_lowercase().ends_with(ending))
    }

    fn views(&self) -> Vec<(View, String)> {
        let texts =
            self.versions[self.chosen..].iter().take_while(|version| version.file.media_type == "text/plain").count();
        let mut views = vec![(View::Preview, t!("artifact-preview"))];
        views.extend((texts > 0 && self.is_markdown()).then(|| (View::Source, t!("artifact-source"))));
        views.extend((texts > 1).then(|| (View::Changes, t!("artifact-changes"))));
        views
    }

    fn load(&mut self, shared: &mut Shared) {
        if self.views().iter().all(|(view, _)| *view != self.view) {
            self.view = View::Preview;
        }
        let wanted = self.versions[self.chosen..].iter().take(if self.view == View::Changes { 2 } else { 1 });
        let files =
            wanted.map(|version| &version.file).filter(|file| file.is_image() || file.media_type == "text/plain");
        let preview = files.map(|file| FileCommand::Preview { blob: file.blob.clone(), max_side: MAX_IMAGE_PIXELS });
        self.loading = preview.map(|command| shared.link.fetch(command)).collect();
        (self.loaded, self.shown, self.is_cut, self.error) = Default::default();
    }

    fn take_replies(&mut self, ui: &Ui, shared: &mut Shared, artifact: &Artifact) {
        if self.artifact != *artifact {
            self.artifact = artifact.clone();
            self.listing = shared.link.fetch(ArtifactCommand::Versions { id: artifact.id });
        }
        if let Some(versions) = arrived(&mut self.listing, &mut self.error) {
            // Whoever looks at the latest goes on doing so.
            let was = self.versions[self.chosen].number;
            self.chosen = versions.iter().position(|version| self.chosen > 0 && version.number == was).unwrap_or(0);
            self.versions = versions;
            if self.versions[self.chosen].number != was {
                self.load(shared);
            }
        }
        while let Some(next) = self.loading.get_mut(self.loaded.len())
            && let Some(preview) = arrived(next, &mut self.error)
        {
            self.loaded.push(preview);
        }
        if self.shown.is_none() && self.loaded.len() == self.loading.len() {
            self.shown = self.prepare(ui);
        }
    }

    fn prepare(&mut self, ui: &Ui) -> Option<Shown> {
        let start = |text| format::head(str::trim_start_matches(text, '\u{FEFF}'), MAX_SHOWN_CHARACTERS);
        self.is_cut =
            matches!(self.loaded.first()?, FilePreview::Text(text) if text.chars().nth(MAX_SHOWN_CHARACTERS).is_some());
        Some(match &self.loaded[..] {
            [FilePreview::Image(pixels)] => Shown::Image(files::texture(ui.ctx(), pixels)),
            [FilePreview::Text(text)] if self.view == View::Preview && self.is_markdown() => {
                Shown::Text(Box::new(Markdown::new(start(text))))
            }
            [FilePreview::Text(text)] => Shown::Text(Box::new(as_code(&self.artifact.latest.file.name, start(text)))),
            [FilePreview::Text(new), FilePreview::Text(old)] => {
                Shown::Changes(Box::new(LineDiff::new(start(old), start(new))))
            }
            _ => return None,
        })
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, artifact: &Artifact) {
        self.take_replies(ui, shared, artifact);
        self.heading_ui(ui, shared);
        error_ui(ui, self.error.as_ref());
        self.is_cut.then(|| text(ui, Type::Muted, t!("artifact-is-cut")));
        let (name, id) = (t!("artifact-content"), Id::new((artifact.id, self.versions[self.chosen].number)));
        match &mut self.shown {
            Some(Shown::Text(text)) => scrolling_page(ui, &name, id, false, |ui| {
                text.show(
                    ui,
                    &Look { copy_code: &t!("copy-code"), copied: &t!("copied"), streaming: false, muted: false },
                );
            }),
            Some(Shown::Changes(diff)) => diff.show(ui, &name, Arrangement::Unified, ui.available_height()),
            Some(Shown::Image(texture)) => {
                drop(ui.add(Image::new(&*texture).max_size(ui.available_size()).alt_text(name)))
            }
            None if self.loading.is_empty() => drop(text(ui, Type::Muted, t!("file-has-no-preview"))),
            None => drop(self.error.is_none().then(|| mark(ui, Mark::Ticker))),
        }
    }

    fn heading_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let ArtifactVersion { file, run, .. } = self.versions[self.chosen].clone();
        let title = &mut sides(ui, height::ROW, |ui| {
            if Button::icon_only(icons::TRASH, &t!("remove-ellipsis")).clicked(ui) {
                let command = ArtifactCommand::Remove { id: self.artifact.id };
                shared.open_dialog(Confirm::removal(
                    format::head(&file.name, 60),
                    t!("artifact-remove-detail"),
                    command,
                ));
            }
            if Button::outlined(&t!("artifact-export")).icon(icons::EXPORT).clicked(ui) {
                shared.open_dialog(Transfer::save_file(&file));
            }
            line(ui, Type::Faint, format::bytes(file.bytes));
        });
        line(title, Type::Title, &file.name);
        run_button(ui, shared, &run);

        let today = format::local(jiff::Timestamp::now()).date();
        let label = |version: &ArtifactVersion| {
            let (day, time) =
                (format::day(format::local(version.created_at).date(), today), format::clock(version.created_at));
            t!("artifact-version", number = version.number, day = day, time = time)
        };
        let (versions, views) = (Vec::from_iter(self.versions.iter().map(label).enumerate()), self.views());
        let row = &mut sides(ui, height::ROW, |_| {});
        let is_other_version = dropdown(row, &t!("artifact-versions"), &mut self.chosen, &versions);
        if views.len() > 1 && segmented(row, &mut self.view, &views) || is_other_version {
            self.load(shared);
        }
    }
}
