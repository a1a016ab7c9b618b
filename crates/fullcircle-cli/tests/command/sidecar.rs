//! A stand-in for Agones's sidecar, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

use crate::serving::eventually;

struct Shared {
    state: &'static str,
    requests: Vec<String>,
}

pub struct Sidecar {
    port: u16,
    shared: Arc<Mutex<Shared>>,
}

impl Sidecar {
    /// `answer` takes a request such as `POST /ready` and the game server's state, and gives the status.
    pub fn start(
        state: &'static str,
        mut answer: impl FnMut(&str, &mut &'static str) -> u16 + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Mutex::new(Shared { state, requests: Vec::new() }));
        let sidecar = Self { port: listener.local_addr().unwrap().port(), shared: shared.clone() };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(BufReader::new) {
                let head: Vec<_> = stream
                    .by_ref()
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let Some(request) = head.first().and_then(|line| line.strip_suffix(" HTTP/1.1")) else {
                    continue;
                };
                _ = request.starts_with("POST").then(|| stream.read_exact(&mut [0; 2]));
                let shared = &mut *shared.lock().unwrap();
                let status = answer(request, &mut shared.state);
                shared.requests.push(request.into());
                let body = serde_json::json!({ "status": { "state": shared.state } }).to_string();
                _ = write!(
                    stream.get_mut(),
                    "HTTP/1.1 {status} So\r\nContent-Length: {}\r\n\r\n{body}",
                    body.len()
                );
            }
        });
        sidecar
    }

    pub fn beside(&self, mut server: Command) -> Command {
        server.env("AGONES_SDK_HTTP_PORT", self.port.to_string());
        server
    }

    pub fn allocate(&self) {
        self.shared.lock().unwrap().state = "Allocated";
    }

    pub fn count(&self, request: &str) -> usize {
        self.shared.lock().unwrap().requests.iter().filter(|heard| *heard == request).count()
    }

    pub fn wait_for(&self, request: &str, times: usize) {
        assert!(eventually(|| (self.count(request) >= times).then_some(())).is_some(), "no {request}");
    }
}
