//! A save whose definitions were changed in play, or have been changed or renamed since.

use fullcircle::save::{Reconciled, SaveError};
use fullcircle::sim::{KindId, ModelDef, SettingDef};
use fullcircle::{ClientId, Server};
use fullcircle_assets::preset;

use crate::setup::*;

const SALOON: KindId = KindId(0);
const FUELLED: &str = "[[body.parts]]\nname = \"tank\"\nbehaviour = \"fuel\"\nsettings.lasts_s = 60";

fn model(server: &Server) -> &ModelDef {
    &server.world().setting().def().definitions[0].model
}

fn loading(lines: &str) -> SettingDef {
    yard_with(|def| def.definitions[0].model = saloon(lines))
}

#[test]
fn a_redefinition_outlasts_restarts_and_reaches_those_who_join() {
    let mut server = start(yard());
    let car = park(&mut server, 0.0, 0.0);
    server.redefine(SALOON, saloon("body.mass_kg = 900")).unwrap();
    server.redefine(SALOON, saloon(FUELLED)).unwrap();
    server.set_field(car, "tank.level", 0.25).unwrap();
    assert!(is_for(&server, yard()));
    let mut again = restart(&restart(&server, yard()), yard());
    assert!(again.reconciled().is_empty() && *model(&again) == saloon(FUELLED));
    assert_eq!(again.world().hash(), server.world().hash());
    let client = join(&mut again, ClientId(1), Default::default());
    assert_eq!(client.setting().unwrap().def().definitions[0].model, saloon(FUELLED));
}

#[test]
fn a_file_that_was_edited_since_wins_over_a_redefinition() {
    let mut server = start(yard());
    server.redefine(SALOON, saloon("body.mass_kg = 900")).unwrap();
    let again = restart(&server, loading("body.mass_kg = 2000"));
    assert!(
        *model(&again) == saloon("body.mass_kg = 2000") && !is_for(&server, loading("body.mass_kg = 2000"))
    );
    assert!(matches!(again.reconciled(), [Reconciled::RedefinitionDropped { kind, .. }] if kind == "saloon"));

    // Once the file has caught up with it, it is the file's to change, even back again.
    let caught_up = restart(&server, loading("body.mass_kg = 900"));
    assert!(caught_up.reconciled().is_empty());
    assert_eq!(*model(&restart(&caught_up, yard())), yard().definitions[0].model);
}

#[test]
fn a_file_that_was_reloaded_and_then_put_back_wins_too() {
    let mut server = start(yard());
    server.redefine(SALOON, saloon("body.mass_kg = 2000")).unwrap();
    server.reload_definition(SALOON, saloon("body.mass_kg = 900")).unwrap();
    assert_eq!(*model(&restart(&server, yard())), yard().definitions[0].model);
}

#[test]
fn a_field_that_is_gained_is_no_loss_and_one_that_is_dropped_is() {
    let mut server = start(yard());
    park(&mut server, 0.0, 0.0);
    assert!(is_for(&server, loading(FUELLED)));
    let fuelled = restart(&server, loading(FUELLED));
    assert!(!is_for(&fuelled, yard()));
    assert_eq!(
        report(&restart(&fuelled, yard()))[0],
        "dropped or rounded the fields [\"tank.level\"] of \"saloon\""
    );
}

#[test]
fn a_save_opens_after_a_vehicle_is_renamed() {
    let mut server = start(yard());
    park(&mut server, 0.0, 0.0);
    server.redefine(SALOON, saloon("body.mass_kg = 900")).unwrap();
    let renamed = || yard_with(|def| def.definitions[0].name = "sedan".into());
    assert!(
        matches!(open(save_of(&server), renamed()), Err(SaveError::UnknownKind(name)) if name == "saloon")
    );
    let again = open(save_of(&server).renaming("saloon", "sedan"), renamed()).unwrap();
    assert!(again.world().hash() == server.world().hash() && model(&again) == model(&server));
    // The flag may stay on.
    assert!(open(save_of(&again).renaming("saloon", "sedan"), renamed()).unwrap().reconciled().is_empty());
}

#[test]
fn two_names_can_be_swapped_and_the_levels_props_follow() {
    let mut server = start(yard());
    park(&mut server, 0.0, 0.0);
    let swapped = yard_with(|def| {
        (def.definitions[0].name, def.definitions[1].name) = ("crate".into(), "saloon".into());
        def.level.props.iter_mut().for_each(|prop| prop.kind = "saloon".into());
    });
    let again =
        open(save_of(&server).renaming("saloon", "crate").renaming("crate", "saloon"), swapped).unwrap();
    assert!(again.reconciled().is_empty() && again.world().hash() == server.world().hash());
}

#[test]
fn a_shell_in_flight_follows_its_guns_name_and_goes_with_its_gun() {
    let armed = |name: &str| {
        yard_with(|def| {
            def.definitions.push(preset("tank").unwrap());
            def.definitions[2].name = name.into();
        })
    };
    let mut server = start(armed("tank"));
    let shell = server.world().setting().kinds()[3].name().to_owned();
    put_asleep(&mut server, &shell, at(0.0, 30.0, 0.0));
    let again = open(save_of(&server).renaming("tank", "panzer"), armed("panzer")).unwrap();
    assert_eq!(again.world().hash(), server.world().hash());
    assert_eq!(restart(&server, yard()).reconciled(), [Reconciled::ProjectilesDropped(shell)]);
}
