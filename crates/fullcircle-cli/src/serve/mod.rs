//! `fullcircle serve`.

mod agones;
mod checking;
mod door;
mod host;
mod http;
mod logging;
mod metrics;
mod orders;
mod saving;
mod settings;
mod summary;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use agones::Sidecar;
pub use checking::{check_config, check_save};
use door::Door;
use fullcircle_assets::LogFormat;
use fullcircle_quic::Network;
use host::Host;
use http::Http;
use logging::Log;
use metrics::Metrics;
use saving::Saver;
pub use settings::Serve;
use settings::Settings;
use summary::{Summary, Totals};
use tracing::{info, warn};

use crate::args::{self, Watch};
use crate::output::{log, object_table, print, print_object};
use crate::poses::Poses;
use crate::record::Recording;
use crate::stop::Stop;
use crate::{Failure, files};

impl Serve {
    pub fn run(self) -> Result<(), Failure> {
        let settings = self.settings()?;
        let summary = serve(&settings, &mut Log::start(&settings.file))?;
        match settings.file.log_format {
            _ if settings.is_json => print_object(&summary, true),
            Some(LogFormat::Json) => Ok(()),
            _ => object_table(&summary).map(log),
        }
    }
}

fn serve(settings: &Settings, log: &mut Log) -> Result<Summary, Failure> {
    let mut http = Http::default();
    let (mut host, addresses) = open(settings, log, &mut http)?;
    let stop = Stop::new(settings.seconds.map(|seconds| seconds + host.network.now().as_secs_f64()))?;
    let _sidecar = Sidecar::find(host.metrics.clone())?;
    host.take_events();
    for line in addresses {
        if settings.is_json { info!("{line}") } else { print(line)? }
    }

    let (patience, mut last_company) = (settings.file.stop_when_empty_s.map(Duration::from_secs_f64), None);
    while !stop.is_due(host.network.now()) {
        host.turn();
        let now = host.network.now();
        if host.server.players().next().is_some() || host.server.absent().next().is_some() {
            last_company = Some(now);
        } else if last_company.zip(patience).is_some_and(|(then, patience)| now - then > patience) {
            break;
        }
    }

    let (summary, memory, stats) =
        (host.totals.summary(&host.server, &host.socket), host.memory(), host.server.stats());
    let saved = host.saver.map_or(Ok(()), |saver| saver.finish(&host.server, memory));
    let recorded = host.recording.stop(&mut host.server);
    let (tick, hash) = (host.server.world().tick(), format!("{:016x}", host.server.world().hash()));
    info!(tick, hash, stats.missed_inputs, stats.bad_packets, stats.refusals, "stopped");
    // Players are told before Agones is, which may end the process at once.
    drop(host.socket);
    saved.and(recorded).map(|()| summary)
}

/// Also returns the lines that say where it listens.
fn open<'a>(
    settings: &Settings,
    log: &'a mut Log,
    http: &mut Http,
) -> Result<(Host<'a>, Vec<String>), Failure> {
    let (file, metrics, network) = (&settings.file, Arc::new(Metrics::new()), Network::new()?);
    let mut door = Door::new(file)?;
    let saver = file
        .save
        .as_deref()
        .map(|path| Saver::claim(path, file.save_every_s, metrics.clone()))
        .transpose()?;
    let (mut server, memory) = saving::open_server(settings, || network.now())?;
    saver.iter().filter(|_| memory.is_translated).try_for_each(Saver::keep_a_copy)?;
    door.remember(memory.spent_tokens);
    let watch = settings.watches.then(|| Watch::new(&settings.world)).transpose()?;

    let identity = args::identity(file.identity.clone())?;
    let socket = network.listen_within(settings.listen, &identity, settings.address_limits())?;
    let mut addresses = vec![
        format!("listening on {}", socket.address()),
        format!("join address: {}", fullcircle_quic::JoinAddress::of(socket.address(), &identity)),
    ];
    if let Some(address) = settings.metrics {
        addresses
            .push(format!("metrics at http://{}/metrics", http.serve_metrics(address, metrics.clone())?));
    }
    let (world, setting) = (server.world(), server.world().setting());
    let (level, hash) = (setting.def().level.name.as_str(), format!("{:016x}", world.hash()));
    info!(
        map = level,
        tick_rate = setting.tick_rate(),
        tick = world.tick(),
        entities = world.entities().len(),
        hash,
        "serving"
    );
    if door.gate.is_none() && !settings.listen.ip().is_loopback() {
        warn!("there is no token key, so anyone who can reach the port can join");
    }
    file.record.as_deref().map(set_aside).transpose()?;
    let host = Host {
        orders: file.admin.as_deref().map(|file| http.take_orders(file)).transpose()?,
        poses: Poses::create(settings.poses.as_deref())?,
        recording: Recording::start(file.record.as_deref(), &mut server)?,
        marshal: memory.marshal,
        totals: Totals::default(),
        next_chores: Duration::ZERO,
        network,
        socket,
        server,
        door,
        log,
        metrics,
        saver,
        watch,
    };
    Ok((host, addresses))
}

/// A restart must not write over the recording of the match that crashed.
fn set_aside(recording: &Path) -> Result<(), Failure> {
    if recording.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        let earlier = files::numbered(recording);
        std::fs::rename(recording, &earlier)
            .map_err(|error| Failure::Usage(format!("--record {}: {error}", recording.display())))?;
        info!(?earlier, "the file that was in the recording's place has been renamed");
    }
    Ok(())
}
