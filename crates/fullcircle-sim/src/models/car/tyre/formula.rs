//! Pacejka's Magic Formula, in its versions 5.2 and 6.1, without turn slip.
//!
//! The equations are those of his *Tire and Vehicle Dynamics*, section 4.3.2, and of Besselink, Schmeitz and Pacejka
//! (2010). They use ISO's axes: X is forwards, Y is to the left and Z is up.

use std::f32::consts::{FRAC_2_PI, PI};

use libm::{atanf, cosf, expf, sinf, tanf};

use super::coefficients::{Coefficients, MagicFormula};
use crate::model::{Tyre, TyreContact, TyreForce};
use crate::numeric::float::Limit;

/// A fit is not trusted outside these multiples of its nominal load, nor with less friction than this.
const LOADS: [f32; 2] = [0.05, 3.0];
const LEAST_FRICTION: f32 = 0.01;
/// Far past its measurements, a curve whose shape factor is over 2 would turn round and push with the slide.
const FARTHEST_TURN: f32 = 0.9 * PI;

pub(super) struct Formula {
    c: Coefficients,
    is_5_2: bool,
    radius: f32,
    nominal_load: f32,
    /// As a share over the nominal pressure.
    pressure: f32,
    /// The ranges that it is evaluated in. Beyond them forces keep in proportion to the load, and ignore more camber.
    loads: [f32; 2],
    cambers: [f32; 2],
    /// Its own, at the nominal load.
    pub grip: [f32; 2],
    pub stiffness: [f32; 2],
}

/// Where the formula is evaluated.
#[derive(Clone, Copy)]
struct Point {
    load: f32,
    /// The load's share over the nominal one.
    overload: f32,
    ratio: f32,
    /// Of the slip angle.
    tangent: f32,
    camber: f32,
    /// The scaling factors of friction and of slip stiffness.
    friction: [f32; 2],
    stiffness: [f32; 2],
}

/// Force against one slip, while the other is zero.
struct Curve {
    slope: f32,
    shape: f32,
    peak: f32,
    /// For a negative slip, and for a positive one.
    curvature: [f32; 2],
    slip_shift: f32,
    force_shift: f32,
}

impl Curve {
    fn stiffness_factor(&self) -> f32 {
        self.slope / (self.shape * self.peak)
    }

    /// Without the two shifts.
    fn centred(&self, slip: f32) -> f32 {
        let curvature = self.curvature[usize::from(slip >= 0.0)];
        self.peak
            * sinf(
                turn(self.stiffness_factor() * slip, self.shape, curvature)
                    .within(-FARTHEST_TURN, FARTHEST_TURN),
            )
    }

    fn at(&self, slip: f32) -> f32 {
        self.centred(slip + self.slip_shift) + self.force_shift
    }

    /// The slip, as a share of where the first slope would reach the peak.
    fn normalised(&self, slip: f32) -> f32 {
        (slip + self.slip_shift) * (self.slope / self.peak).abs()
    }

    /// Its share of the force, if it and the other slip make one of the normalised length `whole`.
    fn shared(&self, slip: f32, whole: f32) -> f32 {
        let share = (self.normalised(slip).abs() / whole).at_least(1e-6);
        share * self.centred((slip + self.slip_shift) / share) + self.force_shift
    }
}

/// The formula's core, whose sine is a force and whose cosine is a weight or a trail.
fn turn(stretch: f32, shape: f32, curvature: f32) -> f32 {
    shape * atanf(stretch - curvature.at_most(1.0) * (stretch - atanf(stretch)))
}

fn cos_atan(value: f32) -> f32 {
    1.0 / (1.0 + value * value).sqrt()
}

/// What the other slip leaves of a force. Far out a fit goes below zero, which would spin a wheel up by itself.
fn weight(slip: f32, shift: f32, stiffness: f32, shape: f32, curvature: f32) -> f32 {
    let [now, pure] =
        [slip + shift, shift].map(|slip| cosf(turn(stiffness * slip, shape, curvature).within(-PI, PI)));
    now.at_least(0.0) / pure.at_least(0.1)
}

/// Some fits have a negative friction coefficient, which the formula's other signs undo.
fn friction(value: f32, nominal: f32) -> f32 {
    let sign = 1.0_f32.copysign(nominal);
    sign * (sign * value).at_least(LEAST_FRICTION)
}

impl Formula {
    /// `radius` stands in if the coefficients give none.
    pub fn new(def: &MagicFormula, radius: f32) -> Self {
        let c = def.coefficients();
        let (nominal_load, has_pressure) = (c.fnomin * c.lfzo, c.nompres > 0.0 && c.inflpres > 0.0);
        let [least, most] = LOADS.map(|share| share * nominal_load);
        let most = if c.fzmax > 0.0 { c.fzmax.within(nominal_load, most) } else { most };
        let mut formula = Self {
            is_5_2: c.fittyp == 6.0,
            radius: if c.unloaded_radius > 0.0 { c.unloaded_radius } else { radius },
            nominal_load,
            pressure: if has_pressure { c.inflpres / c.nompres - 1.0 } else { 0.0 },
            loads: [c.fzmin.within(least, nominal_load), most],
            // A rig often leans a tyre only one way.
            cambers: if c.cammin < c.cammax {
                [c.cammin.at_most(-c.cammax), c.cammax.at_least(-c.cammin)]
            } else {
                [-PI, PI]
            },
            grip: [1.0; 2],
            stiffness: [1.0; 2],
            c,
        };
        let at = formula.upright(nominal_load);
        formula.grip = formula.grip_at(nominal_load);
        formula.stiffness =
            [formula.along(&at).slope, -formula.across(&at).slope].map(|slope| slope / nominal_load);
        formula
    }

