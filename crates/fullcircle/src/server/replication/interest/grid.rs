//! Finding entities by where they are on the map.

use foldhash::HashMap;

/// The side of a square, in metres.
const SIDE: f64 = 256.0;

pub type Place = [f64; 2];

pub fn distance([ax, az]: Place, [bx, bz]: Place) -> f64 {
    ((ax - bx) * (ax - bx) + (az - bz) * (az - bz)).sqrt()
}

fn square_of(place: Place) -> [i32; 2] {
    // Positions are within a million metres, so the offset makes the cast round down.
    place.map(|axis| (axis / SIDE + 8192.0) as i32 - 8192)
}

/// Numbered slots by their squares. Nothing may depend on the order in which they are visited.
#[derive(Default)]
pub struct Grid {
    squares: HashMap<[i32; 2], Vec<u32>>,
    /// For each slot that is in it: its square, and its place in that square's list.
    filed: Vec<Option<([i32; 2], u32)>>,
}

impl Grid {
    /// Puts a slot at a place, or nowhere.
    pub fn file(&mut self, slot: u32, place: Option<Place>) {
        self.filed.resize(self.filed.len().max(slot as usize + 1), None);
        let (old, square) = (self.filed[slot as usize], place.map(square_of));
        if old.map(|old| old.0) == square {
            return;
        }
        if let Some(((square, index), list)) = old.and_then(|old| Some((old, self.squares.get_mut(&old.0)?)))
        {
            list.swap_remove(index as usize);
            list.get(index as usize).inspect(|&&moved| self.filed[moved as usize] = Some((square, index)));
            if list.is_empty() {
                self.squares.remove(&square);
            }
        }
        self.filed[slot as usize] = square.map(|square| {
            let list = self.squares.entry(square).or_default();
            list.push(slot);
            (square, list.len() as u32 - 1)
        });
    }

    /// Visits every slot between two distances of a place, and some others. With no place, it visits all.
    pub fn visit(&self, centre: Option<Place>, [near, far]: [f64; 2], mut visit: impl FnMut(u32)) {
        let reaches = |square: [i32; 2]| {
            let Some(centre) = centre else { return true };
            let offsets = [0, 1].map(|axis| ((f64::from(square[axis]) + 0.5) * SIDE - centre[axis]).abs());
            let [nearest, farthest] =
                [-0.5, 0.5].map(|side| offsets.map(|offset| (offset + side * SIDE).max(0.0)));
            distance(nearest, [0.0; 2]) <= far && distance(farthest, [0.0; 2]) >= near
        };
        let across = 2.0 * far / SIDE + 2.0;
        let Some(centre) = centre.filter(|_| across * across < self.squares.len() as f64) else {
            let lists = self.squares.iter().filter(|(square, _)| reaches(**square));
            return lists.flat_map(|(_, list)| list).for_each(|&slot| visit(slot));
        };
        let [low, high] = [-far, far].map(|reach| square_of(centre.map(|axis| axis + reach)));
        let squares = (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |z| [x, z]));
        let lists = squares.filter(|&square| reaches(square)).filter_map(|square| self.squares.get(&square));
        lists.flatten().for_each(|&slot| visit(slot));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_all_that_is_in_a_ring_however_things_have_moved() {
        let (mut grid, mut random, mut places) = (Grid::default(), fastrand::Rng::with_seed(1), [None; 600]);
        for context in 0..3000 {
            let mut anywhere = || [(); 2].map(|()| 8000.0 * random.f64() - 4000.0);
            let (place, centre) = (anywhere(), anywhere());
            let (slot, near, width) = (random.usize(..600), 2000.0 * random.f64(), 2000.0 * random.f64());
            places[slot] = (context % 7 != 0).then_some(place);
            grid.file(slot as u32, places[slot]);
            let mut found = [0; 600];
            grid.visit(Some(centre), [near, near + width], |slot| found[slot as usize] += 1);
            for (place, found) in places.iter().zip(found) {
                let is_in_ring =
                    place.is_some_and(|place| (near..near + width).contains(&distance(place, centre)));
                assert!((usize::from(is_in_ring)..=usize::from(place.is_some())).contains(&found));
            }
        }
    }
}
