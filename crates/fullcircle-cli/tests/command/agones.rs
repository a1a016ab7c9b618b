//! A server under Agones.

use crate::guest::Guest;
use crate::serving::Serving;
use crate::sidecar::Sidecar;

#[test]
fn it_says_that_it_is_ready_healthy_and_done() {
    let mut refusals = 1..=2;
    let sidecar = Sidecar::start("Scheduled", move |_, _| refusals.next().map_or(200, |_| 503));
    let folder = tempfile::tempdir().unwrap();
    let server = Serving::spawn(
        sidecar.beside(Serving::command(folder.path(), "--stop-when-empty 0.1 --reconnect-grace 0")),
    );
    sidecar.wait_for("POST /health", 2);
    assert_eq!((sidecar.count("POST /ready"), sidecar.count("POST /shutdown")), (1, 0));
    drop(Guest::join(server.port, 1, None).unwrap());
    assert!(server.finish().0.success() && sidecar.count("POST /shutdown") == 1);
}

#[test]
fn it_never_says_ready_once_it_has_been_allocated() {
    let takes_it_but_fails = |request: &str, state: &mut &str| match request {
        "POST /ready" => {
            *state = "Allocated";
            504
        }
        _ => 200,
    };
    let fails_a_report = |request: &str, _: &mut &str| if request == "POST /health" { 503 } else { 200 };
    let folder = tempfile::tempdir().unwrap();
    for (sidecar, times) in [
        (Sidecar::start("Scheduled", takes_it_but_fails), 1),
        (Sidecar::start("Scheduled", fails_a_report), 1),
        (Sidecar::start("Allocated", |_, _| 200), 0),
    ] {
        let _server = Serving::spawn(sidecar.beside(Serving::command(folder.path(), "")));
        sidecar.wait_for("POST /health", 2);
        assert_eq!(sidecar.count("POST /ready"), times);
    }
}

#[test]
fn one_that_nobody_joins_waits_until_it_is_allocated_and_then_ends() {
    let (sidecar, folder) = (Sidecar::start("Scheduled", |_, _| 200), tempfile::tempdir().unwrap());
    let server = Serving::spawn(sidecar.beside(Serving::command(folder.path(), "--stop-when-empty 0.2")));
    sidecar.wait_for("POST /health", 3);
    assert_eq!(sidecar.count("POST /shutdown"), 0);
    sidecar.allocate();
    sidecar.wait_for("POST /shutdown", 1);
    let (status, _, log) = server.finish();
    assert!(status.success() && log.contains("nobody came"), "{log}");
}
