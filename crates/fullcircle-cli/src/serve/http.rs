//! The server's two HTTP listeners: one for metrics and health, and one for orders.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

use super::metrics::Metrics;
use crate::admin::{Access, Answer, Order};
use crate::{Failure, files};

/// A connection gets one request of so many bytes, and so long for it. Past so many connections, the oldest is dropped.
const MOST_BYTES: usize = 16 << 10;
const LONGEST: Duration = Duration::from_secs(10);
const MOST_CONNECTIONS: usize = 64;

const TEXT: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// An order, and where its answer goes.
pub type Pending = (Order, oneshot::Sender<Answer>);

/// It has a thread of its own, once anything listens.
#[derive(Default)]
pub struct Http {
    runtime: Option<Runtime>,
    access_file: Option<PathBuf>,
}

impl Http {
    pub fn serve_metrics(
        &mut self,
        address: SocketAddr,
        metrics: Arc<Metrics>,
    ) -> Result<SocketAddr, Failure> {
        let listening = self.listen(address, move |request| {
            std::future::ready(match (request.method(), request.uri().path()) {
                (&Method::GET | &Method::HEAD, "/metrics") => {
                    reply(StatusCode::OK, OPEN_METRICS, metrics.text())
                }
                (&Method::GET | &Method::HEAD, "/health" | "/healthz") => match metrics.is_healthy() {
                    true => reply(StatusCode::OK, TEXT, "ok\n"),
                    false => reply(StatusCode::SERVICE_UNAVAILABLE, TEXT, "not ticking\n"),
                },
                _ => reply(StatusCode::NOT_FOUND, TEXT, "GET /metrics or /health\n"),
            })
        });
        listening.map_err(|error| {
            Failure::Other(format!(
                "cannot listen on {address}: {error}; choose another address with --metrics"
            ))
        })
    }

    /// On loopback alone, and only for whoever can read `file`.
    pub fn take_orders(&mut self, file: &Path) -> Result<mpsc::Receiver<Pending>, Failure> {
        let failed = |error: io::Error| Failure::Usage(format!("the admin file {}: {error}", file.display()));
        let is_ours = |text: String| text.is_empty() || serde_json::from_str::<Access>(&text).is_ok();
        if file.exists() && !files::read_short(file).is_ok_and(is_ours) {
            return Err(failed(io::Error::other("it holds something else, and would be written over")));
        }
        let (secret, (sender, orders)) = (hex::encode(fullcircle_quic::new_seat_key()?.0), mpsc::channel());
        // Comparing hashes takes a time that says nothing about the secret.
        let wanted = Sha256::digest(format!("Bearer {secret}"));
        let listening = self.listen((Ipv4Addr::LOCALHOST, 0).into(), move |request| {
            let is_allowed =
                request.headers().get(AUTHORIZATION).is_some_and(|given| Sha256::digest(given) == wanted);
            let sender = sender.clone();
            async move {
                if !is_allowed {
                    return reply(StatusCode::UNAUTHORIZED, TEXT, "use `fullcircle admin`\n");
                }
                match pass_on(request, sender).await {
                    Some(answer) => reply(StatusCode::OK, "application/json", answer),
                    None => reply(StatusCode::BAD_REQUEST, TEXT, "that is no order\n"),
                }
            }
        });
        let access = Access { address: listening.map_err(failed)?, secret };
        files::replace(file, crate::output::json(&access)?.to_string().as_bytes()).map_err(failed)?;
        self.access_file = Some(file.into());
        Ok(orders)
    }

    fn listen<F: Future<Output = Response<String>> + Send + 'static>(
        &mut self,
        address: SocketAddr,
        answer: impl Fn(Request<Incoming>) -> F + Clone + Send + Sync + 'static,
    ) -> io::Result<SocketAddr> {
        let new = || {
            Builder::new_multi_thread().worker_threads(1).thread_name("fullcircle-http").enable_all().build()
        };
        let runtime = self.runtime.take().map_or_else(new, Ok)?;
        let runtime = self.runtime.insert(runtime);
        let listener = runtime.block_on(TcpListener::bind(address))?;
        let address = listener.local_addr()?;
        runtime.spawn(async move {
            let mut open: Vec<AbortHandle> = Vec::new();
            loop {
                let Ok((stream, _)) = listener.accept().await else {
                    // It is out of files, and would fail again at once.
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    continue;
                };
                open.retain(|task| !task.is_finished());
                if open.len() == MOST_CONNECTIONS {
                    open.remove(0).abort();
                }
                let answer = answer.clone();
                let service = hyper::service::service_fn(move |request| {
                    let response = answer(request);
                    async { Ok::<_, Infallible>(response.await) }
                });
                let connection = http1::Builder::new()
                    .keep_alive(false)
                    .max_buf_size(MOST_BYTES)
                    .serve_connection(TokioIo::new(stream), service);
                open.push(tokio::spawn(tokio::time::timeout(LONGEST, connection)).abort_handle());
            }
        });
        Ok(address)
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        self.access_file.iter().for_each(|file| _ = std::fs::remove_file(file));
    }
}

async fn pass_on(request: Request<Incoming>, orders: mpsc::Sender<Pending>) -> Option<String> {
    let body = Limited::new(request.into_body(), MOST_BYTES).collect().await.ok()?.to_bytes();
    let (sender, answer) = oneshot::channel();
    orders.send((serde_json::from_slice(&body).ok()?, sender)).ok()?;
    serde_json::to_string(&answer.await.ok()?).ok()
}

fn reply(status: StatusCode, content_type: &'static str, body: impl Into<String>) -> Response<String> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
