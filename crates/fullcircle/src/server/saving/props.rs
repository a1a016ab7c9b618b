//! Bringing a save's props into line with a level that has gained or lost some.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fullcircle_sim::level::{Level, PropPlace};
use fullcircle_sim::{EntityId, Setting, World, WorldError};

use crate::save::{Reconciled, Save, SaveError};
use crate::server::level_props::LevelProps;
use crate::{Seat, ServerError};

pub enum PropChanges {
    /// Format 1 does not list its level's props.
    Unknown,
    /// The game did not place them.
    Unused,
    Known {
        /// For each of today's props, its entity in the save, or `Err` if the level has gained it.
        today: Vec<Result<Option<EntityId>, Gained>>,
        /// The entities of those that the level has lost, each with the name of its kind.
        lost: BTreeMap<EntityId, String>,
    },
}

pub struct Gained;

impl PropChanges {
    /// A prop is the same one if it has the same kind, place and rotation, wherever it is in the level's list.
    pub fn new(save: &Save, setting: &Setting) -> Self {
        let contents = &save.contents;
        let Some(saved) = &contents.props else {
            return if save.format_version() == 1 { Self::Unknown } else { Self::Unused };
        };
        let mut unmatched: BTreeMap<_, VecDeque<_>> = BTreeMap::new();
        for (prop, entity) in saved {
            unmatched.entry((save.renamed(&prop.kind), pose_key(prop))).or_default().push_back(*entity);
        }
        let find = |prop: &PropPlace| unmatched.get_mut(&(prop.kind.clone(), pose_key(prop)))?.pop_front();
        let today = setting.def().level.props.iter().map(find).map(|found| found.ok_or(Gained)).collect();

        // One that someone is in has become theirs.
        let seats = contents.players.iter().filter_map(|player| player.seat);
        let seats = seats.chain(contents.stowed.iter().map(|walker| walker.seat));
        let occupied: BTreeSet<EntityId> = seats.map(|seat: Seat| seat.entity).collect();
        let in_save: BTreeSet<EntityId> = contents.entities.iter().map(|entity| entity.id).collect();
        let lost = unmatched
            .into_iter()
            .flat_map(|((kind, _), entities)| {
                entities.into_iter().flatten().map(move |id| (id, kind.clone()))
            })
            .filter(|(id, _)| in_save.contains(id) && !occupied.contains(id));
        Self::Known { today, lost: lost.collect() }
    }

    pub fn removes(&self, id: EntityId) -> bool {
        matches!(self, Self::Known { lost, .. } if lost.contains_key(&id))
    }

    pub fn apply(self, world: &mut World, report: &mut Vec<Reconciled>) -> Result<LevelProps, SaveError> {
        let (today, lost) = match self {
            Self::Unknown => return Ok(LevelProps::by_ids(world)),
            Self::Unused => return Ok(LevelProps::default()),
            Self::Known { today, lost } => (today, lost),
        };
        // One whose kind has gone too was never put in.
        lost.keys().for_each(|&id| _ = world.remove(id));
        report.extend(tally(lost.values()).map(|(kind, count)| Reconciled::PropsRemoved { kind, count }));

        let mut props = LevelProps::of(today.iter().map(|found| *found.as_ref().unwrap_or(&None)).collect());
        let gained: Vec<usize> = (0..today.len()).filter(|&index| today[index].is_err()).collect();
        for &index in &gained {
            let id = place(world, &props, index)?;
            props.replace(index, id);
        }
        let kinds = gained.iter().map(|&index| &world.setting().def().level.props[index].kind);
        report.extend(tally(kinds).map(|(kind, count)| Reconciled::PropsAdded { kind, count }));
        Ok(props)
    }
}

/// Adding zero makes -0 the same as 0.
fn pose_key(prop: &PropPlace) -> ([u64; 3], [u32; 3]) {
    (prop.at_m.map(|metres| (metres + 0.0).to_bits()), prop.rotation_deg.map(|angle| (angle + 0.0).to_bits()))
}

fn tally<'a>(names: impl Iterator<Item = &'a String>) -> impl Iterator<Item = (String, usize)> {
    let mut counts = BTreeMap::<&String, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts.into_iter().map(|(name, count)| (name.clone(), count))
}

/// It starts asleep, as on a new level, unless play has left something in its way or changed the ground below it.
fn place(world: &mut World, props: &LevelProps, index: usize) -> Result<EntityId, SaveError> {
    let setting = world.setting().clone();
    let Some((id, body)) = world.prop_start(index) else {
        return Err(SaveError::UnknownKind(setting.def().level.props[index].kind.clone()));
    };
    let kind = &setting.kinds()[usize::from(id.0)];
    let misfit = |error: WorldError| SaveError::from(ServerError::from(error));
    let in_the_way = world.in_the_way(kind, &body).map_err(misfit)?;
    let ground =
        |level: &Level| level.ground_below(body.position, 2.0 * kind.radius()).map(|ground| ground.position);
    let is_disturbed = in_the_way.into_iter().any(|other| !props.is_as_placed(world, other))
        || ground(world.level()) != ground(setting.level());
    if is_disturbed { world.spawn(id, body) } else { world.spawn_asleep(id, body) }.map_err(misfit)
}
