//! Which custom models a client must have.

use fullcircle::ClientConfig;
use fullcircle::sim::model::{Fields, Model, Models, TickContext, Tyre, TyreContact, TyreForce};
use fullcircle::sim::{KindId, ModelDef, Setting, World};

use crate::setup::*;
use crate::venue::Venue;

struct Mascot;

impl Model for Mascot {
    type State = ();
    type Tick = ();
    type Controls = ();
    fn initial(&self) {}
    fn fields(&self, _: &mut (), _: &mut impl Fields) {}
    fn begin(&self, _: &mut (), _: (), _: &TickContext) {}
    fn is_settled(&self, _: &(), _: &()) -> bool {
        true
    }
}

fn models(version: u32) -> Models {
    Models::default().with_builder("mascot", version, |_, _| Ok(Mascot))
}

fn car_with_mascot() -> ModelDef {
    let ModelDef::Car(mut car) = car_park().definitions.remove(0).model else { panic!("it is no car") };
    car.body.parts.push(serde_json::from_str(r#"{"name": "dog", "behaviour": "mascot"}"#).unwrap());
    ModelDef::Car(car)
}

/// The server has the model either way.
fn world(uses_mascot: bool) -> World {
    let mut def = car_park();
    if uses_mascot {
        def.definitions[0].model = car_with_mascot();
    }
    World::new(Setting::with_models(def, models(1)).unwrap())
}

fn venue_with_three(uses_mascot: bool) -> Venue {
    with_three(world(uses_mascot), models)
}

/// Client 0 lacks the model, 1 has it, and 2 has another version.
fn with_three(world: World, models: impl Fn(u32) -> Models) -> Venue {
    let mut venue = Venue::new(world);
    for (id, models) in (0..).zip([Models::default(), models(1), models(2)]) {
        let mut config = ClientConfig::default();
        config.models = models;
        venue.connect_as(id.into(), id, config);
    }
    venue
}

#[track_caller]
fn assert_only_the_right_version_plays(venue: &Venue) {
    venue.assert_drives(1);
    assert!(venue.reason(0).unwrap().starts_with("the client lacks the model \"mascot\""));
    assert!(venue.reason(2).unwrap().contains("version 1 of the model \"mascot\""));
}

#[test]
fn a_model_that_no_kind_uses_is_not_needed() {
    let mut venue = venue_with_three(false);
    venue.run(2.0);
    (0..3).for_each(|id| venue.assert_drives(id));
}

#[test]
fn a_model_that_a_kind_uses_is_needed() {
    let mut venue = venue_with_three(true);
    venue.run(2.0);
    assert_eq!(venue.story(), ["0 incompatible", "2 incompatible", "1 joined"]);
    assert_only_the_right_version_plays(&venue);
}

struct Linear;

impl Tyre for Linear {
    fn force(&self, contact: &TyreContact) -> TyreForce {
        let [along, across] = contact.slip.map(|slip| contact.load * (20.0 * slip).clamp(-1.0, 1.0));
        TyreForce { along, across, aligning: 0.0 }
    }
}

#[test]
fn a_tyre_that_a_kind_uses_is_needed_as_a_model_is() {
    let models = |version| Models::default().with_tyre_builder("mascot", version, |_| Ok(Linear));
    let mut def = car_park();
    let ModelDef::Car(car) = &mut def.definitions[0].model else { panic!("it is no car") };
    (car.axles[0].tyre.behaviour, car.axles[0].tyre.sliding_grip) = (Some("mascot".into()), 0.0);
    let formula = r#"{"fittyp": 6, "fnomin": 3000, "pcx1": 1.6, "pdx1": 1, "pkx1": 20, "pcy1": 1.3, "pdy1": 1, "pky1": -20, "pky2": 2}"#;
    (car.axles[1].tyre.formula, car.axles[1].tyre.sliding_grip) =
        (serde_json::from_str(formula).unwrap(), 0.0);
    let mut venue = with_three(World::new(Setting::with_models(def, models(1)).unwrap()), models);
    venue.run(2.0);
    assert_only_the_right_version_plays(&venue);
}

#[test]
fn a_new_match_that_uses_a_model_drops_players_and_newcomers_who_lack_it() {
    let stories = [
        (0.1, ["0 incompatible", "2 incompatible", "1 joined"]),
        (1.0, ["0 left", "2 left", "1 joined again"]),
    ];
    for (seconds, story) in stories {
        let mut venue = venue_with_three(false);
        venue.run(seconds);
        venue.events.clear();
        venue.change_level(world(true));
        venue.run(2.0);
        assert_eq!(venue.story(), story);
        assert!(venue.reason(0).unwrap().contains("mascot") && venue.reason(2).unwrap().contains("mascot"));
        assert!(venue.client(1).view().own().is_some());
        // And the next match needs it no more.
        venue.change_level(world(false));
        venue.connect(3, 3);
        venue.run(2.0);
        assert!(venue.client(3).view().own().is_some());
    }
}

#[test]
fn a_redefinition_that_brings_in_a_model_drops_those_who_lack_it_and_keeps_out_more() {
    let mut venue = venue_with_three(false);
    venue.run(1.0);
    venue.events.clear();
    venue.server.redefine(KindId(0), car_with_mascot()).unwrap();
    venue.connect(3, 3);
    venue.run(1.0);
    assert_eq!(venue.story(), ["0 left a car", "2 left a car", "3 incompatible"]);
    assert!(venue.reason(0).unwrap().contains("mascot") && venue.client(1).view().own().is_some());
}
