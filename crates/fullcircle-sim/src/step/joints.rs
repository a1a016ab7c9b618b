//! Joints as constraints, solved in the substeps beside the contacts.

use parry3d::math::Mat3;

use super::Motion;
use crate::float::{Limit, ramp};
use crate::joint::{Coupling, Hold, JointDef, LineDef, WinchDef, sling_legs};
use crate::vehicle::Equipment;
use crate::{Kind, Quat, Vec3};

/// A line breaks when it has stretched by this share of its length.
const BREAKING_STRETCH: f32 = 0.015;
/// A line's damping, as seconds of its stiffness. It has all of that from a tenth of its breaking stretch.
const LINE_DAMPING: f32 = 0.015;
/// A hitch or a lashing closes this share of its error in a substep, no faster than `DRAWING` m/s.
const CLOSING: f32 = 0.2;
const DRAWING: f32 = 0.8;
/// A hitch latches within this many metres, and a latched one or a lashing has let go past the second.
const LATCH: f32 = 0.005;
const TORN: f32 = 0.3;

/// One unilateral spring, as of this substep.
#[derive(Clone, Copy, Default)]
struct Strand {
    /// On what is held, in its axes.
    end: Vec3,
    arms: [Vec3; 2],
    /// From the holder.
    direction: Vec3,
    stretch: f32,
    mobility: f32,
    impulse: f32,
}

struct Line {
    strands: [Strand; 4],
    count: usize,
    def: LineDef,
    /// 1 winds in and -1 pays out.
    winding: f32,
}

/// Two points held together, and for a lashing the two rotations too.
#[derive(Default)]
struct Pin {
    /// In each body's axes, and then as of this substep.
    ends: [Vec3; 2],
    arms: [Vec3; 2],
    gap: Vec3,
    mass: Mat3,
    impulse: Vec3,
    weld: Option<Weld>,
    /// Over the whole tick.
    load: f32,
}

struct Weld {
    inertia: Mat3,
    error: Vec3,
    impulse: Vec3,
    /// The arm at which a torque counts as a load.
    leverage: f32,
}

enum Sort {
    Line(Line),
    Pin(Pin),
}

/// A joint through one tick.
pub(super) struct Tie {
    /// The holder's and then that of what is held.
    pub motions: [usize; 2],
    pub coupling: usize,
    pub joint: JointDef,
    /// `None` once it has broken.
    pub hold: Option<Hold>,
    /// It is solved with the rest of its [row](super::chains).
    pub is_chained: bool,
    /// From the holder's centre to the other's, or to the anchor in the level, at the start of the tick.
    offset: Vec3,
    arm: Vec3,
    strength: f32,
    sort: Sort,
}

impl Tie {
    /// `load` is the kind of what is held, unless that is the level.
    pub fn new(
        motions: [usize; 2],
        (index, coupling, hold): (usize, &Coupling, Hold),
        offset: Vec3,
        load: Option<&Kind>,
        equipment: Equipment,
    ) -> Self {
        let (joint, place) = (coupling.def.joint, load.map_or(Vec3::ZERO, |_| hold.place.as_vec3()));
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
            (JointDef::Hitch, _) => Sort::Pin(Pin { ends: [coupling.arm, place], ..Pin::default() }),
            (JointDef::Lashing, _) => {
                let leverage = load.map_or(1.0, |load| load.extent.half_extents().length() / 2.0);
                let weld = Weld { inertia: Mat3::ZERO, error: Vec3::ZERO, impulse: Vec3::ZERO, leverage };
                Sort::Pin(Pin { ends: [place, Vec3::ZERO], weld: Some(weld), ..Pin::default() })
            }
        };
        let (arm, strength) = (coupling.arm, coupling.def.strength_n);
        Self {
            motions,
            coupling: index,
            joint,
            hold: Some(hold),
            is_chained: false,
            offset,
            arm,
            strength,
            sort,
        }
    }

    /// Measures the joint, and applies the last substep's impulses as this one's first guess.
    pub fn prepare(&mut self, motions: &mut [Motion], seconds: f32) {
        let (Some(hold), Ok([a, b])) = (&mut self.hold, motions.get_disjoint_mut(self.motions)) else {
            return;
        };
        let apart = self.offset + b.shift - a.shift;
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
                    strand.mobility = a.mobility(strand.arms[0], strand.direction)
                        + b.mobility(strand.arms[1], strand.direction);
                    pull([a, b], strand.arms, strand.direction * strand.impulse);
                }
                let stretch = line.strands.iter().map(|strand| strand.stretch.at_least(0.0)).sum::<f32>()
                    / line.count as f32;
                line.wind(hold, self.strength * stretch / breaking_stretch(hold), seconds);
            }
            Sort::Pin(pin) => pin.prepare([a, b], apart, hold.turn),
        }
    }

    /// One pass. Only one that is `closing` works on errors of position.
    pub fn solve(&mut self, motions: &mut [Motion], seconds: f32, closing: bool) {
        let (Some(hold), Ok([a, b])) = (&self.hold, motions.get_disjoint_mut(self.motions)) else { return };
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
                    let impulse = (strand.impulse + wanted / (strand.mobility + yielding))
                        .within(0.0, 1.01 * self.strength * seconds);
                    pull(
                        [a, b],
                        strand.arms,
                        strand.direction * (impulse - std::mem::replace(&mut strand.impulse, impulse)),
                    );
                }
            }
            Sort::Pin(_) if self.is_chained => {}
            Sort::Pin(pin) => {
                pin.solve([a, b], closing_rate(seconds, closing), most_impulse(self.strength, hold, seconds))
            }
        }
    }

    pub fn is_latched(&self) -> bool {
        self.joint == JointDef::Hitch && self.hold.is_some_and(|hold| hold.length == 0.0)
    }

    /// Of a hitch, from each centre of mass.
    pub fn arms(&self) -> [Vec3; 2] {
        if let Sort::Pin(pin) = &self.sort { pin.arms } else { [Vec3::ZERO; 2] }
    }

    /// The velocity that a hitch has to take out.
    pub fn parting(&self, motions: &[Motion], seconds: f32, closing: bool) -> Vec3 {
        let Sort::Pin(pin) = &self.sort else { return Vec3::ZERO };
        pin.parting(self.motions.map(|index| &motions[index]), closing_rate(seconds, closing))
    }

    /// Makes a hitch pull harder, as far as it can.
    pub fn add_impulse(&mut self, motions: &mut [Motion], impulse: Vec3, seconds: f32) {
        if let (Sort::Pin(pin), Some(hold), Ok(sides)) =
            (&mut self.sort, &self.hold, motions.get_disjoint_mut(self.motions))
        {
            pin.add_impulse(sides, impulse, most_impulse(self.strength, hold, seconds));
        }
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
            Sort::Pin(pin) => {
                pin.load += pin.impulse.length()
                    + pin.weld.as_ref().map_or(0.0, |weld| weld.impulse.length() / weld.leverage);
            }
        }
    }

    /// A hitch or a lashing is judged on its mean load, since one substep's says little of a rigid joint.
    pub fn end_tick(&mut self, seconds: f32) {
        let (Sort::Pin(pin), Some(hold)) = (&self.sort, &mut self.hold) else { return };
        let gap = pin.gap.length();
        if hold.length > 0.0 {
            hold.length = if gap < LATCH { 0.0 } else { gap.at_most(hold.length) };
        } else if pin.load > self.strength * seconds || gap > TORN {
            self.hold = None;
        }
    }
}

