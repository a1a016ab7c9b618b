//! What the server tells Prometheus.

use std::sync::atomic::Ordering;
use std::time::Duration;

use fullcircle::{Cause, Rejection, Server};
use fullcircle_quic::ServerSocket;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use crate::admission;

const REJECTIONS: [Rejection; 4] =
    [Rejection::Full, Rejection::Incompatible, Rejection::Malformed, Rejection::Stalled];

/// No label's value comes from a user, so there is a fixed number of series.
type Labelled<M> = Family<[(&'static str, &'static str); 1], M>;

pub struct Metrics {
    registry: Registry,
    tick_seconds: Histogram,
    late_ticks: Counter,
    players: Labelled<Gauge>,
    connections: Gauge,
    entities: Labelled<Gauge>,
    bytes: Labelled<Counter>,
    packets: Labelled<Counter>,
    dropped_packets: Labelled<Counter>,
    late_inputs: Counter,
    corrections: Labelled<Counter>,
    refusals: Labelled<Counter>,
    saves: Labelled<Counter>,
    level_changes: Counter,
    memory: Gauge,
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

fn set(family: &Labelled<Counter>, label: (&'static str, &'static str), total: u64) {
    family.get_or_create(&[label]).inner().store(total, Ordering::Relaxed);
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("fullcircle");
        let tick_seconds = Histogram::new(exponential_buckets(0.000_125, 2.0, 12));
        registry.register(
            "tick_seconds",
            "From taking a tick's packets to handing over its own",
            tick_seconds.clone(),
        );
        let all = &mut registry;
        let metrics = Self {
            tick_seconds,
            late_ticks: add(all, "late_ticks", "Ticks that ended after the next was due"),
            players: add(all, "players", "Players who are here, loading a level, or away with a seat kept"),
            connections: add(all, "connections", "QUIC connections in any state"),
            entities: add(all, "entities", "Things in the world"),
            bytes: add(all, "bytes", "As IP packets"),
            packets: add(all, "packets", "UDP datagrams"),
            dropped_packets: add(all, "dropped_packets", "Packets that were unreadable or past a limit"),
            late_inputs: add(all, "late_inputs", "Ticks that a driver's input missed"),
            corrections: add(all, "corrections", "Runs of wrong predictions, as the server judges them"),
            refusals: add(all, "refusals", "Connections that were turned away"),
            saves: add(all, "saves", "Attempts to save the world"),
            level_changes: add(all, "level_changes", "Matches that have followed another"),
            memory: add(all, "resident_memory_bytes", "The whole process's"),
            registry,
        };
        // A series that appears only with its first event has no rate for that event.
        let causes = admission::CAUSES.into_iter().chain(REJECTIONS.map(Rejection::key));
        causes.for_each(|cause| set(&metrics.refusals, ("cause", cause), 0));
        ["saved", "failed"].into_iter().for_each(|outcome| set(&metrics.saves, ("outcome", outcome), 0));
        metrics
    }

    pub fn note_tick(&self, took: Duration, is_late: bool) {
        self.tick_seconds.observe(took.as_secs_f64());
        self.late_ticks.inc_by(is_late.into());
    }

    pub fn note_refusal(&self, cause: &'static str) {
        self.refusals.get_or_create(&[("cause", cause)]).inc();
    }

    pub fn note_save(&self, is_saved: bool) {
        self.saves.get_or_create(&[("outcome", if is_saved { "saved" } else { "failed" })]).inc();
    }

    /// Copies what the server and its socket have counted.
    pub fn refresh(&self, server: &Server, socket: &ServerSocket) {
        let (stats, traffic, shed, world) = (server.stats(), socket.traffic(), socket.shed(), server.world());
        let gauges = [
            (&self.players, "here", server.players().count()),
            (&self.players, "loading", server.loading().count()),
            (&self.players, "away", server.absent().count()),
            (&self.entities, "awake", world.awake().len()),
            (&self.entities, "asleep", world.entities().len() - world.awake().len()),
        ];
        for (family, state, count) in gauges {
            family.get_or_create(&[("state", state)]).set(count as i64);
        }
        self.connections.set(socket.connections() as i64);
        for (direction, flow) in [("sent", traffic.sent), ("received", traffic.received)] {
            set(&self.bytes, ("direction", direction), flow.bytes);
            set(&self.packets, ("direction", direction), flow.packets);
        }
        set(&self.dropped_packets, ("cause", "malformed"), stats.bad_packets);
        set(&self.dropped_packets, ("cause", "connection_limit"), stats.excess_packets);
        set(&self.dropped_packets, ("cause", "address_limit"), shed.packets);
        set(&self.refusals, ("cause", "address_limit"), shed.connections);
        self.late_inputs.inner().store(stats.missed_inputs, Ordering::Relaxed);
        Cause::ALL
            .iter()
            .for_each(|&cause| set(&self.corrections, ("cause", cause.key()), stats.corrections.of(cause)));
    }

    pub fn note_match(&self) {
        self.level_changes.inc();
    }

    /// As OpenMetrics.
    pub fn text(&self) -> String {
        self.memory.set(memory_stats::memory_stats().map_or(0, |used| used.physical_mem as i64));
        let mut text = String::new();
        // Writing to a string does not fail.
        _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
