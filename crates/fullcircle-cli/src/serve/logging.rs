//! The server's log.

use std::net::SocketAddr;
use std::time::Duration;

use fullcircle::{Bucket, ClientId, Server, ServerEvent};
use fullcircle_assets::{LogFormat, LogLevel, ServerFile};
use tracing::field::display;
use tracing::{Level, debug, info, warn};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt, registry};

/// Lines are written by another thread, and past so many they are dropped. So a slow reader cannot stall the tick.
const WAITING_LINES: usize = 4096;
/// Strangers decide how many refusals there are, so only so many a second are logged. The metrics have them all.
const REFUSALS: f64 = 5.0;

/// Dropping it writes whatever is left.
pub struct Log {
    refusals: Bucket,
    _writer: WorkerGuard,
}

impl Log {
    pub fn start(file: &ServerFile) -> Self {
        let (writer, guard) =
            NonBlockingBuilder::default().buffered_lines_limit(WAITING_LINES).finish(std::io::stderr());
        let level = match file.log_level {
            Some(LogLevel::Error) => Level::ERROR,
            Some(LogLevel::Warn) => Level::WARN,
            Some(LogLevel::Debug) => Level::DEBUG,
            _ => Level::INFO,
        };
        let lines = fmt::layer().with_writer(writer).with_target(false).with_ansi(false);
        let lines = match file.log_format {
            Some(LogFormat::Json) => lines.json().flatten_event(true).boxed(),
            _ => lines.boxed(),
        };
        // Only ours: quinn warns about strangers' packets, at whatever rate they like.
        registry()
            .with(lines)
            .with(Targets::new().with_target(module_path!().trim_end_matches("::logging"), level))
            .init();
        Self { refusals: Bucket::new(REFUSALS, 20.0), _writer: guard }
    }

    pub fn refusal(
        &mut self,
        client: ClientId,
        address: Option<SocketAddr>,
        (cause, reason): (&str, &str),
        now: Duration,
    ) {
        if self.refusals.take(1.0, now) {
            info!(%client, address = address.map(display), cause, reason, "refused");
        }
    }
}

pub fn note(server: &Server, event: &ServerEvent, address_of: impl Fn(ClientId) -> Option<SocketAddr>) {
    let address = |client| address_of(client).map(display);
    match event {
        &ServerEvent::Joined { client, ref name, .. } => {
            info!(%client, name, account = server.account_of(client), address = address(client), "joined");
        }
        &ServerEvent::Returned { client, was, .. } => {
            info!(%client, %was, address = address(client), "returned")
        }
        ServerEvent::Away { client, was, reason, .. } => info!(%client, %was, reason, "away"),
        ServerEvent::Left { client, reason, .. } => info!(%client, reason, "left"),
        ServerEvent::Fell { entity, .. } => debug!(%entity, "fell below the floor"),
        ServerEvent::Unseated { client, .. } => info!(%client, "fell out of the level"),
        ServerEvent::Overloaded { shedding: 0, .. } => info!("no longer overloaded"),
        ServerEvent::Overloaded { shedding, .. } => {
            warn!(shedding, "overloaded: ticks are late, so distant updates are sent less often");
        }
        ServerEvent::PlatformDiffers(error) => warn!("{error}"),
        _ => {}
    }
}
