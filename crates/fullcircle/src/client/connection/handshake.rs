//! From the first message until the server says start.

use std::sync::Arc;

use fullcircle_sim::model::Models;
use fullcircle_sim::{Setting, SettingDef, def};

use super::download::Download;
use super::streaming::Streaming;
use super::{Connection, NOT_UNDERSTOOD};
use crate::ClientId;
use crate::client::level_history::LevelHistory;
use crate::wire::blob::{INDEX, Index, RULES, Rules, SMALL_LEVEL};
use crate::wire::message::{ToClient, ToServer};
use crate::wire::sequence::MAX_START;

/// The fewest chunks asked for at once: enough to fill a long path, without a deep queue on a slow one.
const WINDOW: usize = 32;

pub enum Handshake {
    /// Waiting for the server's welcome.
    Greeting,
    /// Fetching the definitions and the level's index.
    Indexing { rules: Option<Rules>, index: Option<Box<Index>>, is_small: bool },
    /// Fetching tiles, with whether it has said that it is ready.
    Filling(Box<Loaded>, bool),
}

/// The setting, with as much of its level as has come.
pub struct Loaded {
    pub setting: Arc<Setting>,
    pub level: LevelHistory,
    pub streaming: Streaming,
}

pub struct Start {
    pub loaded: Loaded,
    pub session: u16,
    pub tick: u64,
    pub client: ClientId,
    pub rewind_ticks: u8,
}

impl Handshake {
    /// An error is the reason for giving up.
    pub fn handle(
        &mut self,
        message: ToClient,
        models: &Models,
        download: &mut Download,
        connection: &mut Connection,
    ) -> Result<Option<Start>, String> {
        match (&mut *self, message) {
            (Self::Greeting, ToClient::Welcome { rules, index, level_bytes }) => {
                let (rules, index) = (download.want(RULES, rules)?, download.want(INDEX, index)?);
                *self = Self::Indexing { rules, index, is_small: level_bytes <= SMALL_LEVEL };
            }
            (Self::Indexing { rules, index, .. }, ToClient::Chunk(count, chunk)) => {
                match download.take_chunk(count, &chunk)? {
                    Some(arrival) if arrival.number == RULES => *rules = Some(download.open(arrival)?),
                    Some(arrival) => *index = Some(download.open(arrival)?),
                    None => {}
                }
            }
            (Self::Filling(loaded, false), ToClient::Chunk(count, chunk)) => {
                download
                    .take_chunk(count, &chunk)?
                    .map_or(Ok(()), |arrival| loaded.streaming.take(arrival, download, &mut loaded.level))?;
            }
            (Self::Filling(loaded, is_ready), ToClient::Diff(part)) => {
                // The index comes in the place of the start.
                *is_ready &= !part.is_last;
                loaded.streaming.take_diff(part, download, &mut loaded.level)?;
            }
            (Self::Filling(loaded, _), ToClient::Edits(edits)) => {
                edits.into_iter().try_for_each(|(tick, edit)| loaded.level.add(tick, edit))?;
                loaded.level.start_afresh();
            }
            (Self::Filling(_, true), ToClient::Start { session, tick, client, rewind_ticks })
                if tick <= 2 * MAX_START =>
            {
                let Self::Filling(loaded, _) = std::mem::replace(self, Self::Greeting) else {
                    return Ok(None);
                };
                return Ok(Some(Start { loaded: *loaded, session, tick, client, rewind_ticks }));
            }
            _ => return Err(NOT_UNDERSTOOD.into()),
        }
        self.move_on(models, download, connection).map(|()| None)
    }

    fn move_on(
        &mut self,
        models: &Models,
        download: &mut Download,
        connection: &mut Connection,
    ) -> Result<(), String> {
        if let Self::Indexing { rules: rules @ Some(_), index: index @ Some(_), is_small } = self
            && let Some((rules, index)) = rules.take().zip(index.take())
        {
            let mut loaded = load_index(rules, *index, *is_small, models)?;
            loaded.streaming.want_for_start(download, &mut loaded.level)?;
            *self = Self::Filling(loaded.into(), false);
        }
        if let Self::Filling(loaded, is_ready @ false) = self {
            loaded.streaming.ask_for_diffs(WINDOW, connection);
            if loaded.streaming.backlog(download) == 0 {
                *is_ready = true;
                connection.send_message(&ToServer::Ready);
            }
        }
        download.ask(WINDOW, connection);
        Ok(())
    }
}

fn load_index(
    Rules { tick_rate, seed, definitions, layouts }: Rules,
    index: Index,
    is_small: bool,
    models: &Models,
) -> Result<Loaded, String> {
    let setting = Setting::from_manifest(
        def!(SettingDef { tick_rate, seed, ..SettingDef::new(Default::default(), definitions) }),
        &index.manifest,
        models.clone(),
    );
    let setting =
        setting.map_err(|error| format!("the server's level or definitions cannot work: {error}"))?;
    if let Some((kind, _)) =
        setting.kinds().iter().zip(layouts).find(|(kind, theirs)| kind.schema().layout_hash() != *theirs)
    {
        let models = kind.custom_models().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(" or ");
        return Err(format!(
            "the client and the server give {:?} other fields; the model {models} differs",
            kind.name()
        ));
    }
    if index.tiles.len() != setting.level().tile_count() {
        return Err(NOT_UNDERSTOOD.into());
    }
    Ok(Loaded {
        level: LevelHistory::new(setting.level().clone()),
        streaming: Streaming::new(index.tiles, is_small),
        setting,
    })
}
