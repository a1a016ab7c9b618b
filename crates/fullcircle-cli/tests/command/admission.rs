//! Who `serve` lets in, and who it throws out.

use std::time::Duration;

use fullcircle::sim::def;
use fullcircle_lab::{Link, Relay};

use crate::guest::Guest;
use crate::running::*;
use crate::serving::Serving;

#[test]
fn wrong_expired_reused_and_missing_tokens_are_refused_and_counted() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("public.pem"), token(folder, "--key key.pem --public")).unwrap();
    let server = Serving::start(folder, "--token-key public.pem");
    let [good, wrong, expired] = ["key.pem", "other.pem", "key.pem --expires 0"]
        .map(|key| token(folder, &format!("--player a --key {key}")));
    // One who is turned away keeps their token.
    let message = failure(
        folder,
        &format!("bots 127.0.0.1:{} --token {good} --vehicle tractor --seconds 30", server.port),
        1,
    );
    assert!(message.contains("no vehicle") && server.metric("refusals_total{cause=\"no_vehicle\"}") == 1.0);
    assert_eq!(
        json(folder, &format!("bots 127.0.0.1:{} --token {good} --seconds 4 --json", server.port))["joined"],
        1
    );
    let cases = [
        (Some(&*wrong), "wrong", "not valid"),
        (Some(&expired), "expired", "has expired"),
        (Some(&good), "reused", "already been used"),
        (None, "missing", "needs a join token"),
    ];
    for (token, cause, words) in cases {
        assert!(Guest::join(server.port, 1, token).is_err_and(|reason| reason.contains(words)), "{cause}");
        assert_eq!(server.metric(&format!("refusals_total{{cause=\"token_{cause}\"}}")), 1.0);
    }
    assert!(!server.log().contains(&good));
}

#[test]
fn a_seat_key_brings_a_player_back_with_a_spent_token_even_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let (token, flags) = (
        token(folder.path(), "--key key.pem --player a"),
        "--token-key key.pem --save world --save-every 0.1",
    );
    let server = Serving::start(folder.path(), flags);
    let car = Guest::join(server.port, 1, Some(&token)).unwrap().lose_link();
    assert_eq!(Guest::join(server.port, 1, Some(&token)).unwrap().lose_link(), car);
    let saves = "saves_total{outcome=\"saved\"}";
    server.wait_until(saves, server.metric(saves) + 2.0);
    drop(server);
    let server = Serving::start(folder.path(), flags);
    assert!(
        Guest::join(server.port, 2, Some(&token)).is_err_and(|reason| reason.contains("already been used"))
    );
    assert_eq!(Guest::join(server.port, 1, Some(&token)).unwrap().car(), car);
}

#[test]
fn a_limit_a_kick_and_a_ban_each_give_their_reason() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let pass = |account: &str| token(folder, &format!("--key key.pem --player {account}"));
    let [first, second] = ["a", "b"].map(pass);
    let server =
        Serving::start(folder, "--token-key key.pem --max-players 1 --bans bans.toml --admin admin.json");
    let order = |order: &str| {
        let client = json(folder, "admin admin.json players --json")["players"][0]["client"].clone();
        json(
            folder,
            &format!("admin admin.json {order} {} --reason ramming --json", client.as_str().unwrap()),
        )
    };
    let guest = Guest::join(server.port, 1, Some(&first)).unwrap();
    assert!(Guest::join(server.port, 2, Some(&second)).is_err_and(|reason| reason.contains("full")));
    assert_eq!(order("kick")["players"][0]["account"], "a");
    assert_eq!(guest.wait_for_close(), "you were kicked: ramming");

    // A token that met a full server is still good.
    let guest = Guest::join(server.port, 2, Some(&second)).unwrap();
    order("ban");
    let banned = "you are banned from this server: ramming";
    assert_eq!(guest.wait_for_close(), banned);
    assert_eq!(Guest::join(server.port, 3, Some(&pass("b"))).err().as_deref(), Some(banned));
    assert_eq!(json(folder, "check bans.toml --json")["bans"], 1);
    std::fs::remove_file(folder.join("bans.toml")).unwrap();
    server.wait_for("the list of bans has gone");
    assert_eq!(Guest::join(server.port, 3, Some(&pass("b"))).err().as_deref(), Some(banned));

    let guest = Guest::join(server.port, 4, Some(&pass("a"))).unwrap();
    std::fs::write(folder.join("bans.toml"), "[[bans]]\naddress = \"127.0.0.0/8\"").unwrap();
    assert_eq!(guest.wait_for_close(), "you are banned from this server");

    let access = std::fs::read_to_string(folder.join("admin.json")).unwrap();
    std::fs::write(folder.join("guess.json"), access.replace("\"secret\":\"", "\"secret\":\"0")).unwrap();
    failure(folder, "admin guess.json players", 1);
}

