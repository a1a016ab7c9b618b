//! One seat's inputs in a list of relays. Its neighbours in the list are much like it, so all that describes a run is
//! coded against the run before.

use fullcircle_sim::Input;

use super::bits::{Reader, Writer};
use super::inputs::{MAX_RUN, STEADY, read_axis, read_buttons, steps, write_buttons};
use super::{Decoded, Malformed};

/// Among the bits for the axes that a run uses, the one for its buttons.
const BUTTONS: u64 = 1 << Input::AXES;

/// What the last run was like.
#[derive(Clone, Copy)]
pub struct RunCoder {
    ahead: u64,
    length: u64,
    used: u64,
    /// For each axis, the size of its steps when it last moved.
    lows: [u64; Input::AXES],
}

impl Default for RunCoder {
    /// A car on a good link, with two send intervals of steering and throttle.
    fn default() -> Self {
        Self { ahead: 3, length: 6, used: 0b11, lows: [2; Input::AXES] }
    }
}

impl RunCoder {
    /// `inputs` run backwards from so many ticks `ahead` of the datagram's.
    pub fn write(&mut self, out: &mut Writer, ahead: u64, inputs: &[Input]) {
        write_change(out, &mut self.ahead, ahead);
        write_change(out, &mut self.length, inputs.len() as u64);
        let axes = (0..Input::AXES).filter(|&axis| inputs.iter().any(|input| input.axes[axis] != 0));
        let buttons = BUTTONS * u64::from(inputs.iter().any(|input| input.buttons != 0));
        let used = axes.fold(buttons, |used, axis| used | 1 << axis);
        if out.flag(used != self.used) {
            self.used = used;
            out.number(used, 3);
        }
        for axis in (0..Input::AXES).filter(|axis| used >> axis & 1 == 1) {
            out.bits(inputs[0].axes[axis].into(), 8);
            if inputs.len() > 1 && out.flag(steps(inputs, axis).any(|step| step != 0)) {
                let last = self.lows[axis] as u32;
                let bits = |low: &u32| {
                    steps(inputs, axis).map(|step| u32::from(step >> low) + low).sum::<u32>()
                        + 2 * low.abs_diff(last)
                };
                let low = (0..STEADY).min_by_key(bits).unwrap_or(0);
                write_change(out, &mut self.lows[axis], low.into());
                steps(inputs, axis).for_each(|step| out.small(step, low));
            }
        }
        if buttons != 0 {
            write_buttons(out, inputs);
        }
    }

    pub fn read(&mut self, from: &mut Reader) -> Decoded<(u64, Vec<Input>)> {
        let ahead = read_change(from, &mut self.ahead, u16::MAX.into())?;
        let length = read_change(from, &mut self.length, MAX_RUN as u64)?;
        if length == 0 {
            return Err(Malformed);
        }
        if from.flag()? {
            self.used = from.count(3, 2 * BUTTONS as usize - 1)? as u64;
        }
        let (mut inputs, used) = (vec![Input::default(); length as usize], self.used);
        for axis in (0..Input::AXES).filter(|axis| used >> axis & 1 == 1) {
            let first = from.bits(8)? as u8;
            let low = match length > 1 && from.flag()? {
                true => read_change(from, &mut self.lows[axis], u64::from(STEADY - 1))? as u32,
                false => STEADY,
            };
            read_axis(from, &mut inputs, axis, (first, low))?;
        }
        if used & BUTTONS != 0 {
            read_buttons(from, &mut inputs)?;
        }
        Ok((ahead, inputs))
    }
}

fn write_change(out: &mut Writer, last: &mut u64, value: u64) {
    out.near_zero(value as i64 - std::mem::replace(last, value) as i64);
}

fn read_change(from: &mut Reader, last: &mut u64, most: u64) -> Decoded<u64> {
    *last = last.checked_add_signed(from.near_zero()?).filter(|&value| value <= most).ok_or(Malformed)?;
    Ok(*last)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn any_list_of_runs_comes_back_the_same() {
        let mut random = Rng::with_seed(1);
        let mut run = |_| {
            let (mut input, size, axes) = (Input::default(), random.u8(..), random.usize(1..=Input::AXES));
            let (ahead, length) = (random.u64(..40), random.usize(1..=MAX_RUN) >> random.u8(..5));
            let next = |_| {
                input.axes[random.usize(..axes)] ^= random.u8(..=size);
                input.buttons ^= random.u16(..) * u16::from(random.u8(..30) == 0);
                input
            };
            (ahead, (0..length.max(1)).map(next).collect::<Vec<_>>())
        };
        let runs: Vec<_> = (0..2000).map(&mut run).collect();
        let (mut out, mut coder) = (Writer::default(), RunCoder::default());
        runs.iter().for_each(|(ahead, inputs)| coder.write(&mut out, *ahead, inputs));
        let bytes = out.finish();
        let (mut from, mut coder) = (Reader::new(&bytes), RunCoder::default());
        runs.iter().for_each(|run| assert_eq!(coder.read(&mut from).as_ref(), Ok(run)));
    }
}
