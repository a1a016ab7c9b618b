//! Where orders come in.

use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use sha2::{Digest, Sha256};
use tokio::sync::{mpsc, oneshot};

use super::{Access, Answer, Order, PATIENCE};
use crate::http::{Http, MOST_BYTES};
use crate::{HostError, files};

const MOST_WAITING: usize = 64;

/// Where an order's answer goes.
pub type Reply = oneshot::Sender<Answer>;

/// Dropping it removes the `admin` file.
pub struct Endpoint {
    orders: mpsc::Receiver<(Order, Reply)>,
    file: PathBuf,
}

impl Endpoint {
    /// On loopback alone, and only for whoever can read `file`.
    pub fn open(http: &mut Http, file: &Path) -> Result<Self, HostError> {
        let failed = |error: io::Error| HostError::in_file("the admin file", file, error);
        let is_ours = |text: String| text.is_empty() || serde_json::from_str::<Access>(&text).is_ok();
        if file.exists() && !files::read_short(file).is_ok_and(is_ours) {
            return Err(failed(io::Error::other("it holds something else, and would be written over")));
        }
        let secret = hex::encode(fullcircle_quic::new_seat_key()?.0);
        // Comparing hashes takes a time that says nothing about the secret.
        let wanted = Sha256::digest(format!("Bearer {secret}"));
        let (sender, orders) = mpsc::channel(MOST_WAITING);
        let take = move |headers: HeaderMap, body: Bytes| async move {
            if headers.get(AUTHORIZATION).is_none_or(|given| Sha256::digest(given) != wanted) {
                return Err((StatusCode::UNAUTHORIZED, "use the `admin` command\n"));
            }
            let answer =
                pass_on(&body, sender).await.ok_or((StatusCode::BAD_REQUEST, "that is no order\n"))?;
            Ok(([(CONTENT_TYPE, "application/json")], answer))
        };
        let routes = Router::new().route("/", post(take)).layer(DefaultBodyLimit::max(MOST_BYTES));
        let address = http.listen((Ipv4Addr::LOCALHOST, 0).into(), routes, PATIENCE).map_err(failed)?;
        files::replace(file, serde_json::json!(Access { address, secret }).to_string().as_bytes())
            .map_err(failed)?;
        Ok(Self { orders, file: file.into() })
    }

    pub fn poll(&mut self) -> Option<(Order, Reply)> {
        self.orders.try_recv().ok()
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.file);
    }
}

async fn pass_on(body: &[u8], orders: mpsc::Sender<(Order, Reply)>) -> Option<String> {
    let (reply, answer) = oneshot::channel();
    orders.send((serde_json::from_slice(body).ok()?, reply)).await.ok()?;
    serde_json::to_string(&answer.await.ok()?).ok()
}
