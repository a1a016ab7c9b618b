//! What an operator sees: the log, the metrics, and whether the server is well.

mod health;
mod logging;
mod metrics;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
pub use health::{Health, Store};
pub use logging::{Log, log_event};
pub use metrics::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn routes(metrics: &Arc<Metrics>, health: &Arc<Health>) -> Router {
    let metrics = metrics.clone();
    let probe = |troubles: fn(&Health) -> Vec<&'static str>| {
        let health = health.clone();
        get(move || {
            std::future::ready(match troubles(&health) {
                troubles if troubles.is_empty() => (StatusCode::OK, "ok\n".into()),
                troubles => (StatusCode::SERVICE_UNAVAILABLE, troubles.join("\n") + "\n"),
            })
        })
    };
    Router::new()
        .route("/metrics", get(move || std::future::ready(([(CONTENT_TYPE, OPEN_METRICS)], metrics.text()))))
        .route("/health", probe(Health::troubles))
        .route("/healthz", probe(Health::troubles))
        .route("/alive", probe(|health| health.stall().into_iter().collect()))
        .fallback(async || (StatusCode::NOT_FOUND, "GET /metrics, /health or /alive\n"))
}
