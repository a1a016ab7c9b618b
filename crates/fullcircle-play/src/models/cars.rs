//! Cars, trucks and trailers. The style follows from the shapes, so an edited vehicle file keeps its looks.

use bevy::prelude::*;
use fullcircle::sim::Kind;
use fullcircle::sim::car::{AxleDef, CarDef, TrailerDef};

use super::design::*;
use super::fittings::{self, tyre_width};
use super::motion::Motion;
use crate::mesh::{Coat, Kit, symmetric};

const ARCH_GAP: f32 = 0.06;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Hatchback,
    Saloon,
    Roadster,
    Offroader,
}

pub fn car(design: &mut Design, kind: &Kind, def: &CarDef, paint: Coat) {
    match (Block::all(&def.body), Block::all(&def.body)) {
        (Some([lower, cabin]), _) if cabin.high.y > lower.high.y + 0.2 && lower.size().z > 2.0 => {
            Coach::new(lower, cabin, &def.axles, paint).build(design);
        }
        (_, Some([cab, bed, left, right])) if cab.size().y > 1.5 => {
            truck(design, cab, [bed, left, right], &def.axles, paint)
        }
        _ => design.plain(kind, paint),
    }
    fittings::wheels(
        design,
        &def.axles,
        if def.axles[0].tyre.radius_m > 0.42 { paint.shaded(0.7) } else { CHROME },
    );
    fittings::steering_wheel(design, &def.body);
}

struct Coach<'a> {
    style: Style,
    lower: Block,
    cabin: Block,
    axles: &'a [AxleDef],
    paint: Coat,
}

impl<'a> Coach<'a> {
    fn new(lower: Block, cabin: Block, axles: &'a [AxleDef], paint: Coat) -> Self {
        let style = match () {
            () if cabin.high.y > 1.7 => Style::Offroader,
            () if cabin.size().z < 1.6 => Style::Roadster,
            () if lower.high.z - cabin.high.z < 0.9 => Style::Hatchback,
            () => Style::Saloon,
        };
        Self { style, lower, cabin, axles, paint }
    }

    /// How far the bonnet and the boot fall, and how much the corners are rounded.
    fn curves(&self) -> [f32; 3] {
        match self.style {
            Style::Hatchback => [0.2, 0.05, 0.2],
            Style::Saloon => [0.13, 0.05, 0.14],
            Style::Roadster => [0.24, 0.1, 0.3],
            Style::Offroader => [0.07, 0.0, 0.04],
        }
    }

    /// Where the glass starts and ends along the waist.
    fn glazed(&self) -> [f32; 2] {
        let (front, back) = (self.cabin.low.z, self.cabin.high.z);
        match self.style {
            Style::Hatchback => [front - 0.35, self.lower.high.z - 0.14],
            Style::Saloon => [front - 0.3, back + 0.3],
            Style::Roadster => [front - 0.25, back - 0.1],
            Style::Offroader => [front - 0.08, back],
        }
    }

    /// The half-width and the height of the waist, and the height of the sill or the arch, at a place along the car.
    fn lines(&self, z: f32) -> [f32; 3] {
        let (Block { low, high }, [bonnet, boot, rounding], [screen, rear]) =
            (self.lower, self.curves(), self.glazed());
        let share = |from: f32, to: f32| ((z - from) / (to - from)).clamp(0.0, 1.0);
        let end = share(low.z + 0.55, low.z).max(0.85 * share(high.z - 0.45, high.z));
        let arches = self.axles.iter().map(|axle| {
            let (radius, off) = (axle.tyre.radius_m + ARCH_GAP, z + axle.ahead_m);
            if off.abs() < radius { axle.tyre.radius_m + (radius * radius - off * off).sqrt() } else { 0.0 }
        });
        let sill = arches.fold(low.y + 0.07 * end.powi(3), f32::max);
        let waist = high.y
            - bonnet * share(screen, low.z).powf(2.5)
            - boot * share(rear.min(high.z - 0.4), high.z).powi(2)
            - 0.04 * end.powi(8);
        [high.x * (1.0 - rounding * end.powi(3)), waist.max(sill + 0.07), sill]
    }

