//! Joints as constraints, solved in the substeps beside the contacts.

use super::fifth_wheel::Plate;
use super::point_constraint::PointConstraint;
use super::{JointDef, JointState, LineDef, WinchDef, sling_legs};
use crate::chassis::Coupling;
use crate::dynamics::SolverBody;
use crate::numeric::float::{Limit, ramp};
use crate::vehicle::Equipment;
use crate::{Kind, Vec3};

/// A line breaks when it has stretched by this share of its length.
const BREAKING_STRETCH: f32 = 0.015;
/// A line's damping, as seconds of its stiffness. It has all of that from a tenth of its breaking stretch.
const LINE_DAMPING: f32 = 0.015;

/// One unilateral spring, as of this substep.
#[derive(Clone, Copy, Default)]
struct Strand {
    /// On what is held, in its axes.
    end: Vec3,
    arms: [Vec3; 2],
    /// From the holder.
    direction: Vec3,
    stretch: f32,
    inverse_mass: f32,
    impulse: f32,
}

struct Line {
    strands: [Strand; 4],
    count: usize,
    def: LineDef,
    /// 1 winds in and -1 pays out.
    winding: f32,
}

enum Sort {
    Line(Line),
    PointConstraint(PointConstraint),
}

/// A joint through one tick.
pub(crate) struct JointConstraint {
    /// The holder's and then that of what is held.
    pub bodies: [usize; 2],
    pub coupling: usize,
    pub def: JointDef,
    /// `None` once it has broken.
    pub hold: Option<JointState>,
    /// It is solved with the rest of its [row](super::chains).
    pub is_chained: bool,
    /// From the holder's centre to the other's, or to the anchor in the level, at the start of the tick.
    offset: Vec3,
    arm: Vec3,
    strength: f32,
    sort: Sort,
    /// A fifth wheel has this once it has latched.
    plate: Option<Plate>,
}

impl JointConstraint {
    /// `load` is the kind of what is held and its centre of mass in its own axes, unless that is the level.
    pub fn new(
        bodies: [usize; 2],
        (index, coupling, hold): (usize, &Coupling, JointState),
        offset: Vec3,
        load: Option<(&Kind, Vec3)>,
        equipment: Equipment,
    ) -> Self {
        let joint = coupling.def.joint;
        let place = match load {
            Some(_) if joint == JointDef::Lashing => hold.place.as_vec3(),
            Some((_, centre)) => hold.place.as_vec3() - centre,
            None => Vec3::ZERO,
        };
        let load = load.map(|(kind, _)| kind);
        let line = |def: LineDef, ends: [Vec3; 4], count: usize| {
            let winding = f32::from(equipment.reel_in) - f32::from(equipment.reel_out);
            Sort::Line(Line {
                strands: ends.map(|end| Strand { end, ..Strand::default() }),
                count,
                def,
                winding,
            })
        };
        let sort = match (joint, load) {
            (JointDef::Sling(def), Some(load)) => line(def, sling_legs(load), 4),
            (JointDef::Rope(def) | JointDef::Sling(def), _) => line(def, [place; 4], 1),
            (JointDef::Hitch | JointDef::FifthWheel, _) => {
                Sort::PointConstraint(PointConstraint::hitch([coupling.arm, place]))
            }
            (JointDef::Lashing, _) => Sort::PointConstraint(PointConstraint::lashing(
                place,
                load.map_or(1.0, |load| load.extent.half_extents().length() / 2.0),
            )),
        };
        let (arm, strength) = (coupling.arm, coupling.def.strength_n);
        Self {
            bodies,
            coupling: index,
            def: joint,
            hold: Some(hold),
            is_chained: false,
            offset,
            arm,
            strength,
            sort,
            plate: load
                .filter(|_| joint == JointDef::FifthWheel && hold.length == 0.0)
                .map(|load| Plate::new(strength, load)),
        }
    }

