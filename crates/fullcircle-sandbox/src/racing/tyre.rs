//! How a tyre's grip and softness change with its load.

use fullcircle::sim::car::{TyreDef, TyreRig};
use fullcircle::sim::model::Models;

/// A tyre is listed at this many loads, half of its standing load apart.
const LOADS: usize = 17;
/// Its first slope is measured at this slip angle each way, in radians, and at this speed in metres a second.
const SMALL_SLIP: f32 = 0.01;
const RIG_SPEED: f32 = 30.0;
/// Camber thrust is measured at this lean each way, in radians.
const LEAN: f32 = 0.08;

/// One tyre at one load, on dry asphalt.
#[derive(Clone, Copy)]
pub(super) struct Loaded {
    /// Peak force over load, along the wheel and across it.
    pub grip: [f64; 2],
    /// The slip angle at which it would have all its grip, if force kept its first slope.
    pub slip_scale: f64,
}

pub(super) struct TyreTable {
    standing_load: f64,
    rows: [Loaded; LOADS],
    /// The side force over load that it loses in a bend, for each radian that it leans outwards.
    pub camber_loss: f64,
}

impl TyreTable {
    /// `standing_load` is in newtons.
    pub fn new(tyre: &TyreDef, standing_load: f64, models: &Models) -> Self {
        let standing = standing_load as f32;
        // The simple tyre loses grip and stiffness alike under load. A real one goes soft much sooner.
        let is_simple = tyre.formula.is_none() && tyre.behaviour.is_none();
        let rig = if is_simple { None } else { TyreRig::new(tyre, standing, models).ok() };
        let row = |step: usize| {
            let load = (step as f32 / 2.0).max(0.01) * standing;
            let grip = tyre.grip_at(load, standing);
            let measured = rig.as_ref().map(|rig| {
                let [left, right] = [-SMALL_SLIP, SMALL_SLIP]
                    .map(|angle| rig.measure(load, [0.0, angle], 0.0, RIG_SPEED).across);
                (grip[1] * load * 2.0 * SMALL_SLIP / (right - left).abs().max(1e-6)).clamp(0.005, 0.5)
            });
            let slip_scale = measured.unwrap_or(tyre.grip[1] / tyre.stiffness[1]);
            Loaded { grip: grip.map(f64::from), slip_scale: slip_scale.into() }
        };
        let rows: [Loaded; LOADS] = std::array::from_fn(row);
        let camber_loss = rig.map_or(tyre.camber_stiffness, |rig| {
            let force =
                |slip: f64, lean: f32| rig.measure(standing, [0.0, slip as f32], lean, RIG_SPEED).across;
            let spread = |slip: f64| (force(slip, LEAN) - force(slip, -LEAN)).abs() / (2.0 * LEAN * standing);
            spread(rows[2].slip_scale).midpoint(spread(-rows[2].slip_scale))
        });
        Self { standing_load, rows, camber_loss: camber_loss.into() }
    }

    pub fn at(&self, load: f64) -> Loaded {
        let place = (2.0 * load / self.standing_load).clamp(0.0, LOADS as f64 - 1.001);
        let (low, high) = (self.rows[place as usize], self.rows[place as usize + 1]);
        let mix = |low: f64, high: f64| low + (high - low) * place.fract();
        Loaded {
            grip: [0, 1].map(|way| mix(low.grip[way], high.grip[way])),
            slip_scale: mix(low.slip_scale, high.slip_scale),
        }
    }
}