    fn build(&self, design: &mut Design) {
        let (Block { low, high }, [screen, rear]) = (self.lower, self.glazed());
        let tub = self.axles[0].track_m / 2.0 - tyre_width(&self.axles[0]) - 0.03;
        let ring = |step: u8| {
            let z = low.z.lerp(high.z, f32::from(step) / 120.0);
            let [side, waist, sill] = self.lines(z);
            let [bumper, shoulder] = [low.y + 0.11, waist - 0.17].map(|height| height.max(sill + 0.012));
            let outline = [
                vec2(tub, low.y),
                vec2(tub, sill),
                vec2(side - 0.02, sill),
                vec2(side - 0.005, bumper),
                vec2(side, shoulder.max(bumper) + 0.002),
                vec2(side - 0.025, waist - 0.04),
                vec2(side - 0.1, waist),
                vec2(side / 2.0, waist + 0.025),
            ];
            symmetric(&outline, z)
        };
        let inside = |place: Vec3| (screen + 0.06..rear - 0.04).contains(&place.z);
        design.body.loft(&(0..=120).map(ring).collect::<Vec<_>>(), |place, side| {
            Some(match side {
                0..=2 | 12..=15 => TRIM,
                6..=8 if inside(place) => TRIM,
                _ => self.paint,
            })
        });
        self.roof(&mut design.body);
        self.ends(design);
        design.body.both_sides(|kit| self.side(kit));
    }

    fn roof(&self, kit: &mut Kit) {
        let ([screen, rear], Block { low, high }, waist) =
            (self.glazed(), self.cabin, self.lower.high.y - 0.01);
        let (foot, top) = (self.lower.high.x - 0.1, high.y - 0.04);
        let (head, front, back) = match self.style {
            Style::Hatchback => (high.x - 0.08, low.z + 0.35, high.z + 0.2),
            Style::Saloon | Style::Roadster => (high.x - 0.09, low.z + 0.3, high.z - 0.25),
            Style::Offroader => (high.x - 0.06, low.z + 0.08, high.z - 0.06),
        };
        let frame = [
            vec3(foot, waist, screen),
            vec3(head, top, front),
            vec3(head, top, back),
            vec3(foot, waist, rear),
        ];
        if self.style != Style::Roadster {
            return greenhouse(kit, frame, self.paint);
        }
        let [foot, head] = [frame[0], frame[0].lerp(frame[1], 0.88)];
        let across = |point: Vec3| point.with_x(-point.x);
        kit.hull(
            [foot, head]
                .into_iter()
                .flat_map(|point| [point, across(point)])
                .flat_map(|point| [point, point + Vec3::Y * 0.02]),
            GLASS.with_alpha(0.35),
        );
        kit.pipe(&[foot, head, across(head), across(foot)], 0.025, TRIM);
        let hoop = [(0.18, 0.0), (0.24, 0.27), (0.48, 0.27), (0.54, 0.0)]
            .map(|(x, y)| vec3(x, waist + y, rear - 0.08));
        kit.both_sides(|kit| kit.pipe(&hoop, 0.028, CHROME));
    }

    fn ends(&self, design: &mut Design) {
        let Block { low, high } = self.lower;
        let ([nose, brow, _], [tail, lid, _]) = (self.lines(low.z), self.lines(high.z));
        let lamp = |kit: &mut Kit, coat: Coat, out: f32| {
            kit.both_sides(|kit| {
                kit.slab(vec3(tail - 0.19, lid - 0.12, high.z + out), vec3(0.36, 0.12, 0.06), 0.02, coat)
            });
        };
        let kit = &mut design.body;
        kit.both_sides(|kit| {
            kit.slab(vec3(nose - 0.18, brow - 0.085, low.z + 0.02), vec3(0.31, 0.1, 0.07), 0.025, HEADLAMP)
        });
        kit.slab(vec3(0.0, brow - 0.09, low.z + 0.01), vec3(2.0 * nose - 0.74, 0.1, 0.05), 0.015, TRIM);
        lamp(kit, TAIL_LAMP, -0.01);
        for (z, half) in [(low.z, nose), (high.z, tail)] {
            kit.slab(
                vec3(0.0, low.y + 0.11, z - 0.04 * z.signum()),
                vec3(2.0 * half + 0.04, 0.15, 0.2),
                0.04,
                TRIM,
            );
        }
        kit.block(vec3(0.0, low.y + 0.13, low.z - 0.06), vec3(0.42, 0.09, 0.01), WHITE);
        kit.block(vec3(0.0, lid - 0.26, high.z), vec3(0.42, 0.1, 0.015), WHITE);
        kit.rod(
            vec3(0.45, low.y + 0.03, high.z - 0.3),
            vec3(0.45, low.y + 0.03, high.z + 0.07),
            0.035,
            CHROME,
        );
        if self.style == Style::Offroader {
            let bar = [(-0.6, 0.1), (-0.5, 0.72), (0.5, 0.72), (0.6, 0.1)]
                .map(|(x, y)| vec3(x, low.y + y, low.z - 0.1));
            kit.pipe(&bar, 0.035, TRIM);
            let (bed, spare) = (self.cabin.high.z.midpoint(high.z), self.axles[0].tyre.radius_m);
            kit.block(
                vec3(0.0, high.y + 0.02, bed),
                vec3(2.0 * high.x - 0.3, 0.02, high.z - self.cabin.high.z - 0.2),
                TRIM,
            );
            kit.lathe(
                (vec3(0.0, high.y, bed), Vec3::Y),
                &[
                    [0.0, spare],
                    [0.22, spare],
                    [0.28, 0.85 * spare],
                    [0.28, 0.55 * spare],
                    [0.15, 0.5 * spare],
                ],
                20,
                RUBBER,
            );
            for x in [-0.6, -0.2, 0.2, 0.6] {
                kit.slab(
                    vec3(x, self.cabin.high.y + 0.07, self.cabin.low.z + 0.2),
                    vec3(0.2, 0.11, 0.08),
                    0.03,
                    HEADLAMP,
                );
            }
        }
        design.add(Motion::BrakeLamps, Vec3::ZERO, |kit| lamp(kit, BRAKE_LAMP, 0.0));
    }

