//! Memories as a graph, with the files that they are about and the runs that they came from.

use std::collections::HashMap;

use egui::{Id, Ui};
use plenum_protocol::{Memory, MemoryKind, RunLink, SearchResult};
use plenum_widgets::{
    controls::{Row, Type, text},
    graph::{Condition, Edge, Face, Form, Graph, Line, Node},
    icons,
    theme::space,
};

use super::{ROW_CHARACTERS, details, kind, start_of};
use crate::{controls::scrolling_page, format, panels::zoom_words, shared::Shared};

/// The graph leaves out a label that would touch a neighbour.
const LABEL_CHARACTERS: usize = 14;

/// What a node stands for. The memories are the first nodes, in their own order.
enum Subject {
    Memory,
    File(String),
    Run(RunLink),
}

#[derive(Default)]
pub struct Web {
    graph: Graph,
    subjects: Vec<Subject>,
    edges: Vec<Edge>,
    by_key: HashMap<String, usize>,
    /// Given to the graph when it is next shown, since a layout that nobody sees is wasted.
    unshown: Option<Vec<Node>>,
    stands_out: Option<Vec<usize>>,
}

fn file_key(path: &str) -> String {
    format!("file {path}")
}

fn node(key: String, label: &str, description: String, form: Form, icon: &'static str) -> Node {
    let start = format::head(label, LABEL_CHARACTERS);
    let label = if start.len() < label.len() { format!("{}…", start.trim_end()) } else { start.to_owned() };
    Node {
        key,
        label,
        note: String::new(),
        description,
        form,
        face: Face::Icon(icon),
        condition: Condition::Unknown,
        weight: 0,
    }
}

impl Web {
    pub fn set(&mut self, memories: &[Memory]) {
        let (mut nodes, mut subjects, mut edges, mut by_key) = (Vec::new(), Vec::new(), Vec::new(), HashMap::new());
        let mut add = |node: Node, subject| {
            let at = *by_key.entry(node.key.clone()).or_insert_with(|| {
                subjects.push(subject);
                nodes.push(node);
                nodes.len() - 1
            });
            nodes[at].weight += 1;
            at
        };
        for memory in memories {
            let ((icon, kind), start) = (kind(memory.kind), start_of(memory, ROW_CHARACTERS));
            let condition = if memory.kind == MemoryKind::Pitfall { Condition::Poor } else { Condition::Good };
            let node = node(memory.id.to_string(), &start, format!("{kind}: {start}"), Form::Circle, icon);
            add(Node { condition, ..node }, Subject::Memory);
        }
        for (at, memory) in memories.iter().enumerate() {
            for path in &memory.files {
                let name = path.rsplit('/').next().unwrap_or(path);
                let file =
                    node(file_key(path), name, t!("memory-file-node", path = path), Form::Square, icons::FILE_CODE);
                edges.push(Edge { from: at, to: add(file, Subject::File(path.clone())), line: Line::Solid });
            }
            for run in &memory.runs {
                let description = t!("memory-run-node", title = &run.title);
                let origin = node(run.id.to_string(), &run.title, description, Form::Hexagon, icons::CHAT_CIRCLE);
                edges.push(Edge { from: at, to: add(origin, Subject::Run(run.clone())), line: Line::Dashed });
            }
        }
        (self.unshown, self.subjects, self.edges, self.by_key) = (Some(nodes), subjects, edges, by_key);
        self.stands_out = None;
    }

    /// Fades all but `results`.
    pub fn highlight(&mut self, results: Option<&[SearchResult]>) {
        let key = |result: &SearchResult| match result {
            SearchResult::Memory(memory) => memory.id.to_string(),
            SearchResult::Code(code) => file_key(&code.path),
        };
        self.stands_out =
            results.map(|results| results.iter().filter_map(|result| self.by_key.get(&key(result))).copied().collect());
    }

    pub fn show(&mut self, ui: &mut Ui) {
        if let Some(nodes) = self.unshown.take() {
            self.graph.set(nodes, self.edges.clone());
        }
        self.graph.highlight(|node| self.stands_out.as_ref().is_none_or(|nodes| nodes.contains(&node)));
        self.graph.show(ui, &t!("memory-graph-name"), &zoom_words());
    }

    pub fn details_ui(&mut self, ui: &mut Ui, shared: &mut Shared, memories: &[Memory]) {
        let Some(selected) = self.graph.selected() else { return drop(text(ui, Type::Faint, t!("memory-graph-hint"))) };
        match &self.subjects[selected] {
            Subject::Memory => return details::memory_ui(ui, shared, &memories[selected]),
            Subject::File(path) => drop(text(ui, Type::Strong, path)),
            Subject::Run(run) => details::run_button(ui, shared, run),
        }
        text(ui, Type::Section, t!("memory-in-memories"));
        scrolling_page(ui, &t!("memory-details"), Id::new(("linked", selected)), false, |ui| {
            ui.spacing_mut().item_spacing.y = space::XS;
            for edge in self.edges.iter().filter(|edge| edge.to == selected) {
                let (memory, id) = (&memories[edge.from], Id::new(("linked memory", edge.from)));
                if Row::new(&start_of(memory, ROW_CHARACTERS)).id(id).icon(ui, kind(memory.kind).0).show(ui).clicked() {
                    self.graph.select(Some(edge.from));
                    ui.request_repaint();
                }
            }
        });
    }
}
