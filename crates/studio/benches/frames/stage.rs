//! A studio with no display and no engine, whose link gives prepared replies.

use std::{sync::Arc, time::Duration};

use egui::{Context, Event as Input, PlatformOutput, PointerButton, Pos2, pos2};
use plenum_protocol::*;
use plenum_studio::{EngineLink, Opening, Studio};
use serde_json::{Value, json};

use crate::frame::time_frame;

/// A reply, and which commands it answers.
pub type Prepared = (fn(&Command) -> bool, Reply);

#[derive(Default)]
pub struct Content {
    /// As a layout stores them. The first is in front.
    pub tabs: Vec<Value>,
    pub replies: Vec<Prepared>,
}

impl Content {
    pub fn new(tab: impl Into<Value>, replies: impl Into<Vec<Prepared>>) -> Self {
        Self { tabs: vec![tab.into()], replies: replies.into() }
    }

    pub fn and(mut self, more: Self) -> Self {
        self.tabs.extend(more.tabs);
        self.replies.extend(more.replies);
        self
    }
}

struct NoGateways;

impl plenum_studio::Gateways for NoGateways {
    fn connect(&self, _: &KnownGateway, _: EventSink) -> Result<Box<dyn Link>, Problem> {
        Err(Problem::Ended)
    }

    fn host(&self, _: u16) -> Result<Box<dyn Send>, Problem> {
        Err(Problem::Ended)
    }
}

struct Canned {
    content: Content,
    sink: Arc<EventSink>,
}

impl Link for Canned {
    fn send(&self, Request { id, command }: Request) {
        let Content { tabs, replies } = &self.content;
        let reply = match command {
            _ if let Some((_, reply)) = replies.iter().find(|(answers, _)| answers(&command)) => reply.clone(),
            Command::Settings(SettingsCommand::Preferences) => {
                let layout = json!({"main": {"tabs": {"tabs": tabs, "front": 0}}, "floating": [], "current": tabs[0],
                    "sidebar_open": true, "sidebar_width": 240.0});
                Preferences::from([("layout".into(), layout)]).into()
            }
            Command::Skill(SkillCommand::KeepDraft { .. }) => ().into(),
            Command::File(FileCommand::Attach(FileSource::Bytes { name, bytes })) => {
                let (media_type, blob, bytes) = ("text/plain".into(), String::new(), bytes.len() as u64);
                Attachment { name, media_type, blob, bytes, tokens: bytes / 4 }.into()
            }
            _ => return,
        };
        (self.sink)(Event::Reply { request: id, result: Ok(reply) });
    }
}

pub struct Stage {
    pub ctx: Context,
    pub events: Arc<EventSink>,
    studio: Studio,
}

impl Stage {
    pub fn new(content: Content) -> Self {
        let (ctx, mut events) = (Context::default(), None);
        let link =
            EngineLink::connect(|sink| Box::new(Canned { content, sink: events.insert(Arc::new(sink)).clone() }));
        let studio = Studio::new(link, Arc::new(NoGateways), Opening::AsLeft, Vec::new());
        studio.attach(&ctx);
        Self { ctx, studio, events: events.expect("the link should connect") }
    }

    pub fn frame(&mut self, inputs: Vec<Input>) -> (Duration, PlatformOutput) {
        time_frame(&self.ctx, [1440.0, 900.0], inputs, |ui| {
            self.studio.take_events(ui.ctx());
            self.studio.show(ui);
        })
    }

    /// Frames enough for a reply to lead to another.
    pub fn rest_at(&mut self, pointer: Pos2) -> Duration {
        (0..8).map(|_| self.frame(vec![Input::PointerMoved(pointer)]).0).sum()
    }

    pub fn click(&mut self, pos: Pos2) {
        self.frame(vec![Input::PointerMoved(pos)]);
        for pressed in [true, false] {
            let (button, modifiers) = (PointerButton::Primary, Default::default());
            self.frame(vec![Input::PointerButton { pos, button, pressed, modifiers }]);
        }
    }

    /// The middle of what has the shortest name that contains `part`. So a scene that shows nothing fails.
    pub fn find(&mut self, part: &str) -> Pos2 {
        self.ctx.enable_accesskit();
        let nodes = self.frame(Vec::new()).1.accesskit_update.map(|tree| tree.nodes).unwrap_or_default();
        self.ctx.disable_accesskit();
        let named = || nodes.iter().filter_map(|(_, node)| Some((node.label().or(node.value())?, node.bounds()?)));
        let Some((_, rect)) = named().filter(|(name, _)| name.contains(part)).min_by_key(|(name, _)| name.len()) else {
            panic!("nothing is named {part:?} among {:.60?}", Vec::from_iter(named().map(|(name, _)| name)));
        };
        pos2((rect.x0 + rect.x1) as f32 / 2.0, (rect.y0 + rect.y1) as f32 / 2.0)
    }
}