    fn side(&self, kit: &mut Kit) {
        let ([screen, rear], Block { low, high }) = (self.glazed(), self.lower);
        kit.slab(vec3(high.x + 0.05, high.y + 0.06, screen + 0.28), vec3(0.2, 0.11, 0.08), 0.03, self.paint);
        let back =
            (rear - 0.1).min(-self.axles[self.axles.len() - 1].ahead_m - self.axles[0].tyre.radius_m - 0.1);
        let doors = if back - screen > 1.6 { 2_u8 } else { 1 };
        for (index, z) in
            (0..=doors).map(|index| (index, (screen + 0.2).lerp(back, f32::from(index) / f32::from(doors))))
        {
            let foot = self.lines(z)[2].max(low.y + 0.11);
            kit.block(
                vec3(high.x - 0.004, foot.midpoint(high.y - 0.12), z),
                vec3(0.012, high.y - 0.12 - foot, 0.012),
                TRIM,
            );
            if index > 0 {
                kit.slab(vec3(high.x, high.y - 0.17, z - 0.16), vec3(0.04, 0.03, 0.16), 0.01, TRIM);
            }
        }
    }
}

/// Glass, pillars and a roof, from the right side's corners: the screen's foot and head, then the rear window's head and foot.
pub fn greenhouse(kit: &mut Kit, frame: [Vec3; 4], paint: Coat) {
    let [screen, front, back, rear] = frame;
    kit.hull(frame.into_iter().flat_map(|corner| [corner, corner.with_x(-corner.x)]), GLASS);
    kit.slab(
        front.midpoint(back).with_x(0.0) + Vec3::Y * 0.015,
        vec3(2.0 * front.x + 0.04, 0.06, back.z - front.z + 0.06),
        0.03,
        paint,
    );
    kit.both_sides(|kit| {
        kit.pipe(&frame, 0.036, paint);
        let middle = front.lerp(back, 0.45);
        kit.rod(screen.with_z(middle.z), middle, 0.036, TRIM);
        let quarter = [rear, back, rear - Vec3::Z * 0.32, back - Vec3::Z * 0.2];
        kit.hull(
            quarter.into_iter().flat_map(|corner| [corner + Vec3::X * 0.015, corner - Vec3::X * 0.015]),
            paint,
        );
    });
}

