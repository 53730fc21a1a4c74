//! What the router was last asked, and whom it put first.

use egui::Ui;
use jiff::Timestamp;
use plenum_protocol::{Prefer, Ranking};
use plenum_widgets::{
    controls::{Type, line, sides, text},
    theme::height,
};
use serde::{Deserialize, Serialize};

use crate::{
    controls::{Cursor, List},
    format::{self, moment},
    shared::Shared,
};

const PREFERENCE: &str = "recent-routes";
const MAX_ROUTES: usize = 30;
const ROOMY_WIDTH: f32 = 480.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Route {
    pub need: String,
    pub prefer: Prefer,
    at: Timestamp,
    /// The first candidate's name and score.
    best: Option<(String, f64)>,
}

fn stored(shared: &Shared) -> Vec<Route> {
    shared.stored.get(PREFERENCE).unwrap_or_default()
}

pub fn remember(shared: &mut Shared, need: String, prefer: Prefer, ranking: &Ranking) {
    let best = ranking.candidates.first().and_then(|first| Some((first.name.clone(), first.score?)));
    let mut routes = stored(shared);
    routes.retain(|route| route.need != need || route.prefer != prefer);
    routes.insert(0, Route { need, prefer, at: Timestamp::now(), best });
    routes.truncate(MAX_ROUTES);
    shared.keep(PREFERENCE, &routes);
}

pub fn forget(shared: &mut Shared) {
    shared.keep(PREFERENCE, &());
}

/// Returns the route to ask again.
pub fn show(ui: &mut Ui, shared: &Shared, cursor: &mut Cursor) -> Option<Route> {
    let routes = stored(shared);
    if routes.is_empty() {
        text(ui, Type::Faint, t!("mesh-no-routes"));
        return None;
    }
    let list = List { name: &t!("mesh-routes"), count: routes.len(), row_height: height::ROW, is_selection: false };
    cursor.show(ui, &list, |ui, index| route_ui(ui, &routes[index])).map(|index| routes[index].clone())
}

/// Returns its name for screen readers.
fn route_ui(ui: &mut Ui, route: &Route) -> String {
    let best = match &route.best {
        Some((name, score)) => format!("{} · {}", format::head(name, 32), format::decimal(*score, 2)),
        None => t!("mesh-nobody-fitted"),
    };
    let is_roomy = ui.available_width() > ROOMY_WIDTH;
    let rest = &mut sides(ui, height::ROW, |ui| {
        if is_roomy {
            line(ui, Type::Faint, moment(route.at));
            line(ui, Type::Faint, super::router::preference_name(route.prefer));
        }
        line(ui, Type::Muted, &best);
    });
    line(rest, Type::Body, &route.need);
    format!("{} · {best}", route.need)
}
