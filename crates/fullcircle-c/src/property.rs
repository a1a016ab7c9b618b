//! Replicated properties, as a server, a client and a playback tell of them.

use std::ffi::c_char;

use fullcircle::sim::EntityId;
use fullcircle::{ClientId, Owner, Properties, Value};

use crate::error::{Failure, Outcome};
use crate::memory::{FcBytes, List, Out, OutBuffer, Tagged, array, optional_text, read, text};

/// The match as a whole. The `id` does not count.
pub const FC_OWNER_MATCH: u32 = 0;
/// The player who is the client `id`.
pub const FC_OWNER_PLAYER: u32 = 1;
/// The entity `id`.
pub const FC_OWNER_ENTITY: u32 = 2;

/// In an event, the property has been removed, or this client has left its audience.
pub const FC_PROPERTY_GONE: u32 = 0;
/// Its value is `integer`: 0 for false, and 1 for true.
pub const FC_PROPERTY_BOOL: u32 = 1;
/// Its value is `integer`.
pub const FC_PROPERTY_INT: u32 = 2;
/// Its value is `real`, which must be finite.
pub const FC_PROPERTY_REAL: u32 = 3;
/// Its value is `text`, of up to 1,024 bytes.
pub const FC_PROPERTY_TEXT: u32 = 4;
/// Its value is up to 1,024 `bytes`.
pub const FC_PROPERTY_BYTES: u32 = 5;

/// What a property belongs to. All zeros is the match.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcOwner {
    /// One of the `FC_OWNER` sorts.
    pub sort: u32,
    pub id: u64,
}

impl FcOwner {
    pub fn owner(self) -> Outcome<Owner> {
        match self.sort {
            FC_OWNER_MATCH => Ok(Owner::Match),
            FC_OWNER_PLAYER => Ok(ClientId(self.id).into()),
            FC_OWNER_ENTITY => Ok(EntityId(self.id).into()),
            sort => Err(Failure::choice(sort, "FC_OWNER")),
        }
    }
}

impl From<Owner> for FcOwner {
    fn from(owner: Owner) -> Self {
        match owner {
            Owner::Match => Self::default(),
            Owner::Player(client) => Self { sort: FC_OWNER_PLAYER, id: client.0 },
            Owner::Entity(entity) => Self { sort: FC_OWNER_ENTITY, id: entity.0 },
        }
    }
}

/// A named value that the physics never reads, such as a score. In one that you read, the name, the text and the bytes
/// last until you next read properties through the same handle.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcProperty {
    pub size: u32,
    /// One of the `FC_PROPERTY` sorts, which says which member has the value.
    pub sort: u32,
    pub owner: FcOwner,
    /// From 1 to 64 bytes.
    pub name: *const c_char,
    pub integer: i64,
    pub real: f64,
    pub text: *const c_char,
    pub bytes: FcBytes,
}

impl Tagged for FcProperty {}

impl FcProperty {
    pub unsafe fn import<'a>(&self) -> Outcome<(Owner, &'a str, Value)> {
        let value = match self.sort {
            FC_PROPERTY_BOOL => (self.integer != 0).into(),
            FC_PROPERTY_INT => self.integer.into(),
            FC_PROPERTY_REAL => self.real.into(),
            FC_PROPERTY_TEXT => text(self.text, "text")?.into(),
            FC_PROPERTY_BYTES => {
                array(self.bytes.data, self.bytes.length, fullcircle::MAX_PROPERTY_BYTES, "bytes")?.into()
            }
            FC_PROPERTY_GONE => return Err(Failure::argument("set `sort` to the sort of the value")),
            sort => return Err(Failure::choice(sort, "FC_PROPERTY")),
        };
        Ok((self.owner.owner()?, text(self.name, "name")?, value))
    }

    pub fn export(owner: Owner, name: &str, value: Option<&Value>, buffer: &mut OutBuffer) -> Self {
        let size = size_of::<Self>() as u32;
        let gone = Self { size, owner: owner.into(), name: buffer.text(name), ..Self::default() };
        match value {
            Some(&Value::Bool(flag)) => Self { sort: FC_PROPERTY_BOOL, integer: flag.into(), ..gone },
            Some(&Value::Int(integer)) => Self { sort: FC_PROPERTY_INT, integer, ..gone },
            Some(&Value::Real(real)) => Self { sort: FC_PROPERTY_REAL, real, ..gone },
            Some(Value::Text(text)) => Self { sort: FC_PROPERTY_TEXT, text: buffer.text(&**text), ..gone },
            Some(Value::Bytes(bytes)) => {
                Self { sort: FC_PROPERTY_BYTES, bytes: buffer.more_bytes(bytes.clone()), ..gone }
            }
            _ => gone,
        }
    }
}

/// The name may point into `buffer`, from an earlier call, so that is replaced last.
pub unsafe fn put_one(
    properties: &Properties,
    buffer: &mut OutBuffer,
    owner: FcOwner,
    name: *const c_char,
    out: *mut FcProperty,
) -> Outcome {
    let (owner, name, out) = (owner.owner()?, text(name, "name")?, Out::tagged(out, "property")?);
    let (value, mut fresh) = (properties.get(owner, name).ok_or(Failure::NONE)?, OutBuffer::default());
    out.put(FcProperty::export(owner, name, Some(value), &mut fresh)).map(|()| *buffer = fresh)
}

pub unsafe fn list(
    properties: &Properties,
    buffer: &mut OutBuffer,
    owner: *const FcOwner,
    name: *const c_char,
    list: List<FcProperty>,
) -> Outcome {
    let owner = (!owner.is_null()).then(|| read(owner, "owner")?.owner()).transpose()?;
    let (wanted, mut fresh) = (optional_text(name, "name")?, OutBuffer::default());
    let mut export =
        |owner, name: &str, value: &Value| FcProperty::export(owner, name, Some(value), &mut fresh);
    match (owner, wanted) {
        (Some(owner), _) => {
            let own = properties.of(owner).filter(|&(name, _)| wanted.is_none_or(|wanted| wanted == name));
            list.fill(own.map(|(name, value)| export(owner, name, value)))
        }
        (None, Some(name)) => {
            list.fill(properties.named(name).map(|(owner, value)| export(owner, name, value)))
        }
        (None, None) => list.fill(properties.iter().map(|(owner, name, value)| export(owner, name, value))),
    }
    .map(|()| *buffer = fresh)
}
