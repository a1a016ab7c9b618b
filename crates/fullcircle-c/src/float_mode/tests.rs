#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::collections::VecDeque;
use std::time::Duration;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::{KindId, PlatformError, Setting, SettingDef, World, check_platform};
use fullcircle::{Client, ClientConfig, ClientEvent, ClientId, Server, ServerConfig, ServerEvent};
use fullcircle_assets::{builtin_level, presets};

use super::*;

/// Flushing results, flushing operands, and rounding down, up and towards zero.
#[cfg(target_arch = "x86_64")]
const MODES: [u64; 5] = [1 << 15, 1 << 6, 1 << 13, 2 << 13, 3 << 13];
#[cfg(target_arch = "aarch64")]
const MODES: [u64; 5] = [1 << 24, 1 << 24, 2 << 22, 1 << 22, 3 << 22];

fn as_host<R>(mode: u64, work: impl FnOnce() -> R) -> R {
    let _standard = unsafe { Former::replace_with(register::STANDARD | mode) };
    apart(work)
}

#[test]
fn each_other_mode_is_found_and_is_set_aside_for_a_call() {
    for (index, mode) in MODES.into_iter().enumerate() {
        let found = as_host(mode, || [check_platform(), in_standard(check_platform), check_platform()]);
        let error =
            Err(if index < 2 { PlatformError::FlushesToZero } else { PlatformError::RoundsOtherwise });
        assert_eq!(found, [error, Ok(()), error], "{mode:#x}");
    }
}

#[derive(Debug, Default)]
struct Drive {
    was_warned: bool,
    corrections: u64,
    metres: f64,
    /// Between where the car was first predicted and where the server had it, at the worst tick.
    error: f64,
}

/// Twenty seconds of weaving at 130 ms, with each of the client's calls made through `host`.
fn drive(host: impl Fn(&mut dyn FnMut())) -> Drive {
    let setting = Setting::new(SettingDef::new(builtin_level(), presets())).unwrap();
    let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
    let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO).unwrap();
    let car = server.spawn(KindId(0), start).unwrap();
    let (mut client, mut drive, mut predicted) = (None, Drive::default(), VecDeque::new());
    let (mut up, mut down) = (VecDeque::from(vec![Vec::new(); 4]), VecDeque::from(vec![Vec::new(); 4]));
    for (frame, now) in (0..1250).map(|frame| (frame, Duration::from_millis(frame * 16))) {
        let steer = if (frame + 30) % 120 < 60 { 0.1 } else { -0.1 };
        let input = CarControls { throttle: 0.4, steer, ..CarControls::default() }.into();
        host(&mut || {
            let client = client.get_or_insert_with(|| Client::new(ClientConfig::default(), now));
            down.pop_front().unwrap().into_iter().for_each(|packet| client.handle(packet, now));
            client.update(now, input);
        });
        let client = client.as_mut().unwrap();
        up.push_back(std::iter::from_fn(|| client.poll_transmit()).collect());
        while let Some(event) = client.poll_event() {
            assert!(!matches!(event, ClientEvent::Disconnected { .. }), "{event:?}");
            drive.was_warned |= matches!(event, ClientEvent::PlatformDiffers(_));
        }
        let fresh = client.fresh_ticks().filter(|_| frame > 200);
        predicted.extend(fresh.map(|tick| (tick, client.predicted_own(tick).unwrap().state.position())));
        drive.corrections = client.stats().corrections.total();

        up.pop_front().unwrap().into_iter().for_each(|packet| server.handle(ClientId(1), packet, now));
        while let Some(ServerEvent::Joined { client, .. }) = server.poll_event() {
            server.seat(client, Some(car)).unwrap();
        }
        while server.tick(now) {
            let real = server.world().get(car).unwrap().state.position();
            drive.metres = real.distance(start.position);
            if let Some((_, guess)) = predicted.pop_front_if(|(tick, _)| *tick == server.world().tick()) {
                drive.error = drive.error.max(guess.distance(real));
            }
        }
        down.push_back(std::iter::from_fn(|| Some(server.poll_transmit()?.1)).collect());
    }
    assert!(predicted.len() < 20, "the predictions were not compared");
    drive
}

#[test]
fn a_client_that_computes_differently_is_told_so_and_plays_on_corrections() {
    for mode in &MODES[2..] {
        let drive = drive(|calls| as_host(*mode, calls));
        println!("{mode:#x}: {drive:?}");
        assert!(drive.was_warned && drive.corrections > 0, "{drive:?}");
        assert!(drive.metres > 100.0 && drive.error < 0.01, "{drive:?}");
    }
}

#[test]
fn behind_the_c_abi_the_hosts_mode_changes_no_bit() {
    let drive = drive(|calls| as_host(MODES[0] | MODES[4], || in_standard(calls)));
    assert!(!drive.was_warned && drive.metres > 100.0 && drive.error == 0.0, "{drive:?}");
}