    /// Measures the joint, and applies the last substep's impulses as this one's first guess.
    pub fn prepare(&mut self, bodies: &mut [SolverBody], seconds: f32) {
        let (Some(hold), Ok([a, b])) = (&mut self.hold, bodies.get_disjoint_mut(self.bodies)) else {
            return;
        };
        if let Some(plate) = &self.plate {
            plate.twist([a, b], seconds);
        }
        let apart = self.offset + b.displacement - a.displacement;
        match &mut self.sort {
            Sort::Line(line) => {
                for strand in &mut line.strands[..line.count] {
                    strand.arms = [a.rotation * self.arm, b.rotation * strand.end];
                    let span = apart + strand.arms[1] - strand.arms[0];
                    let length = if line.count == 1 {
                        hold.length
                    } else {
                        strand.end.distance(Vec3::Y * hold.length)
                    };
                    (strand.direction, strand.stretch) = (span.normalize_or_zero(), span.length() - length);
                    strand.inverse_mass = a.inverse_effective_mass(strand.arms[0], strand.direction)
                        + b.inverse_effective_mass(strand.arms[1], strand.direction);
                    pull([a, b], strand.arms, strand.direction * strand.impulse);
                }
                let stretch = line.strands.iter().map(|strand| strand.stretch.at_least(0.0)).sum::<f32>()
                    / line.count as f32;
                line.wind(hold, self.strength * stretch / breaking_stretch(hold), seconds);
            }
            Sort::PointConstraint(point) => point.prepare([a, b], apart, hold, self.strength, seconds),
        }
    }

    /// One pass. Only one that is `closing` works on errors of position.
    pub fn solve(&mut self, bodies: &mut [SolverBody], seconds: f32, closing: bool) {
        let (Some(hold), Ok([a, b])) = (&self.hold, bodies.get_disjoint_mut(self.bodies)) else { return };
        match &mut self.sort {
            // A line's give is real, so there is nothing of it to take back.
            Sort::Line(_) if !closing => {}
            Sort::Line(line) => {
                let stiffness = self.strength / breaking_stretch(hold) / line.count as f32;
                for strand in &mut line.strands[..line.count] {
                    let parting =
                        (b.velocity_at(strand.arms[1]) - a.velocity_at(strand.arms[0])).dot(strand.direction);
                    let lead =
                        seconds + LINE_DAMPING * ramp(strand.stretch, 0.0, breaking_stretch(hold) / 10.0);
                    let yielding = 1.0 / (stiffness * seconds * lead);
                    let wanted = parting + strand.stretch / lead - yielding * strand.impulse;
                    let impulse = (strand.impulse + wanted / (strand.inverse_mass + yielding))
                        .within(0.0, 1.01 * self.strength * seconds);
                    pull(
                        [a, b],
                        strand.arms,
                        strand.direction * (impulse - std::mem::replace(&mut strand.impulse, impulse)),
                    );
                }
            }
            Sort::PointConstraint(_) if self.is_chained => {}
            Sort::PointConstraint(point) => point.solve([a, b], closing),
        }
    }

    pub(super) fn point(&self) -> Option<&PointConstraint> {
        if let Sort::PointConstraint(point) = &self.sort { Some(point) } else { None }
    }

    pub(super) fn point_mut(&mut self) -> Option<&mut PointConstraint> {
        if let Sort::PointConstraint(point) = &mut self.sort { Some(point) } else { None }
    }

    pub fn end_substep(&mut self, seconds: f32) {
        match &mut self.sort {
            Sort::Line(line)
                if line.strands.iter().map(|strand| strand.impulse).sum::<f32>()
                    > self.strength * seconds =>
            {
                self.hold = None;
            }
            Sort::Line(_) => {}
            Sort::PointConstraint(point) => point.end_substep(),
        }
    }

    pub fn end_tick(&mut self, seconds: f32) {
        if let Sort::PointConstraint(point) = &self.sort {
            self.hold = self.hold.and_then(|hold| point.state_after_tick(hold, self.strength * seconds));
        }
    }
}

impl Line {
    fn wind(&self, hold: &mut JointState, tension: f32, seconds: f32) {
        let Some(WinchDef { speed_m_s, pull_n }) = self.def.winch else { return };
        let speed = speed_m_s * if self.winding > 0.0 { ramp(tension, pull_n, 0.0) } else { self.winding };
        // Any shorter, and a sling's legs would lift the load into the hook.
        let shortest = LineDef::SHORTEST + if self.count > 1 { self.strands[0].end.length() } else { 0.0 };
        if self.winding != 0.0 {
            hold.length =
                (hold.length - speed * seconds).within(shortest.at_most(hold.length), self.def.length_m);
        }
    }
}

/// In metres.
fn breaking_stretch(hold: &JointState) -> f32 {
    BREAKING_STRETCH * hold.length.at_least(LineDef::SHORTEST)
}

/// The holder takes the impulse, and what it holds takes the opposite.
#[inline]
pub(super) fn pull([a, b]: [&mut SolverBody; 2], arms: [Vec3; 2], impulse: Vec3) {
    a.apply(impulse, arms[0].cross(impulse));
    b.apply(-impulse, arms[1].cross(-impulse));
}
