//! Making a vehicle's keys fit its glTF model. Whatever the file itself gives is left alone.

mod axles;
mod singles;

pub(super) use axles::{count_axles, tyre_radius};
use fullcircle_sim::{DVec3, PlacedShape, Shape};
use toml::{Table, Value};

use super::header::Model;
use super::measurements::Measurements;
use super::merge::{for_all, get, get_mut, remove};
use super::wheels::Axle;
use crate::aabb::{Aabb, aabb};
use crate::reading::toml_file::number;

/// The centre of mass is at most this share of the height, and of the track, above the datum.
const HEIGHT_SHARE: f64 = 0.4;
const TRACK_SHARE: f64 = 0.45;

struct Fitter<'a> {
    table: &'a mut Table,
    own: &'a Table,
}

/// To the tenth of a millimetre, which also hides any difference between platforms' arithmetic.
fn tidy(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}

fn place(point: DVec3) -> Value {
    point.to_array().map(tidy).to_vec().into()
}

fn entry(key: &str, value: impl Into<Value>) -> Value {
    Table::from_iter([(key.to_owned(), value.into())]).into()
}

impl Fitter<'_> {
    fn is_given(&self, field: &str) -> bool {
        get(self.own, field).or(get(self.own, &for_all(field))).is_some()
    }

    fn number(&self, field: &str) -> Option<f64> {
        number(get(self.table, field)?)
    }

    fn count(&self, list: &str) -> usize {
        get(self.table, list).and_then(Value::as_array).map_or(0, Vec::len)
    }

    fn set(&mut self, field: &str, value: impl Into<Value>) {
        if let Some((parent, key)) = field.rsplit_once('.').filter(|_| !self.is_given(field)) {
            get_mut(self.table, parent)
                .and_then(Value::as_table_mut)
                .map(|parent| parent.insert(key.into(), value.into()));
        }
    }

    fn scale(&mut self, field: &str, by: f64) {
        // A model car's inertias are far below what `tidy` keeps.
        let tidy = |value: f64| if value.abs() < 0.1 { tidy(value * 1e5) / 1e5 } else { tidy(value) };
        self.number(field).inspect(|value| self.set(field, tidy(value * by)));
    }

    /// Moves seats, couplings and the like to the same places on the new body as they had on the old.
    fn move_fittings(&mut self, [old_low, old_high]: Aabb, [low, high]: Aabb) {
        let lists = [("seats", ".at_m"), ("couplings", ".at_m"), ("tow_eyes_m", "")];
        let items = lists.into_iter().flat_map(|(list, key)| {
            (0..self.count(&format!("body.{list}"))).map(move |index| format!("body.{list}.{index}{key}"))
        });
        for field in items
            .chain(["body.intake_m", "body.drawbar_m", "body.ramp.hinge_m"].map(String::from))
            .collect::<Vec<_>>()
        {
            let old = get(self.table, &field).and_then(|value| {
                <[f64; 3]>::try_from(value.as_array()?.iter().filter_map(number).collect::<Vec<_>>()).ok()
            });
            if let Some((old, slot)) = old.filter(|_| !self.is_given(&field)).zip(get_mut(self.table, &field))
            {
                *slot = place(low + (DVec3::from(old) - old_low) / (old_high - old_low) * (high - low));
            }
        }
    }

    /// Around the datum and the shapes that it has before they are fitted, as if none were turned.
    fn old_corners(&self) -> Option<Aabb> {
        let shapes: Vec<PlacedShape> = get(self.table, "body.shapes")?.clone().try_into().ok()?;
        let points = shapes.into_iter().flat_map(|PlacedShape { shape, at_m, .. }| {
            let points = match shape {
                Shape::Box { size_m } => vec![size_m.map(|size| size / -2.0), size_m.map(|size| size / 2.0)],
                Shape::Hull { points_m } => points_m,
                _ => vec![[0.0; 3]],
            };
            points
                .into_iter()
                .map(move |point| DVec3::from(point.map(f64::from)) + DVec3::from(at_m.map(f64::from)))
        });
        Some(aabb(points.chain([DVec3::ZERO]))).filter(|[low, high]| low.cmplt(*high).all())
    }
}

pub(super) fn fit(table: &mut Table, own: &Table, measured: &Measurements, model: Model) {
    let (mut fitter, [low, high]) = (Fitter { table, own }, measured.whole);
    let old = fitter.old_corners().filter(|_| !fitter.is_given("body.shapes"));
    let kept =
        (measured.axles.is_empty() && model.has_wheels()).then(|| fitter.axles_under(measured, old, model));
    let axles = kept.as_ref().unwrap_or(&measured.axles);
    fitter.share_among_three(axles);
    let ground = axles.iter().map(|axle| axle.middle.y - axle.radius).reduce(f64::min).unwrap_or(low.y);
    let middle = axles.first().map_or((low.x + high.x) / 2.0, |axle| axle.middle.x);
    let datum = match singles::sidecar_centre(axles) {
        Some(centre) => {
            fitter.fit_sidecar();
            centre.with_y(ground)
        }
        None => DVec3::new(middle, ground, fitter.balance(axles).unwrap_or((low.z + high.z) / 2.0)),
    };
    old.inspect(|&old| fitter.move_fittings(old, [low.with_y(ground) - datum, high - datum]));
    if !fitter.is_given("body.inertia_kg_m2") {
        remove(fitter.table, "body.inertia_kg_m2");
    }
    if !fitter.is_given("body.product_of_inertia_kg_m2") {
        remove(fitter.table, "body.product_of_inertia_kg_m2");
    }
    let hull = |points: &Vec<DVec3>| {
        entry(
            "shape",
            entry(
                "hull",
                entry("points_m", points.iter().map(|&point| place(point - datum)).collect::<Vec<_>>()),
            ),
        )
    };
    fitter.set("body.shapes", measured.hulls.iter().map(hull).collect::<Vec<_>>());
    let stance = axles::stance(axles, datum).unwrap_or(f64::INFINITY);
    let height = fitter.fit_motorcycle(measured, axles, datum);
    let height = height.unwrap_or((HEIGHT_SHARE * (high.y - ground)).min(TRACK_SHARE * stance));
    fitter.set("body.centre_of_mass_height_m", tidy(height));
    match model {
        Model::Tracked => fitter.fit_tracks(axles, datum),
        Model::Car | Model::Trailer | Model::Plane => fitter.fit_axles(axles, datum),
        _ => {}
    }
    let nodes = |(index, axle): (usize, &Axle)| {
        axle.nodes.clone().into_iter().flatten().take(if fitter.is_single(index) { 1 } else { 2 })
    };
    let look = [
        ("file", measured.file.clone().into()),
        ("scale", measured.scale.into()),
        ("heading_deg", measured.heading_deg.into()),
        ("at_m", place(-datum)),
        ("wheels", axles.iter().enumerate().flat_map(nodes).collect::<Vec<_>>().into()),
    ];
    fitter.set(
        "body.look",
        look.into_iter().map(|(key, value): (&str, Value)| (key.to_owned(), value)).collect::<Table>(),
    );
}
