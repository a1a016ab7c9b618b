//! Editing the level in play.

use fullcircle_sim::level::LevelEdit;

use crate::{Server, ServerError};

impl Server {
    /// Changes the level from the next tick on, for every client and for those who join later.
    ///
    /// A match can have any number of edits, and up to 131,072 between two ticks. Each is folded into the level, so
    /// memory, saves and a late joiner's download follow the area that has changed and not the count. Each is also
    /// sent to every client, in about 30 bytes, and QUIC drops one that falls 4 MiB behind. So spread a large batch over
    /// some seconds.
    pub fn edit_level(&mut self, edit: LevelEdit) -> Result<(), ServerError> {
        self.current.level_edits.apply(&mut self.current.world, edit)?;
        self.current.recorder.iter_mut().for_each(|recorder| recorder.note_level_edit(edit));
        Ok(())
    }
}
