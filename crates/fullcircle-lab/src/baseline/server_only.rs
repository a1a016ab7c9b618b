//! `server-only`: the client sends inputs, and draws between the poses that come back.

use fullcircle::View;

use super::client::{Ground, Simulator};
use super::pose::Style;
use super::round::{Post, Remote, Replicator, Round};
use super::tracks::Tracks;
use super::wire::Item;
use super::{Design, Uplink};

pub const DESIGN: Design = Design {
    name: "server-only",
    uplink: Uplink::Latest,
    replicator: || Box::new(Broadcaster(Style::Floats)),
    simulator: |ground| Box::new(Tracks::new(ground)),
};

/// It sends every pose, the client's own like any other.
pub struct Broadcaster(pub Style);

impl Replicator for Broadcaster {
    fn tell(&mut self, round: &Round, remote: &Remote, post: &mut Post) {
        round.watch(remote, post, self.0, None);
    }
}

impl Simulator for Tracks {
    fn take(&mut self, ground: &mut Ground, tick: u64, item: Item) {
        Tracks::take(self, ground, tick, item);
    }

    fn draw(&mut self, ground: &Ground, view: &mut View) {
        Tracks::draw(self, ground, view, None);
    }
}
