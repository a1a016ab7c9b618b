//! Pages that are single files, and work offline.
//!
//! All that comes from a match, and so from users, is packed into base64 and shown only as text.

mod backdrop;
mod comparison;
mod film;
mod inspection;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
pub use comparison::{Comparison, Row};
use fullcircle::sim::Setting;
pub use inspection::Inspection;
use serde::Serialize;
use serde_json::{Value, json};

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

const UPLOT: &str =
    concat!("/*\n", include_str!("web/uplot/LICENSE"), "*/\n", include_str!("web/uplot/uPlot.iife.min.js"));

/// JavaScript modules, each after those that it imports.
type Modules = &'static [&'static str];

const SHARED: Modules = &[
    include_str!("web/shared/dom.js"),
    include_str!("web/shared/parcels.js"),
    include_str!("web/shared/transport.js"),
    include_str!("web/shared/chart.js"),
    include_str!("web/shared/film.js"),
    include_str!("web/shared/camera.js"),
    include_str!("web/shared/map.js"),
];

const INSPECTOR: Template = Template {
    body: include_str!("web/inspector/body.html"),
    modules: &[
        include_str!("web/inspector/causes.js"),
        include_str!("web/inspector/player.js"),
        include_str!("web/inspector/overview.js"),
        include_str!("web/inspector/lanes.js"),
        include_str!("web/inspector/plots.js"),
        include_str!("web/inspector/list.js"),
        include_str!("web/inspector/detail.js"),
        include_str!("web/inspector/labels.js"),
        include_str!("web/inspector/scene.js"),
        include_str!("web/inspector/main.js"),
    ],
};

const REPORT: Template = Template {
    body: include_str!("web/report/body.html"),
    modules: &[
        include_str!("web/report/figures.js"),
        include_str!("web/report/errors.js"),
        include_str!("web/report/pane.js"),
        include_str!("web/report/main.js"),
    ],
};

/// A page without its data. `web/data.d.ts` has the shapes that its scripts expect of that.
struct Template {
    body: &'static str,
    modules: Modules,
}

impl Template {
    /// `parcels` are [packed](pack). The page unpacks the first at once, and finds the rest by their places.
    fn assemble(&self, parcels: &[String]) -> String {
        let body =
            self.body.replace("<!-- transport -->", include_str!("web/shared/transport.html").trim_end());
        let parcels: String = parcels
            .iter()
            .map(|parcel| format!("<script type=\"text/plain\" class=\"parcel\">{parcel}</script>\n"))
            .collect();
        // One file cannot import from itself, so the modules become one, in which their names must differ.
        // uPlot is a global there.
        let lines = SHARED.iter().chain(self.modules).flat_map(|module| module.lines());
        let script = lines.filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n");
        format!(
            "{HEAD}{body}{parcels}<script>\n{UPLOT}</script>\n<script type=\"module\">\n{script}\n</script>\n</html>\n"
        )
    }
}

/// A value as text that the page unpacks when it needs it.
fn pack(value: &impl Serialize) -> String {
    STANDARD
        .encode(miniz_oxide::deflate::compress_to_vec_zlib(&serde_json::to_vec(value).unwrap_or_default(), 5))
}

/// What a map needs to know of each kind.
fn outlines(setting: &Setting) -> Vec<Value> {
    let kinds = setting.kinds().iter();
    kinds.map(|kind| {
        let [low, high] = kind.corners();
        json!({ "name": kind.name(), "isDriven": kind.is_driven(), "box": [low.x, low.z, high.x, high.z] })
    }).collect()
}
