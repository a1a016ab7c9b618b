//! Join tokens across restarts, and across changes of key.

use crate::guest::Guest;
use crate::running::*;
use crate::serving::{Serving, eventually};

fn is_refused(server: &Serving, token: &str, words: &str) -> bool {
    Guest::join(server.port, 9, Some(token)).is_err_and(|reason| reason.contains(words))
}

#[test]
fn a_token_stays_spent_after_a_kill_with_a_save_or_without_and_at_a_neighbour() {
    for flags in ["--token-key key.pem", "--token-key key.pem --save world"] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let [spent, refunded] =
            ["a", "b"].map(|player| token(folder, &format!("--key key.pem --player {player}")));
        let server = Serving::start(folder, flags);
        assert!(Guest::join_in(server.port, 2, Some(&refunded), Some("tractor")).is_err());
        let _guest = Guest::join(server.port, 1, Some(&spent)).unwrap();
        drop(server);
        let server = Serving::start(folder, flags);
        assert!(is_refused(&server, &spent, "already been used"), "{flags}");
        let _guest = Guest::join(server.port, 2, Some(&refunded)).unwrap();

        let shared = if flags.contains("save") { "world.spent" } else { "id.pem.spent" };
        let neighbour = Serving::start(folder, &format!("--token-key key.pem --spent-tokens {shared}"));
        assert!(is_refused(&neighbour, &refunded, "already been used"), "{flags}");
    }
}

#[test]
fn nobody_gets_in_on_a_token_that_cannot_be_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let pass = token(folder, "--key key.pem --player a");
    let flags = "--token-key key.pem --spent-tokens spent";
    let server = Serving::start(folder, flags);
    std::fs::remove_dir(folder.join("spent")).unwrap();
    std::fs::write(folder.join("spent"), "").unwrap();
    assert!(is_refused(&server, &pass, "cannot record"));
    assert_eq!(server.get("/health"), (503, "spent tokens cannot be recorded\n".into()));
    assert!(failure(folder, &format!("serve --seconds 1 {flags}"), 2).contains("--spent-tokens"));

    std::fs::remove_file(folder.join("spent")).unwrap();
    std::fs::create_dir(folder.join("spent")).unwrap();
    assert!(Guest::join(server.port, 1, Some(&pass)).is_ok() && server.get("/health").0 == 200);
}

#[test]
fn keys_are_rotated_with_no_restart() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let publish = |kid: &str| {
        let keys = token(folder, &format!("--key {kid}.pem --kid {kid} --public --jwks"));
        std::fs::write(folder.join("keys.json"), keys).unwrap();
    };
    let signed = |kid: &str| token(folder, &format!("--key {kid}.pem --kid {kid} --player {kid}"));
    publish("old");
    let [fixed, old, new] = ["fixed", "old", "newer"].map(signed);
    let server = Serving::start(folder, "--token-key keys.json --token-key fixed.pem");
    assert!(
        Guest::join(server.port, 1, Some(&old)).is_ok() && Guest::join(server.port, 2, Some(&new)).is_err()
    );

    std::fs::write(folder.join("keys.json"), "{").unwrap();
    server.wait_for("the old token keys stay");
    assert!(Guest::join(server.port, 3, Some(&signed("old"))).is_ok());
    publish("newer");
    eventually(|| Guest::join(server.port, 2, Some(&new)).ok()).unwrap();
    assert!(Guest::join(server.port, 4, Some(&signed("old"))).is_err());
    assert!(Guest::join(server.port, 5, Some(&fixed)).is_ok());
}
