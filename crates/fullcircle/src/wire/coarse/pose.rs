//! Position, rotation, velocity and spin. Each is guessed from the baseline and from what has been read so far.

use fullcircle_sim::State;

use super::{Quantisation, narrow, rounding};
use crate::wire::bits::{Reader, Writer};
use crate::wire::{Decoded, Malformed};

/// Every state starts with these fields: the position, the rotation, the velocity and the spin.
pub const POSE_FIELDS: usize = 13;
const POSITION: usize = 0;
const ROTATION: usize = 3;
const VELOCITY: usize = 7;
/// Only the finest level has it. At the others it reads as 0.
const SPIN: usize = 10;
/// For each of those fields, its greatest size in grid steps.
const LIMITS: [i64; POSE_FIELDS] =
    [FAR, FAR, FAR, ONE, ONE, ONE, ONE, FAST, FAST, FAST, SPINNING, SPINNING, SPINNING];
const FAR: i64 = 1 << 36;
const FAST: i64 = 1 << 21;
const SPINNING: i64 = 1 << 20;
const ONE: i64 = 1 << 20;
/// Steps of position for each step of velocity in a second.
const TRAVEL: i64 = 16;
/// Steps of rotation for each step of spin in a second. A quaternion holds half of the angle.
const TURN: i64 = 32;

/// By level, for position, rotation, velocity and spin: the bits that are left out. That leaves positions of 2 mm,
/// 16 mm, 31 mm and 125 mm.
const SHIFTS: [[u32; 4]; 4] = [[7, 9, 7, 9], [10, 11, 9, ALL], [11, 12, 10, ALL], [13, 14, 11, ALL]];
const ALL: u32 = 32;
/// By level, and then with no baseline: how many bits of each field are usually wrong in the guess.
const MISSES: [[u32; POSE_FIELDS]; 5] = [
    [NEAR, NEAR, NEAR, 0, 1, 0, 1, 1, NEAR, 1, NEAR, NEAR, NEAR],
    [SHARED, SHARED, SHARED, 0, 2, 0, 2, 0, NEAR, 0, 0, 0, 0],
    [SHARED, SHARED, SHARED, 0, 2, 0, 2, 0, NEAR, 0, 0, 0, 0],
    [NEAR, NEAR, NEAR, 0, 1, 0, 1, 0, NEAR, 0, 0, 0, 0],
    [15, 9, 15, 4, 8, 4, 8, 6, 3, 6, 0, 0, 0],
];
/// In place of a count of bits: the guess is seldom out by more than a step.
const NEAR: u32 = u32::MAX;
/// The same, and it is one of the four that share [a code](rounding), which comes before all the others.
const SHARED: u32 = NEAR - 1;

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
    let part = usize::from(field >= ROTATION) + usize::from(field >= VELOCITY) + usize::from(field >= SPIN);
    SHIFTS[usize::from(quantisation.0 & 3)][part]
}

#[inline]
fn usual_misses(quantisation: Quantisation, guess: Option<Guess>) -> &'static [u32; POSE_FIELDS] {
    &MISSES[guess.map_or(4, |_| usize::from(quantisation.0 & 3))]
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
        let (mut misses, mut count) = ([(0, 0); POSE_FIELDS], 0);
        _ = walk(quantisation, guess, |field, guessed, low| {
            let value = narrow(self.0[field], shift(quantisation, field));
            (misses[count], count) = ((value - guessed, low), count + 1);
            Ok(value)
        });
        if usual_misses(quantisation, guess)[POSITION] == SHARED {
            let mut shared = misses.iter().filter(|(_, low)| *low == SHARED);
            rounding::write(out, std::array::from_fn(|_| shared.next().map_or(0, |&(miss, _)| miss)));
        }
        for &(miss, low) in &misses[..count] {
            match low {
                SHARED => {}
                NEAR => out.near_zero(miss),
                low => out.signed(miss, low),
            }
        }
    }

    pub fn read(from: &mut Reader, quantisation: Quantisation, guess: Option<Guess>) -> Decoded<Self> {
        let is_shared = usual_misses(quantisation, guess)[POSITION] == SHARED;
        let mut shared = if is_shared { rounding::read(from)? } else { [0; 4] }.into_iter();
        walk(quantisation, guess, |field, guessed, low| {
            let miss = match low {
                SHARED => shared.next().ok_or(Malformed),
                NEAR => from.near_zero(),
                low => from.signed(low),
            };
            miss?
                .checked_add(guessed)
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
    let misses = usual_misses(quantisation, guess);
    let (old, mut new) = (guess.map_or([0; POSE_FIELDS], |guess| guess.pose.0), [0; POSE_FIELDS]);
    let mut next = |field: usize, guessed: i64, low: u32| {
        let shift = shift(quantisation, field);
        code(field, narrow(guessed, shift), low).map(|value| value << shift)
    };
    let mut turned = old;
    if quantisation == Quantisation::FINEST {
        for field in SPIN..POSE_FIELDS {
            new[field] = next(field, old[field], misses[field])?;
        }
        if let Some(guess) = guess {
            let both = |axis: usize| old[SPIN + axis] + new[SPIN + axis];
            let half_turn = std::array::from_fn(|axis| both(axis) * (TURN / 2) * guess.age / guess.tick_rate);
            turned[ROTATION..VELOCITY].copy_from_slice(&turn_by(&old, half_turn));
        }
    }
    // A rotation has unit length, so its largest part follows from the rest.
    let largest = guess.and((ROTATION..VELOCITY).max_by_key(|&field| turned[field].abs()));
    for field in (ROTATION..VELOCITY).filter(|&field| Some(field) != largest) {
        new[field] = next(field, turned[field], misses[field])?;
    }
    if let Some(field) = largest {
        let others: i64 = new[ROTATION..VELOCITY].iter().map(|part| part * part).sum();
        // Exact in a double, and a square root is rounded alike everywhere.
        let size = ((ONE * ONE - others).max(0) as f64).sqrt() as i64;
        let low = if misses[POSITION] == SHARED { SHARED } else { 0 };
        new[field] = next(field, size * turned[field].signum(), low)?;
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

/// A pose's rotation after a turn about the world's axes, to first order. The turn's half is in steps of a rotation's grid.
#[inline]
fn turn_by(pose: &[i64], half: [i64; 3]) -> [i64; 4] {
    let old = &pose[ROTATION..VELOCITY];
    let length = ((ONE * ONE + half.iter().map(|part| part * part).sum::<i64>()) as f64).sqrt() as i64;
    std::array::from_fn(|axis| {
        let (a, b) = ((axis + 1) % 3, (axis + 2) % 3);
        let change = match axis {
            3 => -(0..3).map(|axis| half[axis] * old[axis]).sum::<i64>(),
            _ => half[axis] * old[3] + half[a] * old[b] - half[b] * old[a],
        };
        (old[axis] * ONE + change) / length
    })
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
