//! A server and a client, over QUIC on loopback. In a game each has a program of its own.

use std::time::Duration;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::{KindId, Setting, SettingDef, World};
use fullcircle::{Client, ClientConfig, Server, ServerConfig, ServerEvent};
use fullcircle_assets::{builtin_level, presets};
use fullcircle_quic::{Identity, Network, Trust};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let setting = Setting::new(SettingDef::new(builtin_level(), presets()))?;
    let start = setting.level().stand(&setting.kinds()[0], &setting.def().level.spawns[0]);
    let network = Network::new()?;

    let mut server = Server::new(World::new(setting), ServerConfig::default(), network.now())?;
    let mut listener = network.listen("127.0.0.1:0".parse()?, &Identity::generate()?)?;
    let mut socket = network.connect(listener.address(), Trust::Loopback)?;
    let mut client = Client::new(ClientConfig::default(), network.now());

    let deadline = network.now() + Duration::from_secs(60);
    while network.now() < deadline {
        // The server: receive, give a car to whoever joins, tick, send.
        listener.receive(|from, packet, arrived| server.handle(from, packet, arrived));
        while let Some(event) = server.poll_event() {
            if let ServerEvent::Joined { client, .. } = event {
                let car = server.spawn(KindId(0), start)?;
                server.seat(client, Some(car))?;
            }
        }
        while server.tick(network.now()) {}
        while let Some((to, packet)) = server.poll_transmit() {
            listener.send(to, packet);
        }

        // The client: receive, predict, send, draw.
        while let Some((packet, arrived)) = socket.receive() {
            client.handle(packet, arrived);
        }
        client.update(network.now(), CarControls { throttle: 1.0, ..Default::default() }.into());
        while let Some(packet) = client.poll_transmit() {
            socket.send(packet);
        }
        let truth = client.view().own().and_then(|car| server.world().get(car.id));
        if truth.is_some_and(|car| car.state.position().distance(start.position) > 10.0) {
            println!("The client has driven the server's car 10 m, by tick {}", server.world().tick());
            return Ok(());
        }
        network.sleep_until(server.next_tick_at());
    }
    Err("the car went nowhere".into())
}
