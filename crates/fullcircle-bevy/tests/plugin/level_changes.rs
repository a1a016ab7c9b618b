//! A new match under a client.

use bevy::prelude::*;
use fullcircle::ClientEvent;
use fullcircle::sim::DVec3;
use fullcircle::transport::Link;
use fullcircle_bevy::*;

use crate::setup::*;

fn mirrored(game: &mut Game) -> Vec<Entity> {
    let world = game.0.world_mut();
    world.query_filtered::<Entity, Or<(With<Networked>, With<LevelTile>)>>().iter(world).collect()
}

#[test]
fn nothing_of_the_old_match_outlives_a_change_of_level() {
    // The same level again has the same ids, kinds and tiles.
    for (link, origin_m) in [(Link::default(), [9000, 0, 0]), (Link::new(150.0, 10.0, 0.03), [0, 0, -70_000])]
    {
        let server = fullcircle::Server::new(world(plain("old", [9000, 0, 0], 61)), default(), default());
        let mut game = Game::hosting(GameServer::new(server.unwrap()), 60);
        game.join(link, 1);
        stand(&mut game.server(), "crate", [20.0, 0.0]);
        game.run(2.0);
        let (old, now) = (mirrored(&mut game), game.now());
        assert!(old.len() > 2);
        game.drain::<ClientNews>();
        game.drain::<OriginMoved>();

        game.server().change_level(world(plain("old", origin_m, 61)), now).unwrap();
        let frames = game.record(4.0, |game| {
            let origin = game.0.world().resource::<FloatingOrigin>().to_world(Vec3::ZERO);
            (game.drain::<ClientNews>(), mirrored(game), origin, game.drain::<OriginMoved>())
        });
        let has_news =
            |event: ClientEvent| frames.iter().position(|frame| frame.0.iter().any(|news| news.0 == event));
        let changing = has_news(ClientEvent::LevelChanging).unwrap();
        assert!(has_news(ClientEvent::Joined) >= Some(changing) && frames[changing].2 == DVec3::ZERO);
        assert!(frames[changing..].iter().all(|frame| frame.1.iter().all(|entity| !old.contains(entity))));

        let shift: Vec3 = frames.iter().flat_map(|frame| &frame.3).map(|moved| moved.0).sum();
        assert!(shift.distance(vec3(9000.0, 0.0, 0.0) - IVec3::from(origin_m).as_vec3()) < 2.0, "{shift}");
        assert_eq!((game.count::<Networked>(), game.count::<LevelTile>()), (1, old.len() - 2));
        assert!(game.place::<Own>().length() < 2.0 && game.place::<Chase>().length() < 15.0);
    }
}
