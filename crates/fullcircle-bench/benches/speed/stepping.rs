//! Cars that touch nothing but the ground.

use crate::rounds::by_turns;
use crate::row::{Row, Target};
use crate::{ours, rapier};

pub fn rows() -> Vec<Row> {
    let row = |count| {
        let (mut ours, mut peer) = (ours::Fleet::driving(count), rapier::Fleet::driving(count));
        let times = by_turns(20, 30, [&mut || ours.step(), &mut || peer.step()]);
        Row::timed(format!("Step {count} driving cars"), times, Target::TimesAsFast(1.5))
    };
    [100, 1000].map(row).into()
}
