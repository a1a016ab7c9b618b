//! Two angles in three bytes, for a part that would not otherwise fit its seat's input.

use super::{Axis, AxisDef};
use crate::Input;

/// Two angles that follow one another keep 12 bits each. Their high bytes come first, and then a byte with the next
/// four bits of the first and of the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackedAngles {
    /// The first byte of the first.
    pub at: usize,
}

impl PackedAngles {
    /// The first such pair among a model's axes.
    pub fn find(axes: &[AxisDef]) -> Option<Self> {
        let first = axes.windows(2).position(|pair| pair.iter().all(|def| def.axis == Axis::Angle))?;
        let at = axes[..first].iter().map(|def| def.axis.bytes()).sum();
        (at + 4 <= Input::AXES).then_some(Self { at })
    }

    /// Puts what describes each byte of the plain input in the order of the packed one.
    pub fn reorder<T>(self, bytes: &mut Vec<T>) {
        bytes.swap(self.at + 1, self.at + 2);
        bytes.remove(self.at + 3);
    }

    pub fn pack(self, mut input: Input) -> Input {
        let axes = &mut input.axes[self.at..];
        // Half a step is added, so that dropping the low bits rounds to the nearest.
        let [a, b] =
            [0, 2].map(|at| u16::from_be_bytes([axes[at], axes[at + 1]]).wrapping_add(8).to_be_bytes());
        axes[..4].copy_from_slice(&[a[0], b[0], a[1] & 0xf0 | b[1] >> 4, 0]);
        axes[3..].rotate_left(1);
        input
    }

    /// The input's last byte is lost.
    pub fn unpack(self, mut input: Input) -> Input {
        let axes = &mut input.axes[self.at..];
        let [a, b, low] = [axes[0], axes[1], axes[2]];
        axes[3..].rotate_right(1);
        axes[..4].copy_from_slice(&[a, low & 0xf0, b, low << 4]);
        input
    }
}