fn truck(design: &mut Design, cab: Block, [bed, left, right]: [Block; 3], axles: &[AxleDef], paint: Coat) {
    let (Block { low, high }, kit) = (cab, &mut design.body);
    let (floor, waist, middle) = (2.0 * axles[0].tyre.radius_m + 0.08, high.y - 0.85, cab.middle());
    kit.slab(middle.with_y(floor.midpoint(waist)), cab.size().with_y(waist - floor), 0.09, paint);
    kit.block(middle.with_y(waist), cab.size().with_y(0.02) - vec3(0.22, 0.0, 0.22), TRIM);
    let frame = [
        (0.06, waist - 0.04, low.z + 0.06),
        (0.14, high.y - 0.04, low.z + 0.25),
        (0.14, high.y - 0.04, high.z - 0.08),
        (0.06, waist - 0.04, high.z - 0.06),
    ];
    greenhouse(kit, frame.map(|(inset, y, z)| vec3(high.x - inset, y, z)), paint);
    kit.slab(
        vec3(0.0, high.y.midpoint(waist) - 0.03, high.z - 0.04),
        vec3(cab.size().x - 0.22, high.y - waist, 0.08),
        0.03,
        paint,
    );
    kit.slab(
        vec3(0.0, low.y.midpoint(floor), low.z + 0.3),
        vec3(cab.size().x, floor - low.y, 0.7),
        0.07,
        TRIM,
    );
    for bar in 0..4_u8 {
        kit.slab(vec3(0.0, floor + 0.14 + 0.13 * f32::from(bar), low.z), vec3(1.5, 0.08, 0.05), 0.015, TRIM);
    }
    kit.slab(
        vec3(0.0, high.y + 0.07, low.z + 0.6),
        vec3(1.2, 0.1, 0.2),
        0.04,
        Coat { colour: YELLOW.colour, ..HEADLAMP },
    );
    // Wheels stand through the bed's box, so the deck is drawn thin.
    kit.slab(bed.middle().with_y(bed.high.y - 0.06), bed.size().with_y(0.12), 0.02, STEEL);
    for plank in 0..9_u8 {
        let x = bed.size().x * (f32::from(plank) - 4.0) / 10.0;
        kit.block(
            bed.middle().with_y(bed.high.y).with_x(x),
            vec3(bed.size().x / 10.6, 0.012, bed.size().z - 0.1),
            WOOD.shaded(0.8 + 0.07 * f32::from(plank % 3)),
        );
    }
    [left, right].into_iter().for_each(|rail| kit.slab(rail.middle(), rail.size(), 0.02, paint));
    kit.both_sides(|kit| {
        kit.block(
            vec3(0.45, bed.low.y + 0.08, low.z.midpoint(bed.high.z)),
            vec3(0.14, 0.28, bed.high.z - low.z - 0.4),
            TRIM,
        );
        kit.slab(vec3(high.x - 0.3, floor - 0.2, low.z - 0.04), vec3(0.36, 0.15, 0.06), 0.02, HEADLAMP);
        kit.slab(vec3(high.x + 0.16, waist + 0.3, low.z + 0.25), vec3(0.16, 0.4, 0.07), 0.03, TRIM);
        kit.rod(
            vec3(high.x - 0.1, waist, low.z + 0.25),
            vec3(high.x + 0.16, waist + 0.15, low.z + 0.25),
            0.02,
            TRIM,
        );
        kit.rod(
            vec3(0.92, bed.low.y - 0.04, bed.low.z + 0.3),
            vec3(0.92, bed.low.y - 0.04, bed.low.z + 1.7),
            0.25,
            CHROME,
        );
        kit.rod(
            vec3(high.x - 0.25, bed.high.y, high.z + 0.1),
            vec3(high.x - 0.25, high.y + 0.1, high.z + 0.1),
            0.07,
            CHROME,
        );
        kit.slab(
            vec3(bed.high.x - 0.25, bed.low.y + 0.12, bed.high.z - 0.02),
            vec3(0.36, 0.12, 0.06),
            0.02,
            TAIL_LAMP,
        );
        for axle in axles.iter().skip(1) {
            let radius = axle.tyre.radius_m;
            let flap = vec3(axle.track_m / 2.0, 1.2 * radius, radius + 0.08 - axle.ahead_m);
            kit.block(flap, vec3(tyre_width(axle) + 0.06, 1.4 * radius, 0.02), RUBBER);
        }
    });
}

fn mudguard(kit: &mut Kit, axle: &AxleDef, coat: Coat) {
    let (radius, half) = (axle.tyre.radius_m, tyre_width(axle) / 2.0 + 0.03);
    let ring = |step: i8| {
        let out = Quat::from_rotation_x(0.35 * f32::from(step)) * Vec3::Y;
        let corner =
            |x: f32, gap: f32| vec3(axle.track_m / 2.0 + x, radius, -axle.ahead_m) + out * (radius + gap);
        vec![corner(-half, 0.07), corner(half, 0.07), corner(half, 0.1), corner(-half, 0.1)]
    };
    kit.skin(&(-4..=4).map(ring).collect::<Vec<_>>(), coat);
}

pub fn trailer(design: &mut Design, kind: &Kind, def: &TrailerDef) {
    design.plain(kind, CHROME.shaded(0.85));
    let kit = &mut design.body;
    if let Some(bed) = Block::of(&def.body, 0) {
        kit.block(bed.middle().with_y(bed.high.y), bed.size().with_y(0.02) - vec3(0.1, 0.0, 0.1), WOOD);
        kit.both_sides(|kit| {
            kit.slab(
                vec3(bed.high.x - 0.16, bed.middle().y, bed.high.z),
                vec3(0.26, 0.1, 0.06),
                0.02,
                TAIL_LAMP,
            )
        });
        if let Some(eye) = def.body.drawbar_m.map(Vec3::from) {
            kit.both_sides(|kit| {
                kit.pipe(
                    &[eye, eye + Vec3::Z * 0.4, vec3(bed.high.x - 0.2, bed.middle().y, bed.low.z)],
                    0.04,
                    STEEL,
                )
            });
        }
    }
    kit.both_sides(|kit| def.axles.iter().for_each(|axle| mudguard(kit, axle, TRIM)));
    fittings::wheels(design, &def.axles, CHROME);
}
