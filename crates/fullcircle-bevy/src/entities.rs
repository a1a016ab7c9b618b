//! The source's view as Bevy entities.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use fullcircle::sim::model::Telemetry;
use fullcircle::sim::{Body, EntityId, Kind, KindId, Setting, State};
use fullcircle::{Tier, ViewEntity, ViewSource};

use crate::source::Source;
use crate::{EntityProperties, FloatingOrigin, PlayerInput, ToBevy};

/// Beyond this many metres from the player, wheels are not worth their rays.
const PROBE_RANGE: f64 = 300.0;

/// One of the server's entities. The plugin spawns and despawns it, and sets its `Transform` to its centre of mass.
///
/// Give it a model whenever this component changes: when it is new, when it has become another kind, and when its kind
/// has been redefined.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(EntityProperties)]
#[non_exhaustive]
pub struct Networked {
    /// What the server calls it.
    pub id: EntityId,
    /// See [`GameView::kind`](crate::GameView::kind).
    pub kind: KindId,
}

/// A [`Networked`] entity or a [ghost](crate::GhostRun) as it is drawn. It does not change while the entity is silent.
#[derive(Component, Clone, Debug)]
#[non_exhaustive]
pub struct Drawn {
    /// What it is.
    pub kind: KindId,
    /// In world coordinates, with corrections eased away.
    pub body: Body,
    /// How the client knows it.
    pub tier: Tier,
    /// The moment that it is drawn for.
    pub tick: f64,
    /// For signals, joints, ramps and damage.
    pub state: State,
    /// How far each of its probes reaches, such as a wheel. Far from the player there are none.
    pub probes: Vec<Option<f32>>,
    /// From the newest predicted tick, if it has [`WantsTelemetry`](crate::WantsTelemetry).
    pub telemetry: Option<Telemetry>,
}

impl Drawn {
    pub(crate) fn new(view: &ViewEntity, probes: Vec<Option<f32>>, telemetry: Option<Telemetry>) -> Self {
        let ViewEntity { kind, body, tier, tick, ref state, .. } = *view;
        Self { kind, body, tier, tick, state: state.clone(), probes, telemetry }
    }
}

/// Marks the vehicle that the player sits in, the character that they are, or what a playback follows.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(PlayerInput)]
pub struct Own;

type Mirrored<'a> = (Entity, &'a mut Networked, &'a mut Drawn, &'a mut Transform, Has<Own>);

pub(crate) fn mirror(
    mut commands: Commands,
    mut source: Source,
    origin: Res<FloatingOrigin>,
    mut mirrored: Query<Mirrored>,
    mut last_setting: Local<Option<Arc<Setting>>>,
) {
    let found = source.get();
    let setting = found.as_ref().and_then(|(source, _)| source.setting().cloned());
    let last = std::mem::replace(&mut *last_setting, setting.clone());
    let (Some((source, spawned)), Some(setting)) = (found, setting) else {
        if let Some((_, spawned)) = source.get() {
            spawned.entities.clear();
        }
        return mirrored.iter().for_each(|(entity, ..)| commands.entity(entity).despawn());
    };
    let is_redefined = |kind: KindId| {
        last.as_ref().is_some_and(|last| {
            !std::ptr::eq(last.def(), setting.def())
                && last.kind(kind).map(Kind::definition) != setting.kind(kind).map(Kind::definition)
        })
    };
    let (source, known) = (&*source, &mut spawned.entities);
    let (reader, own) = (Reader::new(source, &setting), source.view().own().map(|own| own.id));
    let place = |view: &ViewEntity| (origin.to_local(view.body.position), view.body.rotation.to_bevy());
    for (entity, mut networked, mut drawn, mut transform, was_own) in &mut mirrored {
        let is_ours = known.get(&networked.id) == Some(&entity);
        let Some(view) = source.view().get(networked.id).filter(|_| is_ours) else {
            if is_ours {
                known.remove(&networked.id);
            }
            commands.entity(entity).despawn();
            continue;
        };
        let is_new = view.kind != networked.kind || is_redefined(view.kind);
        if is_new {
            networked.kind = view.kind;
        }
        if is_new || view.tier != Tier::Silent || drawn.tier != Tier::Silent || drawn.state != view.state {
            *drawn = reader.drawn(view);
        }
        if drawn.is_changed() || origin.is_changed() {
            (transform.translation, transform.rotation) = place(view);
        }
        match (was_own, own == Some(view.id)) {
            (false, true) => _ = commands.entity(entity).insert(Own),
            (true, false) => _ = commands.entity(entity).remove::<(Own, PlayerInput)>(),
            _ => {}
        }
    }
    // The game may have despawned some.
    known.retain(|_, entity| mirrored.contains(*entity));
    spawn_the_new(&mut commands, source, known, |view| {
        let (translation, rotation) = place(view);
        (reader.drawn(view), Transform { translation, rotation, scale: Vec3::ONE })
    });
}

fn spawn_the_new(
    commands: &mut Commands,
    source: &dyn ViewSource,
    known: &mut BTreeMap<EntityId, Entity>,
    components: impl Fn(&ViewEntity) -> (Drawn, Transform),
) {
    if known.len() == source.view().entities().len() {
        return;
    }
    for view in source.view().entities() {
        known.entry(view.id).or_insert_with(|| {
            let mut entity = commands.spawn((Networked { id: view.id, kind: view.kind }, components(view)));
            entity.insert_if(Own, || source.view().own().is_some_and(|own| own.id == view.id)).id()
        });
    }
}

/// Knows what wheels near the player could stand on.
struct Reader<'a> {
    source: &'a dyn ViewSource,
    near: Vec<(&'a Kind, &'a ViewEntity)>,
}

impl<'a> Reader<'a> {
    fn new(source: &'a dyn ViewSource, setting: &'a Setting) -> Self {
        let own = source.view().own().map(|own| own.body.position);
        let is_near =
            |view: &&ViewEntity| own.is_none_or(|own| own.distance(view.body.position) < PROBE_RANGE);
        let near = source
            .view()
            .entities()
            .filter(is_near)
            .filter_map(|view| Some((setting.kind(view.kind)?, view)));
        Self { source, near: near.collect() }
    }

    fn drawn(&self, view: &ViewEntity) -> Drawn {
        let found = self.near.binary_search_by_key(&view.id, |(_, near)| near.id).ok();
        let kind =
            found.map(|index| self.near[index].0).filter(|kind| kind.definition().model.body().is_some());
        let probes = kind.zip(self.source.level()).map(|(kind, level)| {
            let below = self.near.iter().filter(|(below, other)| {
                let reach = f64::from(below.radius() + kind.radius());
                other.id != view.id
                    && other.body.position.distance_squared(view.body.position) < reach * reach
            });
            let below = below.map(|(below, other)| (*below, other.body, &other.state));
            kind.probe_steered(&view.body, &view.state, level, below)
        });
        Drawn::new(view, probes.unwrap_or_default(), self.source.telemetry(view.id).cloned())
    }
}
