//! What a player can ask the server for.

use fullcircle::Request;
use fullcircle::sim::joint::Anchor;
use fullcircle::sim::{DVec3, EntityId, Seat};

use crate::error::{Failure, Outcome};
use crate::maths::FcPoint;

/// To get into, or change to, seat `index` of `entity`.
pub const FC_REQUEST_SIT: u32 = 0;
/// To get out.
pub const FC_REQUEST_LEAVE: u32 = 1;
/// To make a joint from coupling `index` of `entity` to `target`, or if that is 0, to the level towards `point`.
pub const FC_REQUEST_ATTACH: u32 = 2;
/// To release coupling `index` of `entity`.
pub const FC_REQUEST_DETACH: u32 = 3;

/// Something that a client asks for. It predicts the outcome, and the server decides it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcRequest {
    /// One of the `FC_REQUEST` sorts, which says which other members count.
    pub sort: u32,
    pub index: u32,
    pub entity: u64,
    pub target: u64,
    pub point: FcPoint,
    /// Zeros. Later sorts may use them.
    pub reserved: [u64; 4],
}

pub fn anchor(target: u64, point: FcPoint) -> Outcome<Anchor> {
    Ok(if target == 0 { Anchor::Level(point.checked()?.into()) } else { Anchor::Entity(EntityId(target)) })
}

impl FcRequest {
    pub fn request(&self) -> Outcome<Request> {
        let (entity, coupling) = (EntityId(self.entity), self.index as usize);
        Ok(match self.sort {
            FC_REQUEST_SIT => {
                let no_seat = |_| Failure::not_found(format_args!("seat {}", self.index));
                Request::Sit(Seat { entity, index: self.index.try_into().map_err(no_seat)? })
            }
            FC_REQUEST_LEAVE => Request::Leave,
            FC_REQUEST_ATTACH => {
                Request::Attach { holder: entity, coupling, to: anchor(self.target, self.point)? }
            }
            FC_REQUEST_DETACH => Request::Detach { holder: entity, coupling },
            sort => return Err(Failure::choice(sort, "FC_REQUEST")),
        })
    }

    pub fn of(request: Request) -> Option<Self> {
        let on = |sort, entity: EntityId, index| Self { sort, index, entity: entity.0, ..Self::default() };
        Some(match request {
            Request::Sit(seat) => on(FC_REQUEST_SIT, seat.entity, seat.index.into()),
            Request::Leave => Self { sort: FC_REQUEST_LEAVE, ..Self::default() },
            Request::Attach { holder, coupling, to } => {
                let attach = on(FC_REQUEST_ATTACH, holder, coupling as u32);
                match to {
                    Anchor::Entity(target) => Self { target: target.0, ..attach },
                    Anchor::Level(point) => Self { point: DVec3::from(point).into(), ..attach },
                    _ => return None,
                }
            }
            Request::Detach { holder, coupling } => on(FC_REQUEST_DETACH, holder, coupling as u32),
            _ => return None,
        })
    }
}
