//! A road from a circuit's centre line.

mod earthworks;

use fullcircle_sim::DVec3;
use fullcircle_sim::level::{LevelDef, MAX_EXTENT, TerrainDef};

use crate::aabb::aabb;
use crate::level::ground::Ground;
use crate::level::road::{self, ROAD_HEIGHT, Section};
use crate::reading::csv_file::{self, Column};
use crate::reading::error::Errors;
use crate::reading::text::Text;
use crate::{FileError, surfaces};

pub(crate) const MAX_BYTES: usize = 16 << 20;
const MAX_POINTS: usize = 100_000;
/// The farthest that a point may be from the first, in metres.
const MAX_SPAN: f64 = 50_000.0;
/// A circuit that starts farther out than this is in map coordinates, and is moved to the origin.
const FAR_OUT: f64 = 10_000.0;
const GRASS_BORDER: f64 = 1000.0;
const MAX_HEIGHT: f64 = 10_000.0;
const MAX_BANK_DEG: f64 = 60.0;

type Row = csv_file::Row<8>;

const COLUMNS: [Column; 8] = [
    Column::required("x_m", &["xm", "x"]),
    Column::required("y_m", &["ym", "y"]),
    Column::required(
        "w_tr_right_m",
        &["wtrrightm", "wtrright", "widthrightm", "widthright", "rightm", "right"],
    ),
    Column::required("w_tr_left_m", &["wtrleftm", "wtrleft", "widthleftm", "widthleft", "leftm", "left"]),
    Column::extra(
        "z_m",
        &[
            "zm",
            "z",
            "heightm",
            "height",
            "elevationm",
            "elevation",
            "elev",
            "ele",
            "altitudem",
            "altitude",
            "altm",
            "alt",
        ],
    ),
    Column::extra(
        "bank_deg",
        &[
            "bankdeg",
            "bankingdeg",
            "bankangledeg",
            "bankdegrees",
            "bankingdegrees",
            "camberdeg",
            "rolldeg",
            "superelevationdeg",
        ],
    ),
    Column::extra(
        "bank_rad",
        &["bankrad", "bankingrad", "bankanglerad", "camberrad", "rollrad", "superelevationrad"],
    ),
    Column::extra("bank", &["bank", "banking", "bankangle", "bankingangle", "camber"]),
];

/// A road with no heights is draped over the level's terrain. A level with no ground at all is given grass.
pub(crate) fn lay(level: &mut LevelDef, text: &Text) -> Result<(), FileError> {
    let mut errors = Errors::default();
    let rows = csv_file::read(text, &COLUMNS, MAX_POINTS, &mut errors);
    let mut rows = errors.keep(rows).unwrap_or_default();
    // A column of zeros is how tools write that there are no heights.
    let has_heights = rows.iter().any(|row| height(row).abs() > 0.0);
    for (index, row) in rows.iter().enumerate() {
        if !errors.is_full() {
            errors.keep(check(text, row, &rows[0], &rows[index.saturating_sub(1)], has_heights));
        }
    }
    errors.keep(check_bank_unit(text, &rows));
    errors.finish()?;
    let coincide = |a: &Row, b: &Row| place(a).distance(place(b)) < 0.001;
    rows.dedup_by(|a, b| coincide(a, b));
    if rows.len() > 1 && coincide(&rows[0], &rows[rows.len() - 1]) {
        rows.pop();
    }
    let [first, _, .., last] = &rows[..] else {
        let problem = format_args!("it has {} different points", rows.len());
        return Err(text.error(problem).help("a circuit needs at least 3"));
    };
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
        |row: &Row| Section { centre: place(row) - origin, right_m: row.values[2], left_m: row.values[3] };
    let sections: Vec<Section> = rows.iter().map(section).collect();
    let is_shaped = has_heights || rows.iter().any(|row| bank_deg(row) != 0.0);
    if is_alone && !is_shaped {
        level.terrains.push(grass_under(&sections));
    }
    let (mut terrains, all_surfaces) = (std::mem::take(&mut level.terrains), level.surfaces.clone());
    let land = Ground::new(&terrains, &[], &all_surfaces);
    let ground = |x, z| land.top(DVec3::new(x, 0.0, z)).map_or(0.0, |found| found.at.y);
    if is_shaped {
        let raise = |(section, row): (Section, &Row)| {
            let y = if has_heights { height(row) } else { ground(section.centre.x, section.centre.z) };
            (
                Section { centre: section.centre.with_y(y + ROAD_HEIGHT), ..section },
                bank_deg(row).to_radians(),
            )
        };
        let quads = road::lay_banked(level, &sections.into_iter().zip(&rows).map(raise).collect::<Vec<_>>());
        match is_alone {
            true => terrains.push(earthworks::grass_around(&quads)),
            false => earthworks::cut(&mut terrains, &quads),
        }
    } else {
        road::lay(level, &sections, ground);
    }
    level.terrains = terrains;
    Ok(())
}

