//! Players at 32 to the square kilometre, on two-way ring roads about one middle.
//!
//! They drive in groups, pass oncoming cars and cross the whole world, but like the peer's cars they hit
//! nothing. So the work is the same after an hour as after a minute.

use std::f64::consts::{PI, TAU};

use fullcircle_lab::Goal;
use fullcircle_sim::level::{LevelDef, Spawn};
use fullcircle_sim::{Body, DVec3};

use crate::course::{CELL, height};
use crate::ours::hills;

const PLAYERS_PER_M2: f64 = 32e-6;
/// Metres between roads, from a road's middle to each lane, and between the cars of a group.
const SPACING: f64 = 200.0;
const LANE: f64 = 4.0;
const HEADWAY: f64 = 25.0;
const SPEED: f64 = 15.0;

pub struct RingRoads {
    players: usize,
    radius: f64,
    roads: usize,
}

/// Where one player drives.
pub struct Lane {
    radius: f64,
    /// 1 or -1.
    way: f64,
    start: f64,
}

fn on_ground(radius: f64, angle: f64) -> DVec3 {
    let (x, z) = (radius * angle.cos(), radius * angle.sin());
    DVec3::new(x, height(x, z), z)
}

impl RingRoads {
    pub fn new(players: usize) -> Self {
        let radius = (players as f64 / PLAYERS_PER_M2 / PI).sqrt();
        Self { players, radius, roads: (radius / SPACING).round() as usize }
    }

    /// The peer's hills, as far as the roads go.
    pub fn level(&self) -> LevelDef {
        hills(2 * (self.radius / CELL).ceil() as u32 + 1)
    }

    /// Of each ten players, four are a group.
    pub fn lanes(&self) -> impl Iterator<Item = Lane> {
        let inside = |road: usize| self.players * road * road / (self.roads * self.roads);
        (0..self.roads).flat_map(move |road| {
            let count = inside(road + 1) - inside(road);
            (0..count).map(move |player| {
                let rank = if player % 10 < 4 { player % 10 } else { 0 };
                let (leader, middle) = (player - rank, (road as f64 + 0.5) * self.radius / self.roads as f64);
                let way = if (leader + leader / 10) % 2 == 0 { 1.0 } else { -1.0 };
                let start =
                    road as f64 + TAU * leader as f64 / count as f64 - way * HEADWAY * rank as f64 / middle;
                Lane { radius: middle + way * LANE, way, start }
            })
        })
    }

    /// Evenly over the ground, up to the verges.
    pub fn props(&self, count: usize) -> impl Iterator<Item = Spawn> {
        let spacing = self.radius / self.roads as f64;
        (0..count).map(move |prop| {
            let radius = self.radius * ((prop as f64 + 0.5) / count as f64).sqrt();
            let aside = radius % spacing - spacing / 2.0;
            let radius = radius - aside + aside.abs().max(LANE + 5.0).copysign(aside);
            Spawn { at_m: on_ground(radius, 2.399_963 * prop as f64).into(), heading_deg: prop as f32 }
        })
    }
}

impl Lane {
    pub fn spawn(&self) -> Spawn {
        let place = on_ground(self.radius, self.start);
        Spawn::facing(place, on_ground(self.radius, self.start + self.way / self.radius) - place)
    }

    /// Keeps to a timetable, so that no car drifts into the one ahead.
    pub fn goal(&self, body: &Body, seconds: f64) -> Goal {
        let angle = body.position.z.atan2(body.position.x);
        let due = self.start + self.way * SPEED * (seconds - 3.0).max(0.0) / self.radius;
        let behind = self.way * ((due - angle + PI).rem_euclid(TAU) - PI) * self.radius;
        let aim = on_ground(self.radius, angle + self.way * 12.0 / self.radius);
        Goal::new(aim, SPEED + (0.3 * behind).clamp(-2.0, 2.0))
    }
}
