//! The properties that the server has sent. They outlast a match.

use std::collections::BTreeMap;

use super::{Connection, NOT_UNDERSTOOD};
use crate::wire::message::ToServer;
use crate::wire::property::{BYTES_A_RECEIPT, PropertyUpdate};
use crate::{ClientEvent, Owner, Properties, Value};

#[derive(Default)]
pub struct ReceivedProperties {
    values: Properties,
    slots: BTreeMap<u16, (Owner, String)>,
    /// Bytes that have come since the last receipt.
    unreceipted: usize,
}

impl ReceivedProperties {
    pub fn values(&self) -> &Properties {
        &self.values
    }

    /// Returns what the game should be told. An error is the reason for giving up.
    pub fn apply(&mut self, update: PropertyUpdate) -> Result<Option<ClientEvent>, &'static str> {
        match update {
            PropertyUpdate::Add { slot, owner, name, value } => {
                if self.slots.contains_key(&slot) || self.values.get(owner, &name).is_some() {
                    return Err(NOT_UNDERSTOOD);
                }
                self.slots.insert(slot, (owner, name));
                self.set(slot, value)
            }
            PropertyUpdate::Change { slot, value } => self.set(slot, value),
            // It may have been an entity's, and have gone with a change of level.
            PropertyUpdate::Remove { slot } => Ok(self.slots.remove(&slot).map(|(owner, name)| {
                self.values.remove(owner, &name);
                ClientEvent::PropertyChanged { owner, name, value: None }
            })),
        }
    }

    fn set(&mut self, slot: u16, value: Value) -> Result<Option<ClientEvent>, &'static str> {
        let (owner, name) = self.slots.get(&slot).ok_or(NOT_UNDERSTOOD)?;
        let was = self.values.set(*owner, name, value.clone()).map_err(|_| NOT_UNDERSTOOD)?;
        let is_new = was.as_ref() != Some(&value);
        Ok(is_new.then(|| ClientEvent::PropertyChanged {
            owner: *owner,
            name: name.clone(),
            value: Some(value),
        }))
    }

    /// Counts a message's bytes, and lets the server send more.
    pub fn acknowledge(&mut self, bytes: usize, connection: &mut Connection) {
        self.unreceipted += bytes;
        while self.unreceipted >= BYTES_A_RECEIPT {
            self.unreceipted -= BYTES_A_RECEIPT;
            connection.send_message(&ToServer::PropertyReceipt);
        }
    }

    pub fn forget_entities(&mut self) {
        self.slots.retain(|_, (owner, name)| {
            let goes = matches!(owner, Owner::Entity(_));
            if goes {
                self.values.remove(*owner, name);
            }
            !goes
        });
    }
}
