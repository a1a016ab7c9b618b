//! Position, rotation and velocity. Each is guessed from the baseline and from what has been read so far.

use fullcircle_sim::State;

use super::{Quantisation, narrow};
use crate::wire::bits::{Reader, Writer};
use crate::wire::{Decoded, Malformed};

/// Every state starts with these fields: the position, the rotation and the velocity. Its spin comes next.
pub const POSE_FIELDS: usize = 10;
const POSITION: usize = 0;
const ROTATION: usize = 3;
const VELOCITY: usize = 7;
/// For each of those fields, its greatest size in grid steps.
const LIMITS: [i64; POSE_FIELDS] = [1 << 36, 1 << 36, 1 << 36, ONE, ONE, ONE, ONE, 1 << 21, 1 << 21, 1 << 21];
const ONE: i64 = 1 << 20;
/// Steps of position for each step of velocity in a second.
const TRAVEL: i64 = 16;

/// By level, for position, rotation and velocity: the bits that are left out. That leaves positions of 2 mm,
/// 16 mm, 31 mm and 125 mm.
const SHIFTS: [[u32; 3]; 4] = [[7, 9, 7], [10, 11, 9], [11, 12, 10], [13, 14, 11]];
/// By level, and then with no baseline: how many bits of each field are usually wrong in the guess.
const MISSES: [[u32; POSE_FIELDS]; 5] = [
    [2, 2, 2, 2, 3, 2, 3, 2, 2, 2],
    [1, 0, 1, 0, 2, 0, 2, 1, 0, 1],
    [1, 0, 1, 0, 2, 0, 2, 1, 0, 1],
    [1, 0, 1, 0, 1, 0, 1, 1, 0, 1],
    [15, 9, 15, 4, 8, 4, 8, 6, 3, 6],
];

#[derive(Clone, Copy)]
pub(super) struct Pose(pub [i64; POSE_FIELDS]);

/// A baseline's pose, as the reader has it.
#[derive(Clone, Copy)]
pub(super) struct Guess {
    pub pose: Pose,
    pub age: i64,
    pub tick_rate: i64,
    pub steers: bool,
}

#[inline]
fn shift(quantisation: Quantisation, field: usize) -> u32 {
    SHIFTS[usize::from(quantisation.0 & 3)][usize::from(field >= ROTATION) + usize::from(field >= VELOCITY)]
}

impl Pose {
    #[inline]
    pub fn of(state: &State) -> Self {
        Self(std::array::from_fn(|field| state.values()[field]))
    }

    #[inline]
    pub fn as_read(self, quantisation: Quantisation) -> Self {
        Self(std::array::from_fn(|field| {
            narrow(self.0[field], shift(quantisation, field)) << shift(quantisation, field)
        }))
    }

    pub fn write(self, out: &mut Writer, quantisation: Quantisation, guess: Option<Guess>) {
        _ = walk(quantisation, guess, |field, guessed, low| {
            let value = narrow(self.0[field], shift(quantisation, field));
            out.signed(value - guessed, low);
            Ok(value)
        });
    }

    pub fn read(from: &mut Reader, quantisation: Quantisation, guess: Option<Guess>) -> Decoded<Self> {
        walk(quantisation, guess, |field, guessed, low| {
            let value = from.signed(low)?.checked_add(guessed);
            value
                .filter(|value| value.unsigned_abs() <= (LIMITS[field] >> shift(quantisation, field)) as u64)
                .ok_or(Malformed)
        })
    }
}

/// Writer and reader take the same walk. `code` gets a field, the guess at it and its usual miss, and gives its value.
#[inline]
fn walk(
    quantisation: Quantisation,
    guess: Option<Guess>,
    mut code: impl FnMut(usize, i64, u32) -> Decoded<i64>,
) -> Decoded<Pose> {
    let misses = &MISSES[guess.map_or(4, |_| usize::from(quantisation.0 & 3))];
    let (old, mut new) = (guess.map_or([0; POSE_FIELDS], |guess| guess.pose.0), [0; POSE_FIELDS]);
    let mut next = |field: usize, guessed: i64, low: u32| {
        let shift = shift(quantisation, field);
        code(field, narrow(guessed, shift), low).map(|value| value << shift)
    };
    // A rotation has unit length, so its largest part follows from the rest.
    let largest = guess.and((ROTATION..VELOCITY).max_by_key(|&field| old[field].abs()));
    for field in (ROTATION..VELOCITY).filter(|&field| Some(field) != largest) {
        new[field] = next(field, old[field], misses[field])?;
    }
    if let Some(field) = largest {
        let others: i64 = new[ROTATION..VELOCITY].iter().map(|part| part * part).sum();
        // Exact in a double, and a square root is rounded alike everywhere.
        let size = ((ONE * ONE - others).max(0) as f64).sqrt() as i64;
        new[field] = next(field, size * old[field].signum(), 0)?;
    }
    let turn = guess.filter(|guess| guess.steers).map_or([0; 3], |_| turn_between(&old, &new));
    for axis in 0..3 {
        let (a, b) = ((axis + 1) % 3, (axis + 2) % 3);
        let swung = (turn[a] * old[VELOCITY + b] - turn[b] * old[VELOCITY + a]) / ONE;
        new[VELOCITY + axis] = next(VELOCITY + axis, old[VELOCITY + axis] + swung, misses[VELOCITY + axis])?;
    }
    for axis in 0..3 {
        let both = old[VELOCITY + axis] + new[VELOCITY + axis];
        let travel = guess.map_or(0, |guess| both * (TRAVEL / 2) * guess.age / guess.tick_rate);
        new[POSITION + axis] = next(POSITION + axis, old[POSITION + axis] + travel, misses[POSITION + axis])?;
    }
    Ok(Pose(new))
}

/// The small rotation from one pose to another, about the world's axes, in steps of a rotation's grid a radian.
#[inline]
fn turn_between(old: &[i64], new: &[i64]) -> [i64; 3] {
    let (old, new) = (&old[ROTATION..VELOCITY], &new[ROTATION..VELOCITY]);
    std::array::from_fn(|axis| {
        let (a, b) = ((axis + 1) % 3, (axis + 2) % 3);
        (new[axis] * old[3] - new[3] * old[axis] - new[a] * old[b] + new[b] * old[a]) / (ONE / 2)
    })
}
