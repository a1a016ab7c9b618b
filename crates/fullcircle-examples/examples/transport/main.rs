//! A transport of the game's own. The netcode has no socket and no clock, so anything that carries bytes will do.
//!
//! `channel.rs` stands in for a platform's relay, with 130 ms there and back and 5% loss.

mod channel;

use std::error::Error;
use std::time::Duration;

use channel::Channel;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::Spawn;
use fullcircle::sim::{KindId, Setting, SettingDef, World};
use fullcircle::{Client, ClientConfig, ClientId, Server, ServerConfig, ServerEvent};
use fullcircle_assets::{builtin_level, presets};

/// The transport names each connection.
const CONNECTION: ClientId = ClientId(1);
const FRAME: Duration = Duration::from_millis(10);

fn main() -> Result<(), Box<dyn Error>> {
    let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
    let runway = Spawn { at_m: [-350.0, 0.0, 850.0], heading_deg: -90.0 };
    let start = setting.level().stand(&setting.kinds()[0], &runway);
    let mut server = Server::new(World::new(setting), ServerConfig::default(), Duration::ZERO)?;
    let mut client = Client::new(ClientConfig::default(), Duration::ZERO);
    let (mut up, mut down) = (Channel::new(1), Channel::new(2));
    let car = server.spawn(KindId(0), start)?;

    for now in (0..2500).map(|frame| FRAME * frame) {
        while let Some((packet, arrived)) = up.receive(now) {
            server.handle(CONNECTION, packet, arrived);
        }
        while let Some(event) = server.poll_event() {
            if let ServerEvent::Joined { client, .. } = event {
                server.seat(client, Some(car))?;
            }
        }
        while server.tick(now) {}
        while let Some((_, packet)) = server.poll_transmit() {
            down.send(packet, now);
        }

        while let Some((packet, arrived)) = down.receive(now) {
            client.handle(packet, arrived);
        }
        let steer = 0.05 * (4.0 * now.as_secs_f32()).sin();
        client.update(now, CarControls { steer, throttle: 0.6, ..Default::default() }.into());
        while let Some(packet) = client.poll_transmit() {
            up.send(packet, now);
        }
    }

    let (dropped, resent) = (up.dropped + down.dropped, up.resent + down.resent);
    let truth = server.world().get(car).ok_or("the car is gone")?;
    let (distance, corrections) =
        (truth.state.position().distance(start.position), client.stats().corrections.total());
    println!("The link dropped {dropped} datagrams and sent {resent} messages again");
    println!("The car went {distance:.0} m, with {corrections} corrections");
    assert!(dropped > 0 && resent > 0 && distance > 100.0 && corrections < 5);
    assert_eq!(client.predicted_own(server.world().tick()), Some(truth), "the client foresaw the last tick");
    Ok(())
}