impl Line {
    fn wind(&self, hold: &mut Hold, tension: f32, seconds: f32) {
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

impl Pin {
    fn prepare(&mut self, [a, b]: [&mut Motion; 2], apart: Vec3, turn: Quat) {
        self.arms = [a.rotation * self.ends[0], b.rotation * self.ends[1]];
        self.gap = apart + self.arms[1] - self.arms[0];
        self.mass =
            inverted(response(a, self.arms[0], self.arms[0]) + response(b, self.arms[1], self.arms[1]));
        pull([a, b], self.arms, self.impulse);
        if let Some(weld) = &mut self.weld {
            let error = b.rotation * (a.rotation * turn).inverse();
            weld.error = error.xyz() * 2.0_f32.copysign(error.w);
            weld.inertia = inverted(a.inverse_inertia + b.inverse_inertia);
            twist([a, b], weld.impulse);
        }
    }

    fn solve(&mut self, [a, b]: [&mut Motion; 2], rate: f32, most: f32) {
        if let Some(weld) = &mut self.weld {
            let turning = b.spin - a.spin + (weld.error * rate).clamp_length_max(DRAWING);
            let impulse = (weld.impulse + weld.inertia * turning).clamp_length_max(most * weld.leverage);
            twist([a, b], impulse - std::mem::replace(&mut weld.impulse, impulse));
        }
        let impulse = self.mass * self.parting([a, b], rate);
        self.add_impulse([a, b], impulse, most);
    }

    fn parting(&self, [a, b]: [&Motion; 2], rate: f32) -> Vec3 {
        b.velocity_at(self.arms[1]) - a.velocity_at(self.arms[0])
            + (self.gap * rate).clamp_length_max(DRAWING)
    }

    fn add_impulse(&mut self, sides: [&mut Motion; 2], added: Vec3, most: f32) {
        let impulse = (self.impulse + added).clamp_length_max(most);
        pull(sides, self.arms, impulse - std::mem::replace(&mut self.impulse, impulse));
    }
}

fn closing_rate(seconds: f32, closing: bool) -> f32 {
    if closing { CLOSING / seconds } else { 0.0 }
}

/// While a hitch draws in, it never pulls hard enough to break.
fn most_impulse(strength: f32, hold: &Hold, seconds: f32) -> f32 {
    strength * seconds * if hold.length > 0.0 { 0.5 } else { 2.0 }
}

/// The velocity of the point at arm `felt`, for an impulse at arm `pushed`.
pub(super) fn response(motion: &Motion, pushed: Vec3, felt: Vec3) -> Mat3 {
    let [x, y, z] = Vec3::AXES
        .map(|axis| axis * motion.inverse_mass + (motion.inverse_inertia * pushed.cross(axis)).cross(felt));
    Mat3::from_cols(x, y, z)
}

/// In metres.
fn breaking_stretch(hold: &Hold) -> f32 {
    BREAKING_STRETCH * hold.length.at_least(LineDef::SHORTEST)
}

/// The holder takes the impulse, and what it holds takes the opposite.
#[inline]
fn pull([a, b]: [&mut Motion; 2], arms: [Vec3; 2], impulse: Vec3) {
    a.apply(impulse, arms[0].cross(impulse));
    b.apply(-impulse, arms[1].cross(-impulse));
}

#[inline]
fn twist([a, b]: [&mut Motion; 2], impulse: Vec3) {
    a.apply(Vec3::ZERO, impulse);
    b.apply(Vec3::ZERO, -impulse);
}

/// Scaled first so that no determinant underflows, and padded so that a locked axis cannot make it singular.
pub(super) fn inverted(mobility: Mat3) -> Mat3 {
    let size = mobility.x_axis.x + mobility.y_axis.y + mobility.z_axis.z;
    if size > 1e-20 {
        (mobility * (1.0 / size) + Mat3::IDENTITY * 1e-4).inverse() * (1.0 / size)
    } else {
        Mat3::ZERO
    }
}
