//! Measuring a scene as it was authored.

use glamx::DVec3;

use super::Scene;

/// The default scene of a glTF file, counting every instance and every degenerate triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshFacts {
    /// How many there are.
    pub triangles: usize,
    /// The lowest and the highest corner of the box around them, if there are any.
    pub bounds_m: Option<[[f64; 3]; 2]>,
    /// Of one side of them all.
    pub area_m2: f64,
}

impl Scene {
    pub fn facts(&self) -> MeshFacts {
        let (mut triangles, mut area_m2, mut min, mut max) = (0, 0.0, DVec3::MAX, DVec3::MIN);
        let mut placed = Vec::new();
        for node in &self.nodes {
            for primitive in self.primitives(node) {
                placed.clear();
                placed.extend(primitive.vertices.iter().map(|vertex| node.place(vertex)));
                (min, max) = placed.iter().fold((min, max), |(min, max), &at| (min.min(at), max.max(at)));
                for triangle in &primitive.triangles {
                    let [a, b, c] = triangle.map(|corner| placed[corner as usize]);
                    area_m2 += (b - a).cross(c - a).length() / 2.0;
                }
                triangles += primitive.triangles.len();
            }
        }
        MeshFacts { triangles, bounds_m: (triangles > 0).then(|| [min.into(), max.into()]), area_m2 }
    }
}
