//! Contacts as soft constraints, solved in substeps. Impulses carry over within a tick, never past it.

use std::f32::consts::TAU;

use super::Motion;
use crate::Vec3;
use crate::contact::Contact;
use crate::float::Limit;

/// The fastest that overlapping bodies are pushed apart, in metres a second.
const MAX_PUSH: f32 = 1.0;
/// In metres.
const DEEP: f32 = 0.05;
/// Slower meetings do not bounce, and are not impacts. In metres a second.
const IMPACT_SPEED: f32 = 1.0;
/// A contact's natural frequency, as a share of the substep rate.
const STIFFNESS: f32 = 0.125;
const DAMPING_RATIO: f32 = 10.0;

/// One direction in which a contact pushes.
#[derive(Clone, Copy)]
struct Row {
    direction: Vec3,
    levers: [Vec3; 2],
    /// The spin that a unit impulse gives each body.
    spins: [Vec3; 2],
    mass: f32,
    impulse: f32,
}

impl Row {
    fn new(direction: Vec3, contact: &Contact, a: &Motion, b: &Motion) -> Self {
        let levers = [contact.arm_a.cross(direction), contact.arm_b.cross(direction)];
        let spins = [a.inverse_inertia * levers[0], b.inverse_inertia * levers[1]];
        let linear = direction.dot(direction * (a.inverse_mass + b.inverse_mass));
        let mobility = linear + levers[0].dot(spins[0]) + levers[1].dot(spins[1]);
        Self { direction, levers, spins, mass: mass_of(mobility), impulse: 0.0 }
    }

    #[inline]
    fn speed(&self, a: &Motion, b: &Motion) -> f32 {
        (a.velocity - b.velocity).dot(self.direction) + a.spin.dot(self.levers[0])
            - b.spin.dot(self.levers[1])
    }

    #[inline]
    fn moved(&self, a: &Motion, b: &Motion) -> f32 {
        (a.shift - b.shift).dot(self.direction) + a.turn.dot(self.levers[0]) - b.turn.dot(self.levers[1])
    }

    #[inline]
    fn apply(&self, impulse: f32, a: &mut Motion, b: &mut Motion) {
        a.velocity += self.direction * (impulse * a.inverse_mass);
        a.spin += self.spins[0] * impulse;
        b.velocity -= self.direction * (impulse * b.inverse_mass);
        b.spin -= self.spins[1] * impulse;
    }

    #[inline]
    fn set(&mut self, impulse: f32, a: &mut Motion, b: &mut Motion) {
        if impulse != self.impulse {
            self.apply(impulse - self.impulse, a, b);
            self.impulse = impulse;
        }
    }
}

struct Point {
    contact: Contact,
    normal: Row,
    tangents: [Row; 2],
    /// The speed at which the two sides were meeting when the tick began.
    closing: f32,
    /// The speed at which they part after the substeps, before any bounce.
    parting: f32,
    /// Along the normal, over the whole tick.
    total_impulse: f32,
}

/// The points between two motions.
struct Pair {
    motions: [usize; 2],
    points: std::ops::Range<usize>,
    rolling: Rolling,
    /// The side that carries the other, if one does.
    carrier: Option<usize>,
}

/// Resistance to one body turning on the other.
struct Rolling {
    /// The most torque for each newton of load, in metres.
    arm: f32,
    inertia: f32,
    impulse: Vec3,
}

impl Rolling {
    #[inline]
    fn apply(impulse: Vec3, a: &mut Motion, b: &mut Motion) {
        a.spin += a.inverse_inertia * impulse;
        b.spin -= b.inverse_inertia * impulse;
    }

    #[inline]
    fn resist(&mut self, points: &[Point], a: &mut Motion, b: &mut Motion) {
        let most = self.arm * points.iter().map(|point| point.normal.impulse).sum::<f32>();
        let impulse = (self.impulse - (a.spin - b.spin) * self.inertia).clamp_length_max(most);
        Self::apply(impulse - std::mem::replace(&mut self.impulse, impulse), a, b);
    }
}

/// Zero in a direction that locks leave no freedom in.
fn mass_of(mobility: f32) -> f32 {
    if mobility > 1e-12 { 1.0 / mobility } else { 0.0 }
}

/// Two motions that met hard in this tick.
pub(super) struct Blow {
    pub motions: [usize; 2],
    /// The point that took the most, moved to the middle of the whole blow.
    pub contact: Contact,
    pub speed: f32,
    pub impulse: f32,
}

/// A spring and damper, in the form that an impulse solver needs.
#[derive(Clone, Copy)]
struct Softness {
    push_rate: f32,
    mass_share: f32,
}

