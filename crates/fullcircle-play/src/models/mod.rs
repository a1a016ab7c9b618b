//! A model for every entity.

mod aircraft;
mod belts;
mod best_lap;
mod boats;
mod cars;
mod damage;
mod design;
mod fittings;
mod imported;
mod looks;
mod motion;
mod motorcycles;
mod overlays;
mod people;
mod props;
mod racers;
pub mod reader;
mod tracked;
mod trucks;

use std::collections::BTreeMap;

use bevy::prelude::*;
use design::{Design, datum_depth};
use fullcircle::sim::{Definition, EntityId, Kind, KindId, ModelDef};
use fullcircle_bevy::{Drawn, GameView, Networked};
use fullcircle_sandbox::ball::Team;
pub use looks::Looks;
use looks::WheelLook;
use motion::{Motion, Part};
pub use overlays::{Overlays, tier_colour};

use crate::contest::{Contest, team_coat};
use crate::mesh::{Coat, Finish, Finishes};

/// Above a seat, in metres.
pub const EYE_HEIGHT: f32 = 0.6;
const LIVERIES: [u32; 8] = [0xc8231a, 0x1d5fb8, 0xe9a11b, 0x1d8560, 0xd9dcdf, 0xe0561a, 0x1b8fb0, 0x6a3fa6];
const DRABS: [u32; 2] = [0x59653f, 0xa08e66];
/// So that a crowd coming into view does not stall a frame.
const VEHICLES_A_FRAME: usize = 2;

/// On a networked entity: its model, the stage of damage and the team that this shows, and whether it must be made again anyway.
#[derive(Component)]
struct Modelled {
    model: Entity,
    stage: u8,
    team: Option<Team>,
    is_stale: bool,
}

/// Loose objects of one kind share their meshes.
type SharedMeshes = BTreeMap<KindId, (Definition, Vec<(Finish, Handle<Mesh>)>)>;

pub fn plugin(app: &mut App) {
    let models = (looks::keep_loading, build_models, (motion::animate, belts::run)).chain();
    app.init_resource::<Finishes>()
        .init_resource::<Overlays>()
        .add_systems(Startup, looks::start_loading)
        .add_systems(Update, (best_lap::capture.pipe(best_lap::show), best_lap::build).chain())
        .add_systems(Update, (models, overlays::toggle, overlays::colour_tiers, overlays::show_ghost));
}

fn design(kind: &Kind, id: EntityId, team: Option<Team>) -> Design {
    let (mut design, model, number) = (Design::default(), &kind.definition().model, id.0 as usize);
    let paint = match model {
        ModelDef::Tracked(_) => Coat::new(Finish::Matt, DRABS[number % DRABS.len()]),
        _ => Coat::new(Finish::Gloss, LIVERIES[number % LIVERIES.len()]),
    };
    let paint = team.map_or(paint, team_coat);
    match model {
        ModelDef::Car(def) => cars::car(&mut design, kind, def, paint),
        ModelDef::Trailer(def) => trucks::trailer(&mut design, kind, def, paint),
        ModelDef::Tracked(def) => tracked::build(&mut design, kind, def, paint),
        ModelDef::Helicopter(def) => aircraft::helicopter(&mut design, kind, def, paint),
        ModelDef::Plane(def) => aircraft::plane(&mut design, kind, def, paint),
        ModelDef::Boat(def) => boats::build(&mut design, kind, def, paint),
        ModelDef::Character(def) => people::walker(&mut design, def),
        ModelDef::Custom(_) => design.plain(kind, paint),
        _ => props::build(&mut design, kind),
    }
    model.body().inspect(|body| fittings::equip(&mut design, kind, body, paint));
    design
}

type Subject<'a> = (Entity, Ref<'a, Networked>, Ref<'a, Drawn>, Option<&'a mut Modelled>);

fn build_models(
    mut commands: Commands,
    (source, looks, finishes): (GameView, Res<Looks>, Res<Finishes>),
    contest: Res<Contest>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut entities: Query<Subject>,
    mut shared: Local<SharedMeshes>,
) {
    let mut room = VEHICLES_A_FRAME;
    for (owner, networked, drawn, mut modelled) in &mut entities {
        let Some(kind) = source.kind(&networked) else { continue };
        let stage = kind.damage(&drawn.state).filter(|_| !kind.is_walker()).map_or(0, damage::stage);
        let team = contest.team_of(networked.id);
        if let Some(modelled) = &mut modelled {
            modelled.is_stale |= networked.is_changed()
                || looks.is_changed()
                || (modelled.stage, modelled.team) != (stage, team);
        }
        let is_shared = matches!(
            kind.definition().model,
            ModelDef::Prop(_) | ModelDef::Projectile(_) | ModelDef::Pickup(_)
        );
        if modelled.as_ref().is_some_and(|modelled| !modelled.is_stale) || (room == 0 && !is_shared) {
            continue;
        }
        room -= usize::from(!is_shared);
        modelled.inspect(|modelled| commands.entity(modelled.model).despawn());
        let rest = Transform::from_translation(Vec3::NEG_Y * datum_depth(kind));
        let model = commands.spawn((Part::bundle(owner, Motion::Body, rest), ChildOf(owner))).id();
        commands
            .entity(owner)
            .insert((Modelled { model, stage, team, is_stale: false }, Visibility::Inherited));
        if let Some(scene) = looks.of_kind(kind) {
            let wheels = looks.wheels_of(kind);
            if matches!(wheels, WheelLook::Stock) {
                for (motion, rest, kit) in design(kind, networked.id, team).moving {
                    if matches!(motion, Motion::Wheel(_)) {
                        finishes.attach(
                            &mut commands.spawn((Part::bundle(owner, motion, rest), ChildOf(model))),
                            &kit.bake(&mut meshes),
                        );
                    }
                }
            }
            imported::fit(&mut commands, [owner, model], kind, scene, wheels);
        } else if is_shared {
            shared.retain(|id, (definition, _)| *id != networked.kind || definition == kind.definition());
            let make =
                || (kind.definition().clone(), design(kind, networked.id, team).body.bake(&mut meshes));
            finishes
                .attach(&mut commands.entity(model), &shared.entry(networked.kind).or_insert_with(make).1);
        } else {
            let Design { mut body, moving } = design(kind, networked.id, team);
            damage::batter(&mut body, stage);
            finishes.attach(&mut commands.entity(model), &body.bake(&mut meshes));
            for (motion, rest, mut kit) in moving {
                if matches!(motion, Motion::Turret | Motion::Barrel | Motion::Ramp) {
                    damage::batter(&mut kit, stage);
                }
                finishes.attach(
                    &mut commands.spawn((Part::bundle(owner, motion, rest), ChildOf(model))),
                    &kit.bake(&mut meshes),
                );
            }
            if matches!(kind.definition().model, ModelDef::Tracked(_)) {
                commands.spawn((
                    belts::Belts::new(owner),
                    Transform::from_translation(-rest.translation),
                    ChildOf(model),
                ));
            }
        }
    }
}
