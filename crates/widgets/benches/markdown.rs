//! Prints what a frame costs, tessellation included, for short and long answers, pastes and chats.

#[path = "shared/frame.rs"]
mod frame;

use std::collections::HashMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use egui::{Context, ScrollArea, Ui};
use plenum_testing::bench::{report_spread, report_time, scaled};
use plenum_widgets::list::Feed;
use plenum_widgets::markdown::{Look, Markdown};
use plenum_widgets::theme;

const FRAMES: usize = 200;
const BYTES_PER_FRAME: usize = 30;
const COLUMN_WIDTH: f32 = 330.0;
const COLUMN_HEIGHT: f32 = 600.0;

const ESSAY: &str = "## Part @\n\nA cache of **size @** trades memory for latency. Each `lookup` first checks the hot tier, \
    then\nfalls back to the store, and the *eviction* policy decides which entry leaves when room runs out.\n\n\
    - Reads stay fast while the working set fits\n- Writes go through to the store at once\n\n\
    ```rust\nfn lookup_@(cache: &mut Cache, key: u64) -> Option<Value> {\n    \
    cache.get(&key).cloned().or_else(|| cache.load(key))\n}\n```\n\n| Policy | Hit rate |\n| --- | --- |\n| LRU | @ % |\n\n";

const MATHS: &str = "Step @: with $x_{@}^2 + \\alpha$ and \\(\\sqrt{n}\\) known,\n\
    $$\n\\sum_{i=1}^{@} \\frac{a_i}{1 + e^{-x}} = \\begin{pmatrix} 1 & @ \\\\ 0 & 1 \\end{pmatrix}\n$$\n\n";
const LOOK: Look = Look { copy_code: "Copy", copied: "Copied", streaming: false, muted: false };

/// A name, an opening, and a unit that is repeated with its number in place of `@`.
const SHAPES: [(&str, &str, &str); 8] = [
    ("essay", "", ESSAY),
    ("maths", "", MATHS),
    ("listing", "```rust\n", "let value_@ = cache.get(&key).map(|entry| entry.size + @);\n"),
    ("list", "", "- Entry **@** stays while the working set fits\n"),
    ("table", "| Policy | Hits | Note |\n|-|-:|-|\n", "| LRU | @ | Keeps `recent` keys |\n"),
    ("paragraph", "", "Sentence @ has a **bold** word and goes on for a while. "),
    ("Chinese", "", "第@句：缓存用**内存**换取延迟，每次查找都先检查热层。"),
    ("one line of code", "```json\n", "{\"key_@\":[1,2,3]},"),
];

struct Window {
    ctx: Context,
    columns: Vec<Markdown>,
}

fn time_frame(ctx: &Context, width: f32, draw: impl FnMut(&mut Ui)) -> Duration {
    frame::time_frame(ctx, [width, COLUMN_HEIGHT], Vec::new(), draw).0
}

impl Window {
    fn frame(&mut self, column_width: f32, more: &str) -> Duration {
        let look = Look { streaming: !more.is_empty(), ..LOOK };
        time_frame(&self.ctx, column_width * self.columns.len() as f32, |ui| {
            ui.columns(self.columns.len(), |uis| {
                for (index, (ui, markdown)) in uis.iter_mut().zip(&mut self.columns).enumerate() {
                    markdown.push(more);
                    let area = ScrollArea::vertical().id_salt(index).stick_to_bottom(true).animated(false);
                    area.show(ui, |ui| markdown.show(ui, &look));
                }
            });
        })
    }
}

fn measure((name, opening, unit): (&str, &str, &str), bytes: usize, column_count: usize, read: fn(&str) -> Markdown) {
    let (scene, bytes) = (format!("{column_count} x {} KB of {name}", bytes / 1000), scaled(bytes));
    let units = (0..=(bytes + FRAMES * BYTES_PER_FRAME) / (unit.len() - 2)).map(|n| unit.replace('@', &n.to_string()));
    let text: String = [opening.to_owned()].into_iter().chain(units).collect();
    let (known, coming) = text.split_at(text.floor_char_boundary(bytes));
    let columns = |text| (0..column_count).map(|_| read(text)).collect();

    // An earlier answer has put the glyphs into the atlas, as in any window that has been open for a moment.
    let mut window = Window { ctx: Context::default(), columns: columns(&text[..text.floor_char_boundary(2000)]) };
    theme::install(&window.ctx);
    (0..5).for_each(|_| _ = window.frame(COLUMN_WIDTH, ""));

    let started = Instant::now();
    window.columns = columns(known);
    report_time(&format!("{scene}: to read"), started.elapsed());
    report_time(&format!("{scene}: to show"), (0..5).map(|_| window.frame(COLUMN_WIDTH, "")).sum());
    let edge = |frame: usize| coming.floor_char_boundary(frame * BYTES_PER_FRAME);
    let pieces = (0..FRAMES).map(|frame| &coming[edge(frame)..edge(frame + 1)]);
    report_spread(&format!("{scene}, streaming"), "frame", pieces.map(|more| window.frame(COLUMN_WIDTH, more)));
    report_spread(&format!("{scene}, still"), "frame", (0..FRAMES).map(|_| window.frame(COLUMN_WIDTH, "")));
    let resizing = (0..FRAMES).map(|frame| window.frame(COLUMN_WIDTH + frame as f32, ""));
    report_spread(&format!("{scene}, resizing"), "frame", resizing);
}

/// Messages are read when they are first drawn, as a chat does.
fn measure_feed(count: usize) {
    let (scene, count) = (format!("feed of {count} messages"), scaled(count));
    let (ctx, mut feed, mut messages) = (Context::default(), Feed::default(), HashMap::new());
    theme::install(&ctx);
    time_frame(&ctx, COLUMN_WIDTH, |ui| _ = Markdown::new(ESSAY).show(ui, &LOOK));
    let mut frame = |pages: f32| {
        feed.page(pages);
        time_frame(&ctx, COLUMN_WIDTH, |ui| {
            feed.show(
                ui,
                "chat",
                count,
                |index| (index as u64, 200.0),
                |ui, index| {
                    let text = || ESSAY.replace('@', &index.to_string()).repeat(index % 7) + "Go on.";
                    messages.entry(index).or_insert_with(|| Markdown::new(&text())).show(ui, &LOOK);
                },
            );
        })
    };
    report_time(&format!("{scene}: to show"), (0..5).map(|_| frame(0.0)).sum());
    for (doing, pages) in [("still", 0.0), ("paging up", -1.0)] {
        report_spread(&format!("{scene}, {doing}"), "frame", (0..FRAMES).map(|_| frame(pages)));
    }
}

fn measure_find() {
    let mut paste = Markdown::plain(&"A line of a file that was pasted in\n".repeat(scaled(20_000)));
    for needle in ["a new needle", "the same again"] {
        let started = Instant::now();
        black_box(paste.find("Pasted"));
        report_time(&format!("finding {needle} in 20,000 lines"), started.elapsed());
    }
}

fn main() {
    for shape in SHAPES {
        for bytes in [3_000, 300_000] {
            measure(shape, bytes, 1, Markdown::new);
        }
    }
    measure(SHAPES[0], 3_000, 6, Markdown::new);
    measure(("plain", "", "Line @ of a file that was pasted in\n"), 800_000, 1, Markdown::plain);
    measure(("plain line", "", "word@, "), 2_000_000, 1, Markdown::plain);
    [100, 10_000, 100_000].into_iter().for_each(measure_feed);
    measure_find();
}
