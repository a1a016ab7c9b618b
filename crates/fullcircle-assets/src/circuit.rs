//! A road from a circuit's centre line.

use fullcircle_sim::DVec3;
use fullcircle_sim::level::{LevelDef, MAX_EXTENT, TerrainDef};

use crate::corners::corners;
use crate::ground::Ground;
use crate::road::{self, Section};
use crate::table::{self, Column, Row};
use crate::text::Text;
use crate::{FileError, surfaces};

pub(crate) const MAX_BYTES: usize = 16 << 20;
const MAX_POINTS: usize = 100_000;
/// The farthest that a point may be from the first, in metres.
const MAX_SPAN: f64 = 50_000.0;
/// A circuit that starts farther out than this is in map coordinates, and is moved to the origin.
const FAR_OUT: f64 = 10_000.0;
const GRASS_BORDER: f64 = 1000.0;

const COLUMNS: [Column; 4] = [
    Column::required("x_m", &["xm", "x"]),
    Column::required("y_m", &["ym", "y"]),
    Column::required(
        "w_tr_right_m",
        &["wtrrightm", "wtrright", "widthrightm", "widthright", "rightm", "right"],
    ),
    Column::required("w_tr_left_m", &["wtrleftm", "wtrleft", "widthleftm", "widthleft", "leftm", "left"]),
];

/// Drapes the road over the level's terrain. A level with no ground at all is given flat grass.
pub(crate) fn lay(level: &mut LevelDef, text: &Text) -> Result<(), FileError> {
    let mut rows = table::read(text, &COLUMNS, MAX_POINTS)?;
    // The file's y is north, which is -Z, so that right-hand bends stay right-hand bends.
    let place = |row: &Row<4>| DVec3::new(row.values[0], 0.0, -row.values[1]);
    let coincide = |a: &Row<4>, b: &Row<4>| place(a).distance(place(b)) < 0.001;
    rows.dedup_by(|a, b| coincide(a, b));
    if rows.len() > 1 && coincide(&rows[0], &rows[rows.len() - 1]) {
        rows.pop();
    }
    let [first, _, .., last] = &rows[..] else {
        let problem = format_args!("it has {} different points", rows.len());
        return Err(text.error(problem).help("a circuit needs at least 3"));
    };
    for row in &rows {
        check(text, row, place(row).distance(place(first)))?;
    }
    let longest_leg =
        rows.windows(2).map(|pair| place(&pair[0]).distance(place(&pair[1]))).fold(0.0, f64::max);
    let gap = place(first).distance(place(last));
    if gap > 20.0 * longest_leg && gap > 100.0 {
        return Err(text
            .error_at(last.span.clone(), format_args!("the last point is {gap:.0} m from the first"))
            .help("a circuit is a closed loop; add the points that lead back to the start"));
    }

    let is_alone = level.terrains.is_empty() && level.meshes.is_empty();
    let origin = if is_alone && place(first).length() > FAR_OUT { place(first) } else { DVec3::ZERO };
    if (place(first) - origin).abs().max_element() > MAX_EXTENT - 2.0 * MAX_SPAN {
        return Err(text
            .error_at(first.span.clone(), "this point is over 100 km from the level's origin")
            .help("measure x and y from the origin of the level"));
    }
    let section =
        |row: &Row<4>| Section { centre: place(row) - origin, right_m: row.values[2], left_m: row.values[3] };
    let sections: Vec<Section> = rows.iter().map(section).collect();
    if is_alone {
        level.terrains.push(grass_under(&sections));
    }
    let (terrains, all_surfaces) = (std::mem::take(&mut level.terrains), level.surfaces.clone());
    let land = Ground::new(&terrains, &[], &all_surfaces);
    road::lay(level, &sections, |x, z| land.top(DVec3::new(x, 0.0, z)).map_or(0.0, |found| found.at.y));
    level.terrains = terrains;
    Ok(())
}

fn check(text: &Text, row: &Row<4>, from_first: f64) -> Result<(), FileError> {
    let error = |problem: String| text.error_at(row.span.clone(), problem);
    if from_first > MAX_SPAN {
        return Err(error("this point is over 50 km from the first".into()).help("give x and y in metres"));
    }
    match COLUMNS.iter().zip(row.values).skip(2).find(|(_, width)| !(0.0..=200.0).contains(width)) {
        Some((column, width)) => {
            Err(error(format!("{} is {width}", column.name)).help("use 0 to 200 metres"))
        }
        None => Ok(()),
    }
}

fn grass_under(sections: &[Section]) -> TerrainDef {
    const CELL: f64 = 128.0;
    let [min, max] = corners(sections.iter().map(|section| section.centre));
    let low = (min - GRASS_BORDER).floor();
    let size = max + GRASS_BORDER - low;
    let samples = [size.x, size.z].map(|length| (length / CELL) as u32 + 2);
    TerrainDef::sample([low.x, 0.0, low.z], CELL as f32, samples, |_, _| (0.0, surfaces::GRASS))
}
