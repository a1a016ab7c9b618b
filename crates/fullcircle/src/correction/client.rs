//! The client's side of the protocol.

use fullcircle_sim::Setting;

use super::ServerChecksum;
use super::assembly::Assembly;
use crate::wire::Decoded;
use crate::wire::snapshot::Snapshot;

#[derive(Default)]
pub struct Verifier {
    snapshots: Assembly,
    /// The newest that has not been compared yet.
    checksum: Option<ServerChecksum>,
    repair: Option<u64>,
    approved: Option<u64>,
}

impl Verifier {
    /// The newest tick at which the server said that the client's checksum was right.
    pub fn approved(&self) -> Option<u64> {
        self.approved
    }

    /// The tick to call for repair of, for as long as the client wants exact state.
    pub fn repair(&self) -> Option<u64> {
        self.repair
    }

    /// The newest snapshot that has come whole.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshots.newest()
    }

    pub fn add_approval(&mut self, tick: Option<u64>) {
        self.approved = self.approved.max(tick);
    }

    pub fn add_fragment(
        &mut self,
        setting: &Setting,
        tick: u64,
        (index, count): (usize, usize),
        bytes: Vec<u8>,
    ) -> Decoded<()> {
        self.snapshots.add(setting, tick, (index, count), bytes)
    }

    pub fn add_checksum(&mut self, checksum: ServerChecksum) {
        self.checksum = self.checksum.max(Some(checksum));
    }

    /// Call on taking up the newest snapshot, with whether there is a predicted frame of its tick.
    pub fn note_applied(&mut self, has_frame: bool) {
        let Some(snapshot) = self.snapshots.newest() else { return };
        if snapshot.is_whole() {
            self.repair.take_if(|failed| *failed <= snapshot.tick);
        } else if !has_frame {
            // The client has fallen behind the server, and has nothing to lay these states over.
            self.repair = Some(snapshot.tick);
        }
    }

    /// The server's checksum, once it can be compared and if it still says anything. The ticks are the newest that is
    /// predicted, that of the last snapshot applied, and the newest that is known to be right.
    pub fn take_checksum(
        &mut self,
        newest: Option<u64>,
        applied: u64,
        confirmed: Option<u64>,
    ) -> Option<ServerChecksum> {
        let checksum = self.checksum.take_if(|checksum| Some(checksum.tick) <= newest)?;
        let is_comparable =
            if checksum.follows_snapshot { applied == checksum.tick } else { applied < checksum.tick };
        (is_comparable && Some(checksum.tick) > confirmed).then_some(checksum)
    }

    /// Takes how that comparison came out, and says whether it starts a call for repair.
    pub fn note_compared(&mut self, tick: u64, agrees: bool) -> bool {
        let was_calling = std::mem::replace(&mut self.repair, (!agrees).then_some(tick)).is_some();
        !agrees && !was_calling
    }

    /// A definition has changed, and the next snapshot is coded against none before it.
    pub fn forget_snapshots(&mut self) {
        (self.snapshots, self.checksum) = (Assembly::default(), None);
    }
}
