//! The thread that serves metrics, health and orders.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio::task::AbortHandle;

/// A connection gets one request of so many bytes. Past so many connections, the oldest is dropped.
pub const MOST_BYTES: usize = 16 << 10;
const MOST_CONNECTIONS: usize = 64;

/// It has a thread of its own, once anything listens.
#[derive(Default)]
pub struct Http(Option<Runtime>);

impl Http {
    /// No connection lasts longer than `patience`. `axum::serve` has no such limits.
    pub fn listen(
        &mut self,
        address: SocketAddr,
        routes: Router,
        patience: Duration,
    ) -> io::Result<SocketAddr> {
        let new = || {
            Builder::new_multi_thread().worker_threads(1).thread_name("fullcircle-http").enable_all().build()
        };
        let runtime = self.0.take().map_or_else(new, Ok)?;
        let runtime = self.0.insert(runtime);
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
                let connection = http1::Builder::new()
                    .keep_alive(false)
                    .max_buf_size(MOST_BYTES)
                    .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes.clone()));
                open.push(tokio::spawn(tokio::time::timeout(patience, connection)).abort_handle());
            }
        });
        Ok(address)
    }
}
