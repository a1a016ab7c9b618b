//! Building a kind from its definition.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use parry3d::bounding_volume::BoundingVolume;

use super::Kind;
use super::reads::check_shared_controls;
use crate::chassis::{BodyType, Chassis};
use crate::check::{self, Checked, Under, count_in_range, in_range, require};
use crate::collision::shape::Collider;
use crate::collision::{Skeleton, Struts};
use crate::dynamics::Gyroscope;
use crate::level::WATER_DENSITY;
use crate::model::{AnyModel, Models, Module, PackedAngles, PartDef, ProductDef, Reads, Settings, Setup};
use crate::state::zones::ZoneState;
use crate::state::{Equipment, Field, Role, tuning};
use crate::{DefError, Definition, EntityId, Input, Schema, Vec3};

/// The most fields that a kind's custom models have between them, so that a state fits a datagram.
const MOST_CUSTOM_FIELDS: usize = 96;

/// The controls of one seat, as its models claim them.
#[derive(Default)]
struct Station {
    axes: Vec<Field>,
    buttons: usize,
}

struct KindBuilder<'a> {
    definition: &'a Definition,
    models: &'a Models,
    chassis: Chassis,
    /// Until the end, each one's `station` is its seat.
    modules: Vec<Module>,
    stations: BTreeMap<u8, Station>,
    fields: Vec<(Field, i64)>,
    products: Vec<ProductDef>,
    tyres: BTreeSet<&'static str>,
    reads: Reads,
}

impl Kind {
    /// `reshape` changes the body once its models are fitted.
    pub(super) fn build(
        definition: &Definition,
        models: &Models,
        has_zones: bool,
        reshape: &dyn Fn(&mut Chassis),
    ) -> Checked<Self> {
        check::name("name", &definition.name)?;
        let mut builder = KindBuilder::new(definition, models)?;
        let parts = definition.model.parts();
        let list = if definition.model.body().is_some() { "body.parts" } else { "parts" };
        count_in_range(list, parts.len(), 0..=16)?;
        for (index, part) in parts.iter().enumerate() {
            builder.add_part(index as u8, part).under_item(list, index)?;
        }
        reshape(&mut builder.chassis);
        let read = std::mem::take(&mut builder.reads.fields);
        // So that a definition which reads them works in any level, and in none.
        let reads_zones = read.iter().any(|(path, _)| ZoneState::has_field(path));
        let mut kind = builder.finish(has_zones || reads_zones);
        check_names(&kind.schema, list)?;
        kind.fields_read = read.iter().map(|field| kind.find_read(field, list)).collect::<Checked<_>>()?;
        if kind.chassis.must_float {
            let most = kind.buoyancy_mesh().volume_below(kind.extent.maxs.y)
                * kind.chassis.watertight
                * WATER_DENSITY;
            let sinks = format_args!(
                "it would sink; use under {most:.0}, or larger shapes, or raise body.watertight towards 1"
            );
            require(kind.mass() < most, "body.mass_kg", sinks)?;
        }
        Ok(kind)
    }
}

/// Fields are matched by name when a kind is redefined, so a custom model may not repeat one, or take one of the
/// body's or the fittings'. `parts` is what the definition calls its list of them.
fn check_names(schema: &Schema, parts: &str) -> Checked {
    let mut names = BTreeSet::new();
    let Some(field) = schema.fields().iter().find(|field| !names.insert(field.key())) else { return Ok(()) };
    let taken = Err(DefError::new("behaviour", format_args!("the name of its field {field} is taken")));
    match field.owner {
        Some(part) => taken.under_item(parts, part.into()),
        None => taken,
    }
}

