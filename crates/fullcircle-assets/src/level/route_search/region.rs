//! The cells that a car can reach from one place.

use std::collections::{HashMap, VecDeque};

use fullcircle_sim::level::{Spawn, WaterDef};
use glamx::DVec3;

use super::footprint;
use super::needs::Needs;
use super::obstacles::Obstacles;
use crate::level::ground::{Ground, GroundHit, water_over};
use crate::level::road::SPAWN_SPACING;

/// With 3 m cells, open ground about 700 m across.
const MAX_CELLS: usize = 30_000;
/// Off the road, tyres climb this share of the slope that they do on it.
const OFF_ROAD: f64 = 0.65;
/// A fine cell may be this many times as steep as a vehicle climbs, since its axles are seldom both on such a spot.
const STEEP_SPOT: f64 = 1.6;
/// Ground at one X and Z whose heights differ by less than this is one floor.
const FLOOR: f64 = 1.5;
/// X and Z of the four neighbours, clockwise from above.
const SIDES: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

/// All that decides where a car can go.
pub struct Site<'a> {
    pub ground: &'a Ground<'a>,
    pub waters: &'a [WaterDef],
    pub obstacles: Obstacles,
    pub needs: Needs,
    /// A lap is kept near this box if it can be.
    pub core: Option<[DVec3; 2]>,
    /// The height of a ground plane to stay off.
    pub shunned: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Tolerance {
    /// Which of the ground's probes must fit. Cells are as wide as it is, so no wall slips between two.
    pub probe: usize,
    /// Rise over run.
    pub slope: f64,
}

impl Tolerance {
    /// For cells that are smaller than the vehicle, whose [`footprint`] is then fitted to them.
    pub const FINE: Self = Self { probe: 3, slope: 1.0 };

    fn is_fine(self) -> bool {
        self.probe == Self::FINE.probe
    }
}

pub struct Cell {
    pub footing: GroundHit,
    place: [i32; 2],
    is_open: bool,
    links: [Option<u32>; 4],
    /// How many cells lie between it and the nearest edge, wall or drop.
    pub room: u32,
    /// A bit for each way that a vehicle fits. Ways count sixteenths of a turn from +X, and opposite ones share a bit.
    pub ways: u8,
    /// Of driving a metre here. It is 1 on a wide, level road.
    pub cost: f64,
}

pub struct Region {
    /// The seed's is first, and nearer ones come before farther ones.
    pub cells: Vec<Cell>,
    pub step: f64,
    /// Whether the cells are smaller than the vehicle.
    pub is_fine: bool,
    /// How many straight cells a turn has on each side, which bounds how tight a bend can be.
    pub span: usize,
    /// The metres between two lines that vehicles can pass each other on.
    pub lane: f64,
    /// A place has several cells where a bridge crosses a road. It is never iterated, so order is safe.
    floors: HashMap<[i32; 2], Vec<u32>>,
}

impl Region {
    pub fn flood_fill(site: &Site, seed: GroundHit, tolerance: Tolerance, budget: usize) -> Self {
        let mut region = Self {
            cells: Vec::new(),
            step: site.needs.cells()[tolerance.probe],
            is_fine: tolerance.is_fine(),
            span: if tolerance.is_fine() { site.needs.fine_cells().1 } else { 1 },
            lane: site.needs.width + 2.0,
            floors: HashMap::new(),
        };
        region.add(site, tolerance, [0, 0], seed);
        let mut next = 0;
        while next < region.cells.len() && region.cells.len() < budget.min(MAX_CELLS) {
            for side in 0..4 {
                if region.cells[next].is_open && region.cells[next].links[side].is_none() {
                    region.link(site, tolerance, next, side);
                }
            }
            next += 1;
        }
        region.measure_room();
        region.weigh(site);
        if region.is_fine {
            footprint::fit(&mut region, &site.needs);
        }
        region
    }

