//! A server and a client in one window. Drive with the arrow keys.

use std::time::Duration;

use bevy::prelude::*;
use fullcircle::sim::car::CarControls;
use fullcircle::sim::level::{LevelDef, Spawn, Surface, SurfaceId, TerrainDef};
use fullcircle::sim::{self, KindId, Setting, SettingDef, def};
use fullcircle::{ClientConfig, Server, ServerConfig, ServerEvent};
use fullcircle_bevy::*;

fn main() -> Result {
    let ground = TerrainDef::sample([-500.0, 0.0, -500.0], 100.0, [11, 11], |_, _| (0.0, SurfaceId(0)));
    let level =
        def!(LevelDef { name: "yard".into(), surfaces: vec![Surface::asphalt()], terrains: vec![ground] });
    let definitions = fullcircle_assets::presets().into_iter().chain(fullcircle_assets::props());
    let world = sim::World::new(Setting::new(SettingDef::new(level, definitions.collect()))?);
    let mut server = GameServer::new(Server::new(world, ServerConfig::default(), Duration::ZERO)?);
    // To join another machine instead, give the client a `QuicTransport`.
    let client = GameClient::new(ClientConfig::default(), server.connect(), Duration::ZERO);
    App::new()
        .add_plugins((DefaultPlugins, FullcircleServerPlugin, FullcircleClientPlugin))
        .insert_resource(server)
        .insert_resource(client)
        .add_systems(Startup, set_the_scene)
        .add_systems(ServerTick, welcome)
        .add_systems(PreUpdate, drive.in_set(FullcircleSystems::Input))
        .add_systems(Update, dress)
        .run();
    Ok(())
}

fn set_the_scene(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((Camera3d::default(), Chase::default()));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(vec3(1.0, -2.0, -1.0), Vec3::Y)));
    let floor = Mesh3d(assets.add(Plane3d::new(Vec3::Y, Vec2::splat(500.0)).into()));
    let grey = MeshMaterial3d::<StandardMaterial>(assets.add(Color::srgb(0.3, 0.3, 0.3).into()));
    commands.spawn((floor, grey, WorldPosition::default()));
}

/// The server's rules: each player gets a car, and some crates to hit.
fn welcome(mut news: MessageReader<ServerNews>, mut server: ResMut<GameServer>) -> Result {
    for ServerNews(event) in news.read() {
        let &ServerEvent::Joined { client, .. } = event else { continue };
        let setting = server.world().setting().clone();
        let place = |kind: KindId, z: f64| {
            setting.level().stand(
                &setting.kinds()[usize::from(kind.0)],
                &Spawn { at_m: [0.0, 0.0, z], heading_deg: 0.0 },
            )
        };
        let (car, load) = (KindId(0), setting.kind_named("crate").ok_or("there are no crates")?);
        let own = server.spawn(car, place(car, 0.0))?;
        server.seat(client, Some(own))?;
        (1..20).try_for_each(|row| server.spawn(load, place(load, -15.0 * f64::from(row))).map(drop))?;
    }
    Ok(())
}

fn drive(keys: Res<ButtonInput<KeyCode>>, mut input: Single<&mut PlayerInput>) {
    let held = |key| f32::from(keys.pressed(key));
    let (throttle, brake) = (held(KeyCode::ArrowUp), held(KeyCode::ArrowDown));
    let steer = held(KeyCode::ArrowRight) - held(KeyCode::ArrowLeft);
    input.0 = CarControls { steer, throttle, brake, ..default() }.into();
}

/// Each entity is drawn as the box around it.
fn dress(
    mut commands: Commands,
    new: Query<(Entity, &Networked), Added<Networked>>,
    client: Res<GameClient>,
    assets: Res<AssetServer>,
) {
    for (entity, networked) in &new {
        let Some([low, high]) = client.kind(networked).map(|kind| kind.corners().map(ToBevy::to_bevy)) else {
            continue;
        };
        let shape = Mesh::from(Cuboid::from_corners(low, high)).translated_by(low.midpoint(high));
        let paint = MeshMaterial3d::<StandardMaterial>(assets.add(Color::srgb(0.8, 0.3, 0.1).into()));
        commands.entity(entity).insert((Mesh3d(assets.add(shape)), paint));
    }
}
