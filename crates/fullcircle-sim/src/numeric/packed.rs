//! One vector or rotation in one SIMD register.
//!
//! `Vec3`, `Quat` and `Mat3` are scalar, so that they round alike on every platform. These functions do the same
//! operations in the same order, and so give the same bits for about half of the work. A vector's fourth lane is spare.

use parry3d::math::Mat3;

use super::lanes::{Lanes, splat};
use crate::{Quat, Vec3};

#[inline(always)]
pub(crate) fn packed(vector: Vec3) -> Lanes {
    Lanes::from([vector.x, vector.y, vector.z, 0.0])
}

#[inline(always)]
pub(crate) fn unpacked(lanes: Lanes) -> Vec3 {
    Vec3::from_slice(lanes.as_array())
}

#[inline(always)]
fn shuffled(lanes: Lanes, [x, y, z, w]: [usize; 4]) -> Lanes {
    let parts = lanes.to_array();
    Lanes::from([parts[x], parts[y], parts[z], parts[w]])
}

#[inline(always)]
fn spread(lanes: Lanes, lane: usize) -> Lanes {
    splat(lanes.as_array()[lane])
}

#[inline(always)]
pub(crate) fn dot(a: Lanes, b: Lanes) -> f32 {
    let [x, y, z, _] = (a * b).to_array();
    x + y + z
}

#[inline(always)]
pub(crate) fn cross(a: Lanes, b: Lanes) -> Lanes {
    let next = |lanes| shuffled(lanes, [1, 2, 0, 3]);
    next(a * next(b) - next(a) * b)
}

#[inline(always)]
pub(crate) fn rotated(rotation: Quat, vector: Lanes) -> Lanes {
    let (axis, w) = (Lanes::from(rotation.to_array()), rotation.w);
    vector * splat(w * w - dot(axis, axis))
        + axis * splat(dot(vector, axis) * 2.0)
        + cross(axis, vector) * splat(w * 2.0)
}

/// The product of the quaternion whose parts are `vector` and 1, and another.
#[inline(always)]
pub(crate) fn turned(vector: Lanes, rotation: Lanes) -> Lanes {
    let term = |lane, order, signs: [f32; 4]| {
        spread(vector, lane) * (shuffled(rotation, order) * Lanes::from(signs))
    };
    rotation
        + term(0, [3, 2, 1, 0], [1.0, -1.0, 1.0, -1.0])
        + term(1, [2, 3, 0, 1], [1.0, 1.0, -1.0, -1.0])
        + term(2, [1, 0, 3, 2], [-1.0, 1.0, 1.0, -1.0])
}

/// A 3 by 3 matrix, as its columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix(pub [Lanes; 3]);

impl Matrix {
    /// A rotation's matrix, and its transpose.
    #[inline(always)]
    pub fn of_rotation(rotation: Quat) -> [Self; 2] {
        let parts = Lanes::from(rotation.to_array());
        let twice = parts + parts;
        let squares = parts * twice;
        let diagonal = Lanes::ONE - (shuffled(squares, [1, 0, 0, 3]) + shuffled(squares, [2, 2, 1, 3]));
        let even = shuffled(parts, [0, 1, 0, 3]) * shuffled(twice, [1, 2, 2, 3]);
        let odd = spread(parts, 3) * shuffled(twice, [2, 0, 1, 3]);
        let matrix = |plus: Lanes, minus: Lanes| {
            let (d, p, m) = (diagonal.to_array(), plus.to_array(), minus.to_array());
            Self([
                Lanes::from([d[0], p[0], m[2], m[3]]),
                Lanes::from([m[0], d[1], p[1], p[3]]),
                Lanes::from([p[2], m[1], d[2], d[3]]),
            ])
        };
        [matrix(even + odd, even - odd), matrix(even - odd, even + odd)]
    }

    #[inline(always)]
    pub fn of(matrix: &Mat3) -> Self {
        let [a, b, c, d, e, f, g, h, i] = matrix.to_cols_array();
        Self([
            Lanes::from([a, b, c, d]),
            Lanes::from([d, e, f, g]),
            shuffled(Lanes::from([f, g, h, i]), [1, 2, 3, 0]),
        ])
    }

    #[inline(always)]
    pub fn times(&self, vector: Lanes) -> Lanes {
        self.0[0] * spread(vector, 0) + self.0[1] * spread(vector, 1) + self.0[2] * spread(vector, 2)
    }

    #[inline(always)]
    pub fn product(&self, other: &Self) -> Self {
        Self([self.times(other.0[0]), self.times(other.0[1]), self.times(other.0[2])])
    }

    #[inline(always)]
    pub fn unpacked(&self) -> Mat3 {
        Mat3::from_cols(unpacked(self.0[0]), unpacked(self.0[1]), unpacked(self.0[2]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_gives_the_bits_of_its_scalar_form() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..1000 {
            let [a, b, c] = [(); 3].map(|()| Vec3::from([(); 3].map(|()| 4.0 * random.f32() - 2.0)));
            let (rotation, matrix) = (Quat::from_vec4(c.extend(a.x)).normalize(), Mat3::from_cols(a, b, c));
            assert_eq!(dot(packed(a), packed(b)), a.dot(b));
            assert_eq!(unpacked(cross(packed(a), packed(b))), a.cross(b));
            assert_eq!(unpacked(rotated(rotation, packed(b))), rotation * b);
            let product = turned(packed(b), rotation.to_array().into());
            assert_eq!(product.to_array(), (Quat::from_vec4(b.extend(1.0)) * rotation).to_array());
            let ([axes, back], scalar) = (Matrix::of_rotation(rotation), Mat3::from_quat(rotation));
            assert_eq!([axes.unpacked(), back.unpacked()], [scalar, scalar.transpose()]);
            assert_eq!(unpacked(back.times(packed(a))), scalar.mul_transpose_vec3(a));
            assert_eq!(Matrix::of(&matrix).product(&axes).unpacked(), matrix * scalar);
        }
    }
}