    /// Peak force over load.
    pub fn grip_at(&self, load: f32) -> [f32; 2] {
        let at = self.upright(load);
        [self.along(&at), self.across(&at)].map(|curve| curve.peak.abs() / at.load)
    }

    fn upright(&self, load: f32) -> Point {
        let (c, load) = (&self.c, load.within(self.loads[0], self.loads[1]));
        let (friction, stiffness) = ([c.lmux, c.lmuy], [c.lkx, c.lky]);
        Point {
            load,
            overload: load / self.nominal_load - 1.0,
            ratio: 0.0,
            tangent: 0.0,
            camber: 0.0,
            friction,
            stiffness,
        }
    }

    fn along(&self, at: &Point) -> Curve {
        let (c, over, pressure, camber) = (&self.c, at.overload, self.pressure, at.camber * self.c.lgax);
        let grip = (c.pdx1 + c.pdx2 * over)
            * (1.0 + (c.ppx3 + c.ppx4 * pressure) * pressure)
            * (1.0 - c.pdx3 * camber * camber);
        let slope =
            (c.pkx1 + c.pkx2 * over) * expf(c.pkx3 * over) * (1.0 + (c.ppx1 + c.ppx2 * pressure) * pressure);
        let curvature = (c.pex1 + (c.pex2 + c.pex3 * over) * over) * c.lex;
        Curve {
            slope: at.load * slope * at.stiffness[0],
            shape: c.pcx1 * c.lcx,
            peak: at.load * friction(grip, c.pdx1) * at.friction[0],
            curvature: [1.0 + c.pex4, 1.0 - c.pex4].map(|side| curvature * side),
            slip_shift: (c.phx1 + c.phx2 * over) * c.lhx,
            force_shift: at.load * (c.pvx1 + c.pvx2 * over) * c.lvx * at.friction[0],
        }
    }

    fn across(&self, at: &Point) -> Curve {
        let (c, over, pressure) = (&self.c, at.overload, self.pressure);
        let camber = sinf(at.camber) * c.lgay;
        let squared = camber * camber;
        let grip = (c.pdy1 + c.pdy2 * over)
            * (1.0 + (c.ppy3 + c.ppy4 * pressure) * pressure)
            * (1.0 - c.pdy3 * squared);
        let stiffest_at = (c.pky2 + c.pky5 * squared) * (1.0 + c.ppy2 * pressure);
        let slope = (c.pky1 * self.nominal_load * at.stiffness[1])
            * ((1.0 + c.ppy1 * pressure) * (1.0 - c.pky3 * camber.abs()))
            * sinf(c.pky4 * atanf((1.0 + over) / stiffest_at));
        let thrust = at.load * (c.pvy3 + c.pvy4 * over) * camber * c.lkyc * at.friction[1];
        let camber_shift = match self.is_5_2 {
            true => c.phy3 * camber * c.lkyc,
            false => {
                (at.load * (c.pky6 + c.pky7 * over) * (1.0 + c.ppy5 * pressure) * c.lkyc * camber - thrust)
                    / slope
            }
        };
        let (curvature, lopsided) = ((c.pey1 + c.pey2 * over) * c.ley, c.pey3 + c.pey4 * camber);
        Curve {
            slope,
            shape: c.pcy1 * c.lcy,
            peak: at.load * friction(grip, c.pdy1) * at.friction[1],
            curvature: [lopsided, -lopsided].map(|side| curvature * (1.0 + c.pey5 * squared + side)),
            slip_shift: (c.phy1 + c.phy2 * over) * c.lhy + camber_shift,
            force_shift: at.load * (c.pvy1 + c.pvy2 * over) * c.lvy * at.friction[1] + thrust,
        }
    }