    fn add(&mut self, site: &Site, tolerance: Tolerance, place: [i32; 2], footing: GroundHit) -> usize {
        let climbed = match footing.is_road {
            true if self.is_fine => STEEP_SPOT * site.needs.ability(),
            true => site.needs.slope,
            false => OFF_ROAD * site.needs.slope,
        };
        let is_open = slope(footing.normal) <= tolerance.slope.min(climbed)
            && water_over(site.waters, footing.at).is_none_or(|water| water.y < footing.at.y)
            && site.shunned.is_none_or(|plane| (footing.at.y - plane).abs() > 0.005)
            && !site.obstacles.block(footing.at)
            && site.ground.is_clear(&footing, tolerance.probe);
        self.floors.entry(place).or_default().push(self.cells.len() as u32);
        self.cells.push(Cell { footing, place, is_open, links: [None; 4], room: 0, ways: 0, cost: 1.0 });
        self.cells.len() - 1
    }

    fn find(&self, place: [i32; 2], height: f64) -> Option<usize> {
        let mut floors = self.floors.get(&place)?.iter().map(|&cell| cell as usize);
        floors.find(|&cell| (self.cells[cell].footing.at.y - height).abs() < FLOOR)
    }

    fn link(&mut self, site: &Site, tolerance: Tolerance, from: usize, side: usize) {
        let (here, [x, z]) = (self.cells[from].footing, SIDES[side]);
        let place = [self.cells[from].place[0] + x, self.cells[from].place[1] + z];
        let stride = DVec3::new(x.into(), 0.0, z.into()) * self.step;
        let rise = |footing: &GroundHit| -footing.normal.dot(stride) / footing.normal.y;
        let expected = here.at + stride + DVec3::Y * rise(&here);
        let found = self.find(place, expected.y).or_else(|| {
            let footing = site.ground.between(expected, expected.y - 1.0, expected.y + 1.0)?;
            Some(self.add(site, tolerance, place, footing))
        });
        let Some(to) = found.filter(|&to| self.cells[to].is_open) else { return };
        // Over a crease the rise lies between what the two slopes foretell. Any more is a step.
        let there = self.cells[to].footing;
        let (step, middle) = (site.needs.step, here.at.midpoint(there.at));
        let height = |along: f64| {
            let (place, reach) = (middle + stride * (along / self.step), 0.5 + 0.7 * along.abs());
            Some(site.ground.between(place, place.y - reach, place.y + reach)?.at.y)
        };
        let fold = (here.normal / here.normal.y).distance(there.normal / there.normal.y);
        let is_even = |from: &GroundHit, to: &GroundHit, share: f64| {
            let [a, b] = [from, to].map(|footing| share * rise(footing));
            (a.min(b) - step..=a.max(b) + step).contains(&(to.at.y - from.at.y))
        };
        let is_passable = if self.is_fine {
            // A narrow facet may lie between the two. The footprint judges folds.
            let between = || {
                site.ground
                    .between(middle, middle.y - 0.5, middle.y + 0.5)
                    .filter(|at| slope(at.normal) <= tolerance.slope)
            };
            is_even(&here, &there, 1.0)
                || between().is_some_and(|at| is_even(&here, &at, 0.5) && is_even(&at, &there, 0.5))
        } else {
            is_even(&here, &there, 1.0) && site.needs.clears(self.step, fold, height)
        };
        if is_passable {
            self.cells[from].links[side] = Some(to as u32);
            self.cells[to].links[(side + 2) % 4] = Some(from as u32);
        }
    }

    fn measure_room(&mut self) {
        let is_edge = |cell: &Cell| cell.links.contains(&None);
        self.cells
            .iter_mut()
            .filter(|cell| !is_edge(cell))
            .for_each(|cell| (cell.room, cell.ways) = (u32::MAX, u8::MAX));
        let mut waiting: VecDeque<usize> =
            (0..self.cells.len()).filter(|&at| self.cells[at].room == 0).collect();
        while let Some(cell) = waiting.pop_front() {
            for next in self.cells[cell].links.into_iter().flatten().map(|next| next as usize) {
                if self.cells[next].room == u32::MAX {
                    self.cells[next].room = self.cells[cell].room + 1;
                    waiting.push_back(next);
                }
            }
        }
    }

