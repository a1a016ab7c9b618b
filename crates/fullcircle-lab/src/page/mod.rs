//! Pages that are single files, and work offline.
//!
//! All that comes from a match, and so from users, is packed into base64 and shown only as text.

mod backdrop;
mod comparison;
mod film;
mod hindsight;
mod inspection;
mod table;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
pub use comparison::Comparison;
use fullcircle::sim::Setting;
pub use inspection::Inspection;
use serde::Serialize;
use serde_json::{Value, json};
pub use table::Row;

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" ",
    "content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n",
    "<title>Fullcircle</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>\n",
    include_str!("web/uplot/uPlot.min.css"),
    include_str!("web/page.css"),
    "</style>\n",
);

const SHARED: &str = concat!(
    "/*\n",
    include_str!("web/uplot/LICENSE"),
    "*/\n",
    include_str!("web/uplot/uPlot.iife.min.js"),
    include_str!("web/page.js"),
    include_str!("web/map.js"),
);

/// A value as text that the page unpacks when it needs it.
fn pack(value: &impl Serialize) -> String {
    STANDARD
        .encode(miniz_oxide::deflate::compress_to_vec_zlib(&serde_json::to_vec(value).unwrap_or_default(), 5))
}

/// `parcels` are [packed](pack). The page unpacks the first at once, and finds the rest by their places.
fn assemble(body: &str, script: &str, parcels: &[String]) -> String {
    let body = body.replace("<!-- transport -->", include_str!("web/transport.html").trim_end());
    let parcels: String = parcels
        .iter()
        .map(|parcel| format!("<script type=\"text/plain\" class=\"parcel\">{parcel}</script>\n"))
        .collect();
    format!("{HEAD}{body}{parcels}<script>\n{SHARED}{script}</script>\n</html>\n")
}

/// What a map needs to know of each kind.
fn outlines(setting: &Setting) -> Vec<Value> {
    let kinds = setting.kinds().iter();
    kinds.map(|kind| {
        let [low, high] = kind.corners();
        json!({ "name": kind.name(), "isDriven": kind.is_driven(), "box": [low.x, low.z, high.x, high.z] })
    }).collect()
}