impl<'a> KindBuilder<'a> {
    /// With its body and its own model, and no parts.
    fn new(definition: &'a Definition, models: &'a Models) -> Checked<Self> {
        let chassis = definition.model.chassis()?;
        // Every vehicle has the buttons of its equipment, whatever its model reads.
        let stations = definition.model.body().map(|_| (0, Station::default())).into_iter().collect();
        let (modules, fields, products, tyres, reads) = Default::default();
        let mut builder =
            Self { definition, models, chassis, modules, stations, fields, products, tyres, reads };
        if let Some(def) = definition.model.custom() {
            builder.add_custom(&def.behaviour, &def.settings, None)?;
        }
        let model = definition.model.built_in_model(&mut builder.setup(None))?;
        builder.add(model, None, None).map(|()| builder)
    }

    fn setup(&mut self, part: Option<(u8, &PartDef)>) -> Setup<'_> {
        let Definition { name, model } = self.definition;
        Setup {
            first_probe: self.chassis.probes.len(),
            chassis: &mut self.chassis,
            products: &mut self.products,
            models: self.models,
            tyres: &mut self.tyres,
            height: model.body().map_or(0.0, |body| body.centre_of_mass_height_m),
            path: part.map_or_else(|| name.clone(), |(_, part)| format!("{name}/{}", part.name)),
            part: part.map(|(index, _)| index),
            reads: &mut self.reads,
        }
    }

    fn add_part(&mut self, index: u8, part: &PartDef) -> Checked {
        check::name("name", &part.name)?;
        let is_new = self.modules.iter().all(|module| module.part.as_ref() != Some(&part.name));
        require(is_new, "name", "it is taken; choose another")?;
        in_range("seat", usize::from(part.seat), 0..=self.chassis.fittings.seats.len().saturating_sub(1))?;
        self.add_custom(&part.behaviour, &part.settings, Some((index, part)))
    }

    fn add_custom(&mut self, behaviour: &str, settings: &Settings, part: Option<(u8, &PartDef)>) -> Checked {
        let (registered, model) = self.models.build(behaviour, settings, &mut self.setup(part))?;
        let axes = model.controls().0.iter().flat_map(|axis| axis.fields());
        model
            .declare()
            .into_iter()
            .map(|(field, _)| field)
            .chain(axes)
            .try_for_each(|field| field.check())?;
        self.add(model, Some(registered), part)?;
        let custom = self.modules.iter().filter(|module| module.registered.is_some());
        let fits = custom.map(|module| module.fields.len()).sum::<usize>() <= MOST_CUSTOM_FIELDS;
        require(
            fits,
            "behaviour",
            format_args!("a kind's custom models have over {MOST_CUSTOM_FIELDS} fields"),
        )
    }

    fn add(
        &mut self,
        model: Arc<dyn AnyModel>,
        registered: Option<&'static str>,
        part: Option<(u8, &PartDef)>,
    ) -> Checked {
        let owned = |mut field: Field| {
            field.owner = part.map(|(index, _)| index);
            field
        };
        let (own_axes, own_buttons) = model.controls();
        let (mut seat, mut axes, mut buttons) = (0, 0..0, 0..0);
        let (shares_controls, mut packed) = (std::mem::take(&mut self.reads.shares_controls), None);
        if let Some(vehicle) = self.modules.first().filter(|_| shares_controls) {
            let is_drivers = part.is_none_or(|(_, part)| part.seat == 0);
            require(is_drivers, "seat", "it shares the driver's controls, so leave its seat out")?;
            check_shared_controls(&*vehicle.model, &*model)?;
            (axes, buttons, packed) = (vehicle.axes.clone(), vehicle.buttons.clone(), vehicle.packed);
        } else if own_axes.len() + own_buttons.len() > 0 {
            let has_seat = part.is_none() || !self.definition.model.is_prop();
            require(
                has_seat,
                "behaviour",
                "it has controls, and a loose object has no seat to work them from",
            )?;
            seat = part.map_or(0, |(_, part)| part.seat);
            let station = self.stations.entry(seat).or_default();
            (axes.start, buttons.start) = (station.axes.len(), Equipment::BUTTONS + station.buttons);
            let mut bytes: Vec<_> = own_axes.iter().flat_map(|axis| axis.fields()).map(owned).collect();
            let is_tight = bytes.len() <= Input::AXES && axes.start + bytes.len() > Input::AXES;
            packed = PackedAngles::find(own_axes).filter(|_| is_tight);
            packed.inspect(|packed| packed.reorder(&mut bytes));
            station.axes.extend(bytes);
            station.buttons += own_buttons.len();
            (axes.end, buttons.end) = (station.axes.len(), Equipment::BUTTONS + station.buttons);
            let crowded = format_args!(
                "seat {seat} would need {} axes and {} buttons, and has 8 and 12",
                axes.end, station.buttons
            );
            let field = if part.is_some() { "seat" } else { "behaviour" };
            require(axes.end <= Input::AXES && buttons.end <= 16, field, crowded)?;
        }
        let first = self.fields.len();
        self.fields.extend(model.declare().into_iter().map(|(field, value)| (owned(field), value)));
        self.modules.push(Module {
            model,
            registered,
            part: part.map(|(_, part)| part.name.clone()),
            values: first..self.fields.len(),
            fields: self.fields[first..].iter().map(|(field, _)| *field).collect(),
            probes: self.modules.last().map_or(0, |last| last.probes.end)..self.chassis.probes.len(),
            products: self.modules.last().map_or(0, |last| last.products.end)..self.products.len(),
            station: seat.into(),
            axes,
            buttons,
            packed,
            shares_controls,
        });
        Ok(())
    }

    fn finish(self, has_zones: bool) -> Kind {
        let Self { definition, mut chassis, mut modules, stations, mut fields, products, tyres, .. } = self;
        let mut safe_inputs = vec![Input::default(); stations.len().max(1)];
        for module in &mut modules {
            module.station = stations.keys().filter(|&&seat| usize::from(seat) < module.station).count();
            safe_inputs[module.station] =
                module.insert(safe_inputs[module.station], module.model.safe_input());
        }
        let is_driven = !stations.is_empty();
        let stations = stations.into_iter().map(|(seat, Station { mut axes, buttons })| {
            let field = Field::whole("buttons", "", 0, (1 << (Equipment::BUTTONS + buttons)) - 1);
            axes.push(if seat == 0 { field } else { field.of_part(seat.into()) });
            (seat, axes)
        });
        let is_tunable = definition.model.body().is_some() || chassis.body_type == BodyType::Character;
        let tuning_at = is_tunable.then_some(fields.len());
        fields.extend(tuning::FIELDS.into_iter().zip(tuning::NEUTRAL).filter(|_| is_tunable));
        let zones_at = (has_zones && chassis.body_type.meets_level()).then_some(fields.len());
        let zone_fields = ZoneState::fields(is_driven).filter(|_| zones_at.is_some());
        fields.extend(zone_fields.map(|field| (field, 0)));
        let serial = Field::counter("made", Role::Serial, EntityId::SERIAL_BITS);
        let rest = (!products.is_empty()).then_some(serial).into_iter().chain(chassis.fittings.declare());
        fields.extend(rest.map(|field| (field, 0)));
        let schema = Schema::new(
            stations.collect(),
            fields,
            modules.iter().filter_map(|module| module.part.clone()).collect(),
        );

        let solid = Collider::extent(&chassis.colliders);
        let extent =
            chassis.silhouette.as_ref().map_or(solid, |all| Collider::extent(std::slice::from_ref(all)));
        let mut reach = chassis.fittings.ramp.as_ref().map_or(extent, |ramp| extent.merged(&ramp.sweep()));
        for probe in &chassis.probes {
            reach.take_point(probe.origin);
            reach.take_point(probe.origin - Vec3::Y * probe.length);
            reach = probe.wheel.map_or(reach, |wheel| reach.merged(&wheel.bounds()));
        }
        let wheels = || chassis.probes.iter().filter_map(|probe| probe.wheel);
        let is_steering = |field: &Field| field.key() == ("steering", None, None);
        let hit_points = definition.model.damage().map(|damage| damage.hit_points);
        let is_health = |field: &Field| field.key() == Field::damage("body_damage").key();
        let is_counter = |index: &usize| {
            matches!(schema.fields()[*index].role, Role::Event | Role::Subject | Role::Zone | Role::Serial)
        };
        Kind {
            definition: definition.clone(),
            smallest_wheel: wheels().map(|wheel| wheel.radius).min_by(f32::total_cmp),
            steering: schema
                .fields()
                .iter()
                .position(is_steering)
                .filter(|_| wheels().any(|wheel| wheel.steer != 0.0)),
            health: schema.fields().iter().position(is_health).zip(hit_points),
            counters: (0..schema.fields().len()).filter(is_counter).collect(),
            tuning_at: tuning_at.map(|at| schema.models_at + at),
            zones_at: zones_at.map(|at| schema.models_at + at),
            schema,
            safe_inputs,
            inverse_inertia: chassis.inverse_inertia(),
            gyroscope: Gyroscope::of(&chassis),
            struts: Struts::all(&chassis.probes),
            skeleton: Skeleton::new(&chassis.colliders),
            postures: None,
            is_plain: !matches!(chassis.body_type, BodyType::Projectile | BodyType::Sensor)
                && chassis.sensor_radius == 0.0,
            chassis,
            extent,
            reach,
            radius: (reach.center().abs() + reach.half_extents()).length(),
            buoyancy_mesh: OnceLock::new(),
            paths: OnceLock::new(),
            fields_read: Vec::new(),
            modules: modules.into(),
            tyres: tyres.into_iter().collect(),
            wanted: products,
            products: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::car::CarDef;
    use crate::model::{CustomDef, Fields, Model, TickContext};
    use crate::vehicle::{BodyDef, RampDef};
    use crate::{ModelDef, Shape};

    struct OneField(Field);

    impl Model for OneField {
        type State = i32;
        type Tick = ();
        type Controls = ();

        fn initial(&self) -> i32 {
            0
        }

        fn fields(&self, value: &mut i32, fields: &mut impl Fields) {
            fields.whole(self.0, value);
        }

        fn begin(&self, _: &mut i32, (): (), _: &TickContext) {}

        fn is_settled(&self, _: &i32, (): &()) -> bool {
            true
        }
    }

    #[test]
    fn a_custom_vehicle_cannot_name_a_field_as_its_body_or_its_ramp_does() {
        let ramp = RampDef { width_m: 1.0, length_m: 1.0, travel_s: 1.0, ..RampDef::default() };
        let body = BodyDef { ramp: Some(ramp), ..BodyDef::new(200.0, 0.5, vec![Shape::default().into()]) };
        let def = CustomDef { behaviour: "one".into(), body, ..CustomDef::default() };
        let barge = Definition::new("barge", ModelDef::Custom(def.into()));
        let declaring = |field: Field| {
            barge.check_with(&Models::default().with_builder("one", 1, move |_, _| Ok(OneField(field))))
        };
        let named = |name: &'static str| Field::whole(name, "", 0, 1);
        declaring(named("hatch")).unwrap();
        for field in [named("ramp"), named("velocity").of_part(1), named("body_damage")] {
            assert_eq!(declaring(field).unwrap_err().field, "behaviour", "{field}");
        }
    }

    #[test]
    fn a_car_with_one_axle_is_told_how_many_it_can_have() {
        let mut car: CarDef = serde_json::from_str(include_str!("../determinism/platform/car.json")).unwrap();
        car.axles.truncate(1);
        let error = Definition::new("car", ModelDef::Car(car.into())).check().unwrap_err();
        assert!(error.field == "axles" && error.problem.ends_with("give 2 to 16"), "{error}");
    }
}
