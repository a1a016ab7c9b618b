//! The level from above, as a picture to draw a map on.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fullcircle::sim::{DVec3, Vec3, World};
use serde_json::{Value, json};

const MARGIN: f64 = 60.0;
/// The most pixels, and the smallest in metres.
const PIXELS: f64 = 800_000.0;
const LONGEST_SIDE: f64 = 8000.0;
const FINEST: f64 = 0.2;
/// Rays start so far above the highest thing that moved, and go so far below the lowest.
const HEADROOM: f64 = 100.0;

/// Covers an extent. It is null if there is none.
pub(super) fn backdrop(world: &World, extent: Option<[DVec3; 2]>) -> Value {
    let Some([low, high]) = extent else { return Value::Null };
    let (corner, size) = (low - MARGIN, high - low + 2.0 * MARGIN);
    let pixel = (size.x * size.z / PIXELS).sqrt().max(size.x.max(size.z) / LONGEST_SIDE).max(FINEST);
    let [columns, rows] = [size.x, size.z].map(|side| (side / pixel).ceil() as u32);
    let colours = (0..rows).flat_map(|row| (0..columns).map(move |column| [column, row])).flat_map(|cell| {
        let [x, z] = cell.map(|index| (f64::from(index) + 0.5) * pixel);
        colour(
            world,
            DVec3::new(corner.x + x, high.y + HEADROOM, corner.z + z),
            (size.y + 2.0 * HEADROOM) as f32,
        )
    });
    let (colours, mut file) = (colours.collect::<Vec<u8>>(), Vec::new());
    let mut encoder = png::Encoder::new(&mut file, columns, rows);
    encoder.set_color(png::ColorType::Rgb);
    match encoder.write_header().and_then(|mut writer| writer.write_image_data(&colours)) {
        Ok(()) => json!({ "x": corner.x, "z": corner.z, "pixel": pixel, "png": STANDARD.encode(file) }),
        Err(_) => Value::Null,
    }
}

/// Pale, so that what is drawn on it stands out.
fn colour(world: &World, above: DVec3, depth: f32) -> [u8; 3] {
    let ground = world.level().ground_below(above, depth);
    let water = world.level().water_at(ground.map_or(above, |ground| ground.position), 0.0);
    if water.is_some_and(|water| ground.is_none_or(|ground| water.height > ground.position.y)) {
        return [190, 216, 235];
    }
    let Some(ground) = ground else { return [246, 246, 244] };
    let surface = world.setting().def().level.surfaces.get(usize::from(ground.surface.0));
    let base: [u8; 3] = match surface.map(|surface| surface.name.as_str()) {
        Some("asphalt") => [208, 210, 214],
        Some("grass") => [214, 230, 200],
        Some("hard") => [176, 172, 166],
        _ => [230, 218, 194],
    };
    // In steps, which pack far better.
    let light = (ground.normal.dot(Vec3::new(-0.45, 0.77, -0.45)) * 24.0).round() / 24.0;
    base.map(|part| (f32::from(part) * (0.66 + 0.44 * light)) as u8)
}