    fn weigh(&mut self, site: &Site) {
        for index in 0..self.cells.len() {
            let Cell { footing: GroundHit { at, normal, is_road }, links, room, .. } = self.cells[index];
            let bend = |next: u32| self.cells[next as usize].footing.normal.distance(normal);
            let (crease, steepness) =
                (links.into_iter().flatten().map(bend).fold(0.0, f64::max), slope(normal));
            let astray = site.core.map_or(0.0, |[min, max]| (at - at.clamp(min, max)).with_y(0.0).length());
            let cramped = if self.is_fine { 0.0 } else { 20.0 / f64::from(room.max(1)).powi(2) };
            let off_road = if is_road { 0.0 } else { 2.0 };
            self.cells[index].cost = 1.0
                + 40.0 * steepness * steepness
                + 20.0 * crease
                + cramped
                + off_road
                + (astray / 20.0 - 2.0).clamp(0.0, 5.0);
        }
    }

    /// The cell one step away. Headings count eighths of a turn from +X.
    pub fn next(&self, cell: usize, heading: usize) -> Option<usize> {
        let step = |cell: usize, side: usize| Some(self.cells[cell].links[side % 4]? as usize);
        let straight = step(cell, heading / 2)?;
        if heading.is_multiple_of(2) { Some(straight) } else { step(straight, heading / 2 + 1) }
    }

    /// The same, if there is room to drive there.
    pub fn toward(&self, cell: usize, heading: usize) -> Option<usize> {
        self.next(cell, heading).filter(|&next| self.fits(next, 2 * heading))
    }

    pub fn fits(&self, cell: usize, way: usize) -> bool {
        self.cells[cell].ways & 1 << (way % 8) != 0
    }

    /// The cell that a place is in, if there is room to drive there.
    pub fn roomy_cell(&self, place: DVec3) -> Option<usize> {
        let steps = ((place - self.cells[0].footing.at) / self.step).round();
        self.find([steps.x as i32, steps.z as i32], place.y).filter(|&cell| self.cells[cell].room > 0)
    }

    /// Whether a place has already been covered.
    pub fn holds(&self, place: DVec3) -> bool {
        let steps = ((place - self.cells[0].footing.at) / self.step).round();
        self.find([steps.x as i32, steps.z as i32], place.y).is_some_and(|cell| self.cells[cell].is_open)
    }

    /// Where a car can stand.
    pub fn open(&self) -> impl Iterator<Item = DVec3> {
        self.cells.iter().filter(|cell| cell.is_open).map(|cell| cell.footing.at)
    }

    /// The cells at a place's X and Z.
    fn column(&self, place: DVec3) -> impl Iterator<Item = &Cell> {
        let steps = ((place - self.cells[0].footing.at) / self.step).round();
        let floors = self.floors.get(&[steps.x as i32, steps.z as i32]);
        floors.into_iter().flatten().map(|&cell| &self.cells[cell as usize])
    }

    /// A place, moved up or down to where the region is.
    pub fn over(&self, place: DVec3) -> Option<DVec3> {
        self.column(place).find(|cell| cell.is_open).map(|cell| place.with_y(cell.footing.at.y))
    }

    /// Whether a place is on the region, or on something low that bounds it.
    pub fn is_beside(&self, place: DVec3) -> bool {
        self.column(place).any(|cell| (cell.footing.at.y - place.y).abs() < FLOOR)
    }

    /// As `is_beside`, without what lies under its surface.
    pub fn bears(&self, place: DVec3) -> bool {
        self.column(place)
            .any(|cell| (-0.01..FLOOR).contains(&cell.footing.normal.dot(place - cell.footing.at)))
    }

    /// Places well apart that bring `taken` up to `most`, the roomiest first.
    pub fn standing_places(&self, most: usize, taken: &[Spawn]) -> Vec<DVec3> {
        let mut open: Vec<&Cell> = self.cells.iter().filter(|cell| cell.room > 0).collect();
        open.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let mut places: Vec<DVec3> = taken.iter().map(|spawn| spawn.at_m.into()).collect();
        for at in open.into_iter().map(|cell| cell.footing.at) {
            if places.len() < most && places.iter().all(|other| other.distance(at) >= SPAWN_SPACING) {
                places.push(at);
            }
        }
        places.split_off(taken.len())
    }
}

fn slope(normal: DVec3) -> f64 {
    normal.with_y(0.0).length() / normal.y.max(1e-6)
}
