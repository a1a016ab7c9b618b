//! Writing definitions in code, in a way that survives their gaining fields.

/// Builds a definition as a struct literal would. Definitions gain fields from release to release, so Rust allows
/// no literal of them outside this crate.
///
/// Fields that are left out come from the base after `..`, or else from `Default`. A field that a file may leave out
/// defaults as it does there. A [`Surface`](crate::level::Surface) is otherwise asphalt, and a [`Shape`](crate::Shape)
/// is a cube of 1 m. Any other number is zero and any list is empty, and [`Setting::new`](crate::Setting::new) names
/// it if that cannot work.
///
/// ```
/// use fullcircle_sim::level::{Surface, WaveDef};
/// use fullcircle_sim::def;
///
/// let swell = def!(WaveDef { height_m: 0.5, length_m: 20.0 });
/// let ice = def!(Surface { name: "ice".into(), grip: 0.1, ..Surface::asphalt() });
/// assert_eq!((swell.heading_deg, ice.roughness_m), (0.0, 0.0));
/// ```
#[macro_export]
macro_rules! def {
    ($($path:ident)::+ { $($field:ident $(: $value:expr)?),* $(,)? }) => {
        $crate::def!($($path)::+ { $($field $(: $value)?,)* ..Default::default() })
    };
    ($($path:ident)::+ { $($field:ident $(: $value:expr)?,)* ..$base:expr }) => {{
        // Before the base, as in a literal, so that they can read what it then moves.
        let values = ($($crate::def!(@value $field $($value)?),)*);
        let mut made: $($path)::+ = $base;
        ($(made.$field,)*) = values;
        made
    }};
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
}