#[derive(Default)]
pub(super) struct Solver {
    pairs: Vec<Pair>,
    points: Vec<Point>,
}

impl Solver {
    pub fn clear(&mut self) {
        self.pairs.clear();
        self.points.clear();
    }

    /// The motions on each side of every pair.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + Clone {
        self.pairs.iter().map(|pair| pair.motions)
    }

    pub fn add(
        &mut self,
        indices: [usize; 2],
        contacts: &[Contact],
        (rolling_arm, carrier): (f32, Option<usize>),
        motions: &[Motion],
    ) {
        if contacts.is_empty() {
            return;
        }
        let [a, b] = indices.map(|index| &motions[index]);
        let start = self.points.len();
        self.points.extend(contacts.iter().map(|contact| {
            let normal = Row::new(contact.normal, contact, a, b);
            let tangents = across(contact.normal).map(|tangent| Row::new(tangent, contact, a, b));
            Point {
                contact: *contact,
                normal,
                tangents,
                closing: -normal.speed(a, b),
                parting: 0.0,
                total_impulse: 0.0,
            }
        }));
        let turning = a.inverse_inertia + b.inverse_inertia;
        let inertia = mass_of(turning.x_axis.x + turning.y_axis.y + turning.z_axis.z);
        let rolling = Rolling { arm: rolling_arm, inertia, impulse: Vec3::ZERO };
        self.pairs.push(Pair { motions: indices, points: start..self.points.len(), rolling, carrier });
    }

    #[inline]
    fn each_pair(
        &mut self,
        motions: &mut [Motion],
        mut work: impl FnMut(&mut [Point], &mut Rolling, &mut Motion, &mut Motion),
    ) {
        for pair in &mut self.pairs {
            if let Ok([a, b]) = motions.get_disjoint_mut(pair.motions) {
                work(&mut self.points[pair.points.clone()], &mut pair.rolling, a, b);
            }
        }
    }

    /// Applies the last substep's impulses again, as this one's first guess.
    pub fn warm_start(&mut self, motions: &mut [Motion]) {
        self.each_pair(motions, |points, rolling, a, b| {
            Rolling::apply(rolling.impulse, a, b);
            for point in points.iter().filter(|point| point.normal.impulse > 0.0) {
                for row in [&point.normal, &point.tangents[0], &point.tangents[1]] {
                    row.apply(row.impulse, a, b);
                }
            }
        });
    }

    /// One pass that also pushes overlaps apart.
    pub fn push(&mut self, motions: &mut [Motion], seconds: f32) {
        let angle = TAU * STIFFNESS;
        let spring = angle * (2.0 * DAMPING_RATIO + angle);
        let push_rate = angle / seconds / (2.0 * DAMPING_RATIO + angle);
        self.pass(motions, seconds, Softness { push_rate, mass_share: spring / (1.0 + spring) });
    }

    /// Takes back the speed that pushing added, and ends the substep. Whatever is left stays as real
    /// speed, so a deep overlap, which pushes hard, gets more passes.
    pub fn relax(&mut self, motions: &mut [Motion], seconds: f32) {
        let is_deep = self.points.iter().any(|point| point.contact.gap < -DEEP);
        for _ in 0..if is_deep { 4 } else { 1 } {
            self.pass(motions, seconds, Softness { push_rate: 0.0, mass_share: 1.0 });
        }
        for point in &mut self.points {
            point.total_impulse += point.normal.impulse;
        }
    }

    fn pass(&mut self, motions: &mut [Motion], seconds: f32, soft: Softness) {
        let rate = 1.0 / seconds;
        for pair in &mut self.pairs {
            let Ok([a, b]) = motions.get_disjoint_mut(pair.motions) else { continue };
            let points = &mut self.points[pair.points.clone()];
            for point in points.iter_mut() {
                let row = &mut point.normal;
                let gap = point.contact.gap + row.moved(a, b);
                let (allowance, share) = if gap > 0.0 {
                    (gap * rate, 1.0)
                } else {
                    ((gap * soft.push_rate).at_least(-MAX_PUSH), soft.mass_share)
                };
                let impulse = share * (row.impulse - row.mass * (row.speed(a, b) + allowance));
                row.set(impulse.at_least(0.0), a, b);
            }
            // The arms are those of the start of the tick. Unless friction follows the point round, cargo
            // creeps outwards in every bend.
            let ahead = if soft.push_rate > 0.0 { seconds / 2.0 } else { 0.0 };
            let swept = pair.carrier.map_or(Vec3::ZERO, |side| {
                (a.shift - b.shift + (a.velocity - b.velocity) * ahead).cross([a.spin, b.spin][side])
            });
            points.iter_mut().for_each(|point| rub(point, swept, a, b));
            if pair.rolling.arm > 0.0 {
                pair.rolling.resist(points, a, b);
            }
        }
    }

    /// Gives back a share of the speed with which things met.
    pub fn bounce(&mut self, motions: &mut [Motion]) {
        let bounces = |point: &Point| {
            point.closing > IMPACT_SPEED && point.total_impulse > 0.0 && point.contact.restitution > 0.0
        };
        if !self.points.iter().any(bounces) {
            return;
        }
        self.each_pair(motions, |points, _, a, b| {
            points
                .iter_mut()
                .for_each(|point| (point.normal.impulse, point.parting) = (0.0, point.normal.speed(a, b)));
        });
        // Several passes, so that a flat landing leaves flat.
        for _ in 0..4 {
            self.each_pair(motions, |points, _, a, b| {
                for point in points.iter_mut().filter(|point| bounces(point)) {
                    let row = &mut point.normal;
                    let wanted = point.closing * point.contact.restitution;
                    row.set((row.impulse + row.mass * (wanted - row.speed(a, b))).at_least(0.0), a, b);
                }
            });
        }
        self.limit_bounce(motions);
    }

    /// Bounces that each suit their own point can together give back more energy than the blows took.
    /// This scales them all down until they do not.
    fn limit_bounce(&mut self, motions: &mut [Motion]) {
        // At a share s of the impulses, the energy added is `linear * s + square * s²`.
        let (mut taken, mut linear, mut square) = (0.0, 0.0, 0.0);
        self.each_pair(motions, |points, _, a, b| {
            for Point { contact, normal, closing, parting, total_impulse, .. } in points.iter() {
                let stopping = total_impulse.at_most(normal.impulse / contact.restitution.at_least(1e-3));
                taken += 0.5 * stopping * closing.at_least(0.0) * contact.restitution * contact.restitution;
                linear += normal.impulse * parting;
                square += 0.5 * normal.impulse * (normal.speed(a, b) - parting);
            }
        });
        let allowed = ((linear * linear + 4.0 * square * taken).sqrt() - linear) / (2.0 * square);
        let share = if linear + square > taken { allowed.within(0.0, 1.0) } else { 1.0 };
        self.each_pair(motions, |points, _, a, b| {
            for point in points {
                point.normal.set(point.normal.impulse * share, a, b);
                point.total_impulse += point.normal.impulse;
            }
        });
    }

    pub fn blows(&self) -> impl Iterator<Item = Blow> {
        self.pairs.iter().filter_map(|pair| {
            let struck = || {
                let points = self.points[pair.points.clone()].iter();
                points.filter(|point| point.closing > IMPACT_SPEED && point.total_impulse > 0.0)
            };
            let hardest = struck().max_by(|a, b| a.total_impulse.total_cmp(&b.total_impulse))?;
            let impulse: f32 = struck().map(|point| point.total_impulse).sum();
            let middle = |arm: fn(&Contact) -> Vec3| {
                struck().map(|point| arm(&point.contact) * (point.total_impulse / impulse)).sum()
            };
            let contact = Contact {
                arm_a: middle(|contact| contact.arm_a),
                arm_b: middle(|contact| contact.arm_b),
                ..hardest.contact
            };
            Some(Blow { motions: pair.motions, contact, speed: hardest.closing, impulse })
        })
    }
}

#[inline]
fn rub(point: &mut Point, swept: Vec3, a: &mut Motion, b: &mut Motion) {
    let most = point.contact.friction * point.normal.impulse;
    let [first, second] = &mut point.tangents;
    let (mut x, mut y) = (0.0, 0.0);
    if most > 0.0 {
        // One mass for both directions, so that sliding friction opposes the sliding exactly.
        let mass = if first.mass * second.mass > 0.0 {
            first.mass.at_most(second.mass)
        } else {
            first.mass + second.mass
        };
        let wanted = |row: &Row| row.impulse - mass * (row.speed(a, b) + swept.dot(row.direction));
        (x, y) = (wanted(first), wanted(second));
        let squared = x * x + y * y;
        if squared > most * most {
            let scale = most / squared.sqrt();
            (x, y) = (x * scale, y * scale);
        }
    }
    first.set(x, a, b);
    second.set(y, a, b);
}

/// Two unit vectors at right angles to a unit normal and to each other.
fn across(normal: Vec3) -> [Vec3; 2] {
    let helper = if normal.x.abs() < 0.6 { Vec3::X } else { Vec3::Z };
    let first = normal.cross(helper).normalize();
    [first, normal.cross(first)]
}