#[test]
fn an_address_change_and_an_outage_of_15_seconds_do_not_disconnect() {
    let folder = tempfile::tempdir().unwrap();
    let (server, link) = (Serving::start(folder.path(), "--admin admin.json"), Link::new(60.0, 0.0, 0.0));
    let relay = Relay::start(server.port, link.clone(), 1).unwrap();
    let mut guest = Guest::join(relay.address().port(), 1, None).unwrap();
    let player = || json(folder.path(), "admin admin.json players --json")["players"][0].clone();
    let (before, car) = (player(), guest.car());
    guest.play(2.0);
    let corrections = guest.client.stats().corrections.total();
    relay.change_addresses();
    guest.play(2.0);
    println!("{} corrections after the change", guest.client.stats().corrections.total() - corrections);
    let after = player();
    assert!(after["client"] == before["client"] && after["address"] != before["address"], "{before} {after}");

    relay.set_link(def!(Link { blackouts: vec![Duration::ZERO..Duration::from_secs(999)], ..link.clone() }));
    guest.play(15.0);
    let approved = guest.client.approved_tick().unwrap();
    relay.set_link(link);
    guest.play_until(|guest| guest.client.approved_tick() > Some(approved + 16 * 60));
    assert_eq!((guest.car(), &guest.close_reason, &player()["client"]), (car, &None, &before["client"]));
}

#[test]
fn an_empty_list_of_bans_takes_one_and_a_list_in_no_folder_is_refused_at_start() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert!(
        failure(folder, "serve --bans nowhere/bans.toml --seconds 1", 2).contains("folder that is not there")
    );
    std::fs::write(folder.join("bans.toml"), "bans = []\n").unwrap();
    let server = Serving::start(folder, "--bans bans.toml --admin admin.json");
    let guest = Guest::join(server.port, 1, None).unwrap();
    json(folder, "admin admin.json ban 1 --json");
    assert_eq!(guest.wait_for_close(), "you are banned from this server");
    assert_eq!(json(folder, "check bans.toml --json")["bans"], 1);
}

#[test]
fn any_vehicle_that_the_server_is_given_can_be_asked_for_and_the_first_is_the_default() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for name in ["first", "second"] {
        std::fs::write(folder.join(name).with_extension("toml"), "extends = 'roadster'").unwrap();
    }
    let server = Serving::start(folder, "--vehicle first.toml --vehicle second.toml");
    for (key, asked, given) in [(1, None, "first"), (2, Some("second"), "second")] {
        let client = Guest::join_in(server.port, key, None, asked).unwrap().client;
        assert_eq!(client.setting().unwrap().kind(client.view().own().unwrap().kind).unwrap().name(), given);
    }
    assert!(
        failure(folder, "serve --vehicle first.toml --vehicle first.toml --seconds 1", 2)
            .contains("rename one")
    );
}

#[test]
fn a_bot_that_quits_frees_its_place_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let server = Serving::start(folder.path(), "--max-players 1 --reconnect-grace 3600");
    json(folder.path(), &format!("bots 127.0.0.1:{} --seconds 4 --json", server.port));
    server.wait_for("the bot has finished");
    assert!(Guest::join(server.port, 1, None).is_ok());
}
