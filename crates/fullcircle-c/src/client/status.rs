//! How a client stands: its seat, its link and its predictions.

use std::ffi::c_char;

use fullcircle::{Cause, CauseCounts};

use super::FcClient;
use crate::entity::{FcEntity, FcSeat, FcTier};
use crate::error::{Failure, FcResult};
use crate::memory::{FcName, List, Out, Tagged};

/// Corrections by cause.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcCorrections {
    /// Of every cause.
    pub total: u64,
    /// The player's own input missed its tick.
    pub late_input: u64,
    /// Another driver's input was not what the client guessed.
    pub wrong_guess: u64,
    /// The vehicle met something that the client was not simulating.
    pub unknown_entity: u64,
    /// The server's game changed something.
    pub server_edit: u64,
    /// The same state and inputs gave another result.
    pub divergence: u64,
}

impl From<CauseCounts> for FcCorrections {
    fn from(counts: CauseCounts) -> Self {
        Self {
            total: counts.total(),
            late_input: counts.of(Cause::LateInput),
            wrong_guess: counts.of(Cause::WrongGuess),
            unknown_entity: counts.of(Cause::UnknownEntity),
            server_edit: counts.of(Cause::ServerEdit),
            divergence: counts.of(Cause::Divergence),
        }
    }
}

/// How a client stands. The counts are since it started.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcClientStatus {
    pub size: u32,
    pub is_joined: bool,
    /// Its seat is that of a character or a proxy.
    pub is_on_foot: bool,
    /// What the server calls it.
    pub client: u64,
    /// With any change that it has asked for and predicts.
    pub seat: FcSeat,
    /// The newest tick that it has predicted, or 0.
    pub tick: u64,
    /// How many ticks, up to that one, the last update predicted for the first time.
    pub fresh_ticks: u64,
    /// The newest tick at which the server said that the prediction was right, or 0.
    pub approved_tick: u64,
    pub round_trip: f64,
    /// The share of its own packets that were lately lost.
    pub loss: f64,
    /// The mean time by which its inputs beat their ticks.
    pub margin: f64,
    /// Since anything came from the server.
    pub silence: f64,
    pub bytes_up: u64,
    pub bytes_down: u64,
    /// Those of them that were the level's. It is worth asking for new tiles when this, or the revision, has changed.
    pub level_bytes: u64,
    pub level_revision: u64,
    pub bad_packets: u64,
    pub corrections: FcCorrections,
}

impl Tagged for FcClientStatus {}

/// A replay that changed the player's own entity.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcCorrection {
    pub size: u32,
    /// The first tick that differs.
    pub tick: u64,
    /// The entity that it differs in. This is often not the player's own.
    pub entity: u64,
    /// How far the own entity's present position moved.
    pub distance: f64,
    /// All of it, as a line for a log. It lasts until the next such call.
    pub line: *const c_char,
    /// Such as `late_input`.
    pub cause: FcName,
}

impl Tagged for FcCorrection {}

/// A player who has a seat.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcSeated {
    pub size: u32,
    pub client: u64,
    pub seat: FcSeat,
}

impl Tagged for FcSeated {}

/// How it stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_status(client: FcClient, status: *mut FcClientStatus) -> FcResult {
    client.call(|client| {
        let (link, stats, fresh) = (client.link(), client.stats(), client.fresh_ticks());
        Out::tagged(status, "status")?.put(FcClientStatus {
            size: 0,
            is_joined: client.setting().is_some(),
            is_on_foot: client.is_on_foot(),
            client: client.id().map_or(0, |id| id.0),
            seat: client.seat().into(),
            tick: client.tick().unwrap_or(0),
            fresh_ticks: fresh.end.saturating_sub(fresh.start),
            approved_tick: client.approved_tick().unwrap_or(0),
            round_trip: link.round_trip.as_secs_f64(),
            loss: link.loss,
            margin: link.margin.as_secs_f64(),
            silence: link.silence.as_secs_f64(),
            bytes_up: stats.bytes_up,
            bytes_down: stats.bytes_down,
            level_bytes: stats.level_bytes,
            level_revision: client.level().map_or(0, |level| level.revision() as u64),
            bad_packets: stats.bad_packets,
            corrections: stats.corrections.into(),
        })
    })
}

/// The correction of the last update, or `FC_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_correction(client: FcClient, correction: *mut FcCorrection) -> FcResult {
    client.call_entry(|entry| {
        let out = Out::tagged(correction, "correction")?;
        let correction = entry.source.live()?.correction().ok_or(Failure::NONE)?;
        entry.correction = Default::default();
        out.put(FcCorrection {
            size: 0,
            tick: correction.origin.tick,
            entity: correction.origin.entity.0,
            distance: correction.distance,
            line: entry.correction.text(&*correction.to_string()),
            cause: correction.origin.cause.key().into(),
        })
    })
}

/// What it now holds for its own entity at a recent tick, or `FC_NONE`. This is for tools: it jumps, so draw the view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_predicted(client: FcClient, tick: u64, entity: *mut FcEntity) -> FcResult {
    client.call(|client| {
        let out = Out::tagged(entity, "entity")?;
        let (setting, own) = client.setting().zip(client.predicted_own(tick)).ok_or(Failure::NONE)?;
        out.put(FcEntity { tier: FcTier::FcTierPredicted, ..FcEntity::exact(setting, own, tick) })
    })
}

/// Lists every player who has a seat, as the server last said.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fc_client_seated(
    client: FcClient,
    items: *mut FcSeated,
    capacity: usize,
    count: *mut usize,
) -> FcResult {
    client.call_view(|client| {
        let seated = client.seated().map(|(client, seat)| FcSeated {
            size: 0,
            client: client.0,
            seat: Some(seat).into(),
        });
        List::tagged(items, capacity, count)?.fill(seated)
    })
}
