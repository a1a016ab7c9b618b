//! Rapier as the host engine. It owns two pedestrians, and Fullcircle owns a car. `host.rs` is Rapier's half.
//!
//! One pedestrian gets in and rides. The car knocks the other over, stops, and hands its passenger back.

mod host;

use std::error::Error;
use std::time::Duration;

use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{LevelDef, Spawn, Surface, SurfaceId, TerrainDef};
use fullcircle::sim::{
    Body, Definition, EntityId, KindId, ModelDef, PropDef, Setting, SettingDef, Shape, Vec3, World, def,
};
use fullcircle::{Seat, Server, ServerConfig, ServerEvent};
use fullcircle_assets::preset;
use host::{Host, PEDESTRIAN_KG, PEDESTRIAN_LENGTH, PEDESTRIAN_RADIUS};
use rapier3d::prelude::RigidBodyHandle;

const CAR: KindId = KindId(0);
const PEDESTRIAN: KindId = KindId(1);

/// One thing, as each engine knows it.
#[derive(Clone, Copy)]
struct Twin {
    entity: EntityId,
    handle: RigidBodyHandle,
}

struct Game {
    server: Server,
    host: Host,
    car: Twin,
    pedestrians: Vec<Twin>,
}

impl Game {
    fn new() -> Result<Self, Box<dyn Error>> {
        let ground = TerrainDef::sample([-200.0, 0.0, -200.0], 10.0, [41, 41], |_, _| (0.0, SurfaceId(0)));
        let (surfaces, terrains) = (vec![Surface::asphalt()], vec![ground]);
        let level = def!(LevelDef { name: "street".into(), surfaces, terrains });
        let capsule = Shape::Capsule { radius_m: PEDESTRIAN_RADIUS, length_m: PEDESTRIAN_LENGTH };
        let proxy = Definition::new("pedestrian", ModelDef::Proxy(PropDef::new(capsule, PEDESTRIAN_KG)));
        let setting =
            Setting::new(SettingDef::new(level, vec![preset("saloon").ok_or("no saloon")?, proxy]))?;

        let mut server = Server::new(World::new(setting.clone()), ServerConfig::default(), Duration::ZERO)?;
        let (mut host, kind) = (Host::new(), &setting.kinds()[0]);
        let start = setting.level().stand(kind, &Spawn { at_m: [0.0; 3], heading_deg: 0.0 });
        let car = Twin { entity: server.spawn(CAR, start)?, handle: host.add_vehicle(kind, &start) };
        Ok(Self { server, host, car, pedestrians: Vec::new() })
    }

    fn add_pedestrian(&mut self, x: f32, z: f32) -> Result<Twin, Box<dyn Error>> {
        let handle = self.host.add_pedestrian(x, z);
        let twin = Twin { entity: self.server.spawn(PEDESTRIAN, self.host.body(handle))?, handle };
        self.pedestrians.push(twin);
        Ok(twin)
    }

    /// One tick of each engine. Both run at 60 a second.
    fn tick(&mut self) -> Result<(), Box<dyn Error>> {
        let Self { server, host, car, pedestrians } = self;
        let handle_of =
            |entity| pedestrians.iter().find(|twin| twin.entity == entity).map(|twin| twin.handle);
        let body_of = |server: &Server, entity| -> Result<Body, &str> {
            Ok(server.world().get(entity).ok_or("it has left the world")?.state.body())
        };

        // Before mirroring, or someone who has just got out would be put back where they got in.
        while let Some(event) = server.poll_event() {
            match event {
                ServerEvent::Boarded { walker, .. } => host.hand_over(handle_of(walker).ok_or("a stranger")?),
                ServerEvent::Alighted { walker, .. } => {
                    host.take_back(handle_of(walker).ok_or("a stranger")?, &body_of(server, walker)?);
                }
                _ => {}
            }
        }
        for twin in pedestrians.iter() {
            if server.seat_of_walker(twin.entity).is_none() {
                server.mirror(twin.entity, host.body(twin.handle))?;
            }
        }
        server.tick(server.next_tick_at());
        for impulse in server.world().impulses() {
            host.strike(handle_of(impulse.entity).ok_or("a stranger")?, impulse);
        }
        host.follow(car.handle, &body_of(server, car.entity)?);
        host.step();
        Ok(())
    }

    fn drive(&mut self, seconds: u32, controls: CarControls) -> Result<(), Box<dyn Error>> {
        self.server.drive(self.car.entity, controls.into())?;
        (0..seconds * 60).try_for_each(|_| self.tick())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut game = Game::new()?;
    let (passenger, jaywalker) = (game.add_pedestrian(2.0, 0.0)?, game.add_pedestrian(-0.3, -25.0)?);
    let litter = game.host.add_litter(0.9, -10.0);
    let brake = CarControls { brake: 1.0, ..Default::default() };

    game.drive(1, brake)?;
    game.server.board(passenger.entity, Seat { entity: game.car.entity, index: 1 })?;
    game.drive(6, CarControls { throttle: 0.7, ..Default::default() })?;
    assert!(game.server.world().get(passenger.entity).is_none(), "a rider is out of the world");
    game.drive(5, brake)?;
    game.server.alight(passenger.entity)?;
    game.drive(2, brake)?;

    // All of this is read from Rapier.
    let [car, rider, fallen, litter] =
        [game.car.handle, passenger.handle, jaywalker.handle, litter].map(|handle| game.host.body(handle));
    let lean = (fallen.rotation * Vec3::Y).y.abs().min(1.0).acos().to_degrees();
    let (thrown, pushed) = (-25.0 - fallen.position.z, -10.0 - litter.position.z);
    let (ridden, from_car) = (-rider.position.z, rider.position.distance(car.position));
    println!("The car's mirror pushed the litter {pushed:.1} m");
    println!("The jaywalker was thrown {thrown:.1} m, and lies {lean:.0} degrees from upright");
    println!("The passenger rode {ridden:.1} m, and stands {from_car:.1} m from the car");
    assert!(pushed > 1.0 && thrown > 3.0 && lean > 80.0 && ridden > 25.0);
    assert!((1.0..3.0).contains(&from_car) && (rider.position.y - 0.9).abs() < 0.05);
    Ok(())
}