/// On the map. The file's y is north, which is -Z, so that right-hand bends stay right-hand bends.
fn place(row: &Row) -> DVec3 {
    DVec3::new(row.values[0], 0.0, -row.values[1])
}

/// NaN if it has none.
fn height(row: &Row) -> f64 {
    row.values[4]
}

fn bank_deg(row: &Row) -> f64 {
    let [.., degrees, radians, plain] = row.values;
    [degrees, radians.to_degrees(), plain].into_iter().find(|angle| !angle.is_nan()).unwrap_or(0.0)
}

fn check(text: &Text, row: &Row, first: &Row, before: &Row, has_heights: bool) -> Result<(), FileError> {
    let mut errors = Errors::default();
    let mut refuse =
        |problem: String, mend: &str| errors.push(text.error_at(row.span.clone(), problem).help(mend));
    if place(row).distance(place(first)) > MAX_SPAN {
        refuse("this point is over 50 km from the first".into(), "give x and y in metres");
    }
    for (column, width) in COLUMNS.iter().zip(row.values).skip(2).take(2) {
        if !(0.0..=200.0).contains(&width) {
            refuse(format!("{} is {width}", column.name), "use 0 to 200 metres");
        }
    }
    let (rise, run) = ((height(row) - height(before)).abs(), place(row).distance(place(before)));
    if has_heights && height(row).is_nan() {
        refuse("this row has no z_m, and others have".into(), "give every point its height");
    } else if height(row).abs() > MAX_HEIGHT {
        refuse(format!("z_m is {}", height(row)), "use -10000 to 10000 metres");
    } else if rise > run + 0.1 && height(before).abs() <= MAX_HEIGHT {
        let problem = format!("the road's height changes by {rise:.1} m in the {run:.1} m up to here");
        refuse(problem, "keep it under 45 degrees; x is east, y is north and z is up, all in metres");
    }
    if bank_deg(row).abs() > MAX_BANK_DEG {
        refuse(format!("the banking is {:.1} degrees", bank_deg(row)), "use -60 to 60");
    }
    errors.finish()
}

/// A column with no unit holds degrees, unless all its numbers are as likely to be radians.
fn check_bank_unit(text: &Text, rows: &[Row]) -> Result<(), FileError> {
    let plain = |row: &Row| row.values[7].abs();
    let steepest = rows.iter().filter(|row| plain(row) > 0.0).max_by(|a, b| plain(a).total_cmp(&plain(b)));
    steepest.filter(|row| plain(row) < 1.0).map_or(Ok(()), |row| {
        let problem = format_args!("the most banking is {}, which may be degrees or radians", plain(row));
        Err(text.error_at(row.span.clone(), problem).help("call the column bank_deg or bank_rad"))
    })
}

fn grass_under(sections: &[Section]) -> TerrainDef {
    const CELL: f64 = 128.0;
    let [min, max] = aabb(sections.iter().map(|section| section.centre));
    let low = (min - GRASS_BORDER).floor();
    let size = max + GRASS_BORDER - low;
    let samples = [size.x, size.z].map(|length| (length / CELL) as u32 + 2);
    TerrainDef::sample([low.x, 0.0, low.z], CELL as f32, samples, |_, _| (0.0, surfaces::GRASS))
}
