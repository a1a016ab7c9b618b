//! Fitting a glTF scene to its entity.

use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use fullcircle::sim::{Kind, ModelDef};
use fullcircle_bevy::ToBevy;

use super::fittings::hubs;
use super::looks::WheelLook;
use super::motion::{Motion, Part};

/// Adds a scene to a model, and gives its wheels to the parts that turn them.
pub fn fit(
    commands: &mut Commands,
    [owner, model]: [Entity; 2],
    kind: &Kind,
    scene: Handle<WorldAsset>,
    wheels: WheelLook,
) {
    let definition = &kind.definition().model;
    let look = definition.body().and_then(|body| body.look.clone());
    let place = match (&look, definition, kind.solids().next()) {
        (Some(look), ..) => Transform {
            translation: look.at_m.into(),
            rotation: Quat::from_rotation_y(look.heading_deg.to_radians()),
            scale: Vec3::splat(look.scale),
        },
        (_, ModelDef::Prop(def), Some(solid)) => {
            Transform::from_translation(solid.position.to_bevy() - Vec3::from(def.shapes[0].at_m))
        }
        _ => Transform::IDENTITY,
    };
    let mut names = look.map(|look| look.wheels).unwrap_or_default();
    let (places, hubs) = (definition.wheels(), hubs(definition));
    // A wheel by itself may be written as an axle of two, and is drawn once.
    let is_twin = |index: usize| index > 0 && names.get(index).is_some_and(|name| *name == names[index - 1]);
    match wheels {
        WheelLook::InBody | WheelLook::Stock => {}
        WheelLook::Set(set) => {
            place_scene(commands, [owner, model], set, place, std::mem::take(&mut names), hubs.clone())
        }
        WheelLook::One(wheel, sides) => {
            for (index, hub) in hubs.iter().copied().enumerate().filter(|&(index, _)| !is_twin(index)) {
                let part = Part::bundle(owner, Motion::Wheel(index), Transform::from_translation(hub));
                commands.spawn((part, ChildOf(model))).with_child((
                    WorldAssetRoot(wheel.clone()),
                    sides[usize::from(places[index].right_m > 0.0)],
                ));
            }
        }
    }
    place_scene(commands, [owner, model], scene, place, names, hubs);
}

/// Adds a scene whose nodes of these names are wheels, with these hubs.
fn place_scene(
    commands: &mut Commands,
    [owner, model]: [Entity; 2],
    scene: Handle<WorldAsset>,
    place: Transform,
    names: Vec<String>,
    hubs: Vec<Vec3>,
) {
    let wheels = names.into_iter().zip(hubs).enumerate();
    let wheels: Vec<_> = wheels
        .map(|(index, (name, hub))| {
            (
                name,
                hub,
                commands
                    .spawn((
                        Part::bundle(owner, Motion::Wheel(index), Transform::from_translation(hub)),
                        ChildOf(model),
                    ))
                    .id(),
            )
        })
        .collect();
    commands.spawn((WorldAssetRoot(scene), place, ChildOf(model))).observe(
        move |ready: On<WorldInstanceReady>,
              mut commands: Commands,
              children: Query<&Children>,
              nodes: Query<(&Transform, &ChildOf, Option<&Name>)>| {
            for (name, hub, part) in &wheels {
                let is_named = |&node: &Entity| {
                    nodes.get(node).is_ok_and(|(.., own)| own.is_some_and(|own| own.as_str() == name))
                };
                let Some(node) = children.iter_descendants(ready.entity).find(is_named) else { continue };
                let up =
                    |&node: &Entity| Some(nodes.get(node).ok()?.1.parent()).filter(|&parent| parent != model);
                let chain = std::iter::successors(Some(node), up).filter_map(|node| nodes.get(node).ok());
                let whole = chain.fold(Mat4::IDENTITY, |below, (own, ..)| own.to_matrix() * below);
                commands
                    .entity(node)
                    .insert((Transform::from_matrix(Mat4::from_translation(-*hub) * whole), ChildOf(*part)));
            }
        },
    );
}