    /// The forces along and across in combined slip, with the side force that the trail acts on.
    fn combined(&self, at: &Point, along: &Curve, across: &Curve) -> [f32; 3] {
        let (c, over, camber) = (&self.c, at.overload, sinf(at.camber));
        let upright = (!self.is_5_2).then(|| self.across(&Point { camber: 0.0, ..*at }));
        let upright = upright.as_ref();
        if c.rbx1 * c.rcx1 == 0.0 || c.rby1 * c.rcy1 == 0.0 {
            // Many files were measured in pure slip only. A friction ellipse keeps a locked wheel from steering.
            let [x, y] = [along.normalised(at.ratio), across.normalised(at.tangent)];
            let whole = (x * x + y * y).sqrt().at_least(1e-9);
            let side = across.shared(at.tangent, whole);
            return [
                along.shared(at.ratio, whole),
                side,
                upright.map_or(side, |curve| curve.shared(at.tangent, whole)),
            ];
        }
        let stiffness = (c.rbx1 + c.rbx3 * camber * camber) * cos_atan(c.rbx2 * at.ratio) * c.lxal;
        let drive =
            along.at(at.ratio) * weight(at.tangent, c.rhx1, stiffness, c.rcx1, c.rex1 + c.rex2 * over);
        let stiffness =
            (c.rby1 + c.rby4 * camber * camber) * cos_atan(c.rby2 * (at.tangent - c.rby3)) * c.lyka;
        let left = weight(at.ratio, c.rhy1 + c.rhy2 * over, stiffness, c.rcy1, c.rey1 + c.rey2 * over);
        let induced = (across.peak * (c.rvy1 + c.rvy2 * over + c.rvy3 * camber) * c.lvyka)
            * (cos_atan(c.rvy4 * at.tangent) * sinf(c.rvy5 * atanf(c.rvy6 * at.ratio)));
        let side = left * across.at(at.tangent);
        [drive, side + induced, upright.map_or(side, |curve| left * curve.at(at.tangent))]
    }

    fn aligning(&self, at: &Point, along: &Curve, across: &Curve, [drive, side, trailing]: [f32; 3]) -> f32 {
        let (c, over, pressure) = (&self.c, at.overload, self.pressure);
        let (camber, sine) = (at.camber * c.lgaz, sinf(at.camber) * c.lgaz);
        let (cosine, scale) = (cos_atan(at.tangent), at.stiffness[1] / at.friction[1]);
        // The slip angle that would use as much of the tyre as both slips do.
        let by_ratio = at.ratio * along.slope / across.slope;
        let equivalent = |angle: f32| {
            let tangent = tanf(angle.within(-1.5, 1.5));
            atanf((tangent * tangent + by_ratio * by_ratio).sqrt())
        };

        let angle = at.tangent + c.qhz1 + c.qhz2 * over + (c.qhz3 + c.qhz4 * over) * sine;
        let stiffness = (c.qbz1 + (c.qbz2 + c.qbz3 * over) * over)
            * (1.0 + (c.qbz4 + c.qbz6 * camber) * camber + c.qbz5 * camber.abs())
            * scale;
        let curvature = (c.qez1 + (c.qez2 + c.qez3 * over) * over)
            * (1.0 + (c.qez4 + c.qez5 * sine) * FRAC_2_PI * atanf(stiffness * c.qcz1 * angle));
        let longest = (at.load / c.fnomin * self.radius * c.ltr)
            * ((c.qdz1 + c.qdz2 * over) * (1.0 - c.ppz1 * pressure))
            * (1.0 + (c.qdz3 + c.qdz4 * camber) * camber);
        let trail = longest * cosf(turn(stiffness * equivalent(angle), c.qcz1, curvature)) * cosine;

        let by_camber =
            (c.qdz8 + c.qdz9 * over) * (1.0 + c.ppz2 * pressure) + (c.qdz10 + c.qdz11 * over) * sine.abs();
        let peak = at.load * self.radius * ((c.qdz6 + c.qdz7 * over) * c.lres + by_camber * sine * c.lkzc);
        let stiffness = c.qbz9 * scale + c.qbz10 * across.stiffness_factor() * across.shape;
        let angle = at.tangent + across.slip_shift + across.force_shift / across.slope;
        let residual = peak * at.friction[1] * cosine * cos_atan(stiffness * equivalent(angle));

        let arm =
            self.radius * (c.ssz1 + c.ssz2 * side / c.fnomin + (c.ssz3 + c.ssz4 * over) * at.camber) * c.ls;
        residual + arm * drive - trail * trailing
    }
}

impl Tyre for Formula {
    fn force(&self, contact: &TyreContact) -> TyreForce {
        let (c, mut at) = (&self.c, self.upright(contact.load));
        [at.ratio, at.tangent] = [contact.slip[0], contact.slip[1] * c.tyreside];
        at.camber = (contact.camber * c.tyreside).within(self.cambers[0], self.cambers[1]);
        let sliding = contact.speed * (at.ratio * at.ratio + at.tangent * at.tangent).sqrt();
        let decay = 1.0 + c.lmuv * sliding / c.longvl.at_least(1.0);
        for way in 0..2 {
            at.friction[way] *= contact.grip[way] / (self.grip[way] * decay);
            at.stiffness[way] *= contact.stiffness[way] / self.stiffness[way];
        }
        let (along, across) = (self.along(&at), self.across(&at));
        let forces = self.combined(&at, &along, &across);
        let scale = contact.load / at.load;
        TyreForce {
            along: forces[0] * scale,
            across: -forces[1] * scale * c.tyreside,
            aligning: self.aligning(&at, &along, &across, forces) * scale * c.tyreside,
        }
    }
}
