//! The separate pieces of a mesh. Artists often join several convex collision shapes into one node.

use std::collections::BTreeMap;

use glamx::DVec3;

use super::{Scene, SceneNode};

impl Scene {
    /// The vertices of each piece of a node that shares no corner with another, in the scene's space.
    pub fn components(&self, node: &SceneNode) -> Vec<Vec<DVec3>> {
        // Exporters repeat a vertex for each of its normals, so corners are told apart by their places.
        let (mut numbers, mut points, mut parents) = (BTreeMap::new(), Vec::new(), Vec::new());
        for primitive in self.primitives(node) {
            let number = |vertex: &[f32; 3]| {
                *numbers.entry(vertex.map(|along| (along + 0.0).to_bits())).or_insert_with(|| {
                    parents.push(points.len());
                    points.push(node.place(vertex));
                    points.len() - 1
                })
            };
            let welded: Vec<usize> = primitive.vertices.iter().map(number).collect();
            for triangle in &primitive.triangles {
                let [a, b, c] = triangle.map(|corner| root(&mut parents, welded[corner as usize]));
                let least = a.min(b).min(c);
                (parents[a], parents[b], parents[c]) = (least, least, least);
            }
        }
        let mut components: BTreeMap<usize, Vec<DVec3>> = BTreeMap::new();
        for (index, point) in points.into_iter().enumerate() {
            components.entry(root(&mut parents, index)).or_default().push(point);
        }
        components.into_values().collect()
    }
}

/// The find of a union-find, with path halving.
fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
