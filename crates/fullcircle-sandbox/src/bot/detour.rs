//! The level's open routes, for a bot that starts where it has no straight way to the first route.

use std::sync::Arc;

use fullcircle::sim::level::Route;
use fullcircle::sim::{DVec3, Setting};

use super::Line;

/// A place is on a route within the first of these many metres, and cut off from it beyond the second.
const ON: f64 = 3.0;
const FAR: f64 = 15.0;
/// A bot leaves an approach this many metres before its end, which already lies along the lap.
const MERGED: f64 = 14.0;
/// On a street, it turns back this many metres from the far end and from the start, and reverses at this speed.
const TURNING_BACK: [f64; 2] = [3.0, 8.0];
const REVERSING: f64 = 4.0;

/// What a bot follows in the place of its line.
#[derive(Default)]
pub(super) struct Detour {
    pub line: Option<Arc<Line>>,
    /// Whether that leads to the lap. If not, it is a street with no room to turn in, to go up and reverse down.
    is_approach: bool,
    is_reversing: bool,
    last_place: Option<DVec3>,
}

impl Detour {
    /// Chooses afresh whenever the bot has been put somewhere. It says whether the line to follow may have changed.
    pub fn update(&mut self, main: &Line, setting: &Setting, place: DVec3, along: Option<f64>) -> bool {
        if self.last_place.replace(place).is_none_or(|last| last.distance(place) > FAR) {
            self.choose(main, setting, place);
            return true;
        }
        let Some((length, along)) = self.line.as_ref().map(|line| line.length()).zip(along) else {
            return false;
        };
        if self.is_approach {
            return self.line.take_if(|_| along > length - MERGED).is_some();
        }
        self.is_reversing =
            along > if self.is_reversing { TURNING_BACK[1] } else { length - TURNING_BACK[0] };
        false
    }

    /// The speed along its line, given that for driving on. In reverse, it is below zero.
    pub fn speed(&self, along: f64, onward: f64) -> f64 {
        if self.is_reversing { -(0.6 * (along - TURNING_BACK[1])).clamp(1.5, REVERSING) } else { onward }
    }

    fn choose(&mut self, main: &Line, setting: &Setting, place: DVec3) {
        let point = |at: &[f64; 3]| setting.level().origin() + DVec3::from(*at);
        let from_main = |place: DVec3| main.point(main.locate(place, None)).distance(place);
        let joins = |route: &Route| route.points_m.last().is_some_and(|end| from_main(point(end)) < ON);
        let away = from_main(place);
        let mut open = setting.def().level.routes.iter().skip(1).filter(|route| away > ON && !route.closed);
        let route = open.find(|route| {
            route.points_m.first().is_some_and(|start| point(start).distance(place) < ON)
                && (away > FAR || joins(route))
        });
        (self.is_approach, self.is_reversing) = (route.is_some_and(joins), false);
        self.line = route.map(|route| Arc::new(Line::narrow(route, setting)));
    }
}
