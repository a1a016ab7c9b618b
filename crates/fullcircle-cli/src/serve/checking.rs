//! What `fullcircle check` says of a server's file, and of a save.

use std::path::Path;
use std::time::Duration;

use fullcircle::save::SaveError;
use fullcircle_quic::Identity;
use serde_json::{Value, json};

use super::door::Door;
use super::{Serve, saving};
use crate::Failure;
use crate::args::ReachArgs;

/// Opens all that a server's file names, as a start would, but writes nothing and does not listen.
pub fn check_config(config: &Path, reach: &ReachArgs) -> Result<Value, Failure> {
    let mut flags = Serve::default();
    (flags.config, flags.world.reach) = (Some(config.into()), reach.clone());
    let settings = flags.settings()?;
    let (door, (server, _)) =
        (Door::new(&settings.file)?, saving::open_server(&settings, || Duration::ZERO)?);
    let identity = settings.file.identity.as_deref().filter(|path| path.exists());
    let setting = server.world().setting();
    Ok(json!({
        "kind": "server",
        "listen": settings.listen,
        "metrics": settings.metrics,
        "fingerprint": identity.map(Identity::load_or_create).transpose()?.map(|identity| identity.fingerprint().to_string()),
        "needs_tokens": door.gate.is_some(),
        "bans": door.ban_count(),
        "max_players": settings.server_config().max_clients,
        "level": setting.def().level.name,
        "vehicle": setting.kinds()[0].name(),
        "tick_rate": setting.tick_rate(),
        "tick": server.world().tick(),
        "entities": server.world().entities().len(),
    }))
}

/// `None` if the file is no save.
pub fn check_save(path: &Path) -> Option<Result<Value, Failure>> {
    // What is read from a pipe could not be read again as something else.
    match saving::read(Some(path).filter(|path| path.is_file())?) {
        Ok(save) => Some(Ok(
            json!({ "kind": "save", "level": save.level_name(), "tick": save.tick(), "entities": save.entity_count() }),
        )),
        Err(SaveError::NotASave | SaveError::Read(_)) => None,
        Err(error) => Some(Err(saving::refuse(path, &error))),
    }
}
