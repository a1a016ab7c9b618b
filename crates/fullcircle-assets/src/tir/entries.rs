//! The `NAME = value` lines of a `.tir` file, and its units.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::fmt::Display;
use std::ops::Range;

use crate::FileError;
use crate::reading::text::{Line, Text, lines};

const LENGTHS: [(&[&str], f64); 6] = [
    (&["meter", "metre", "m"], 1.0),
    (&["millimeter", "millimetre", "mm"], 1e-3),
    (&["centimeter", "centimetre", "cm"], 1e-2),
    (&["kilometer", "kilometre", "km"], 1e3),
    (&["inch", "inche", "in"], 0.0254),
    (&["foot", "feet", "ft"], 0.3048),
];
const FORCES: [(&[&str], f64); 6] = [
    (&["newton", "n"], 1.0),
    (&["knewton", "kilonewton", "kn"], 1e3),
    (&["millinewton"], 1e-3),
    (&["pound_force", "lbf"], 4.448_221_615_260_5),
    (&["kpound_force"], 4_448.221_615_260_5),
    (&["kg_force", "kgf"], 9.806_65),
];
const ANGLES: [(&[&str], f64); 2] = [(&["radian", "rad"], 1.0), (&["degree", "deg"], PI / 180.0)];
const TIMES: [(&[&str], f64); 2] = [(&["second", "sec", "s"], 1.0), (&["millisecond", "ms"], 1e-3)];

/// What each of the file's units is in SI.
pub(super) struct Units {
    pub length: f64,
    pub force: f64,
    pub angle: f64,
    pub time: f64,
}

struct Entry<'a> {
    /// `None` on a line that has no `=`.
    value: Option<&'a str>,
    span: Range<usize>,
}

/// By their names in lower case, with `units.` before those of that section. Tables, and what tools and makers add,
/// are never asked for, so nothing in them is an error.
pub(super) struct Entries<'a> {
    text: &'a Text,
    all: BTreeMap<String, Vec<Entry<'a>>>,
}

impl<'a> Entries<'a> {
    pub fn new(text: &'a Text) -> Self {
        let (mut all, mut in_units) = (BTreeMap::<_, Vec<_>>::new(), false);
        for Line { text, span } in lines(text) {
            let line = text.split(['$', '!']).next().unwrap_or_default().trim();
            if let Some(section) = line.strip_prefix('[') {
                in_units = section.trim_end_matches(']').trim().eq_ignore_ascii_case("units");
                continue;
            }
            let end = line.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let (name, rest) = line.split_at(end.unwrap_or(line.len()));
            let value = rest
                .trim_start()
                .strip_prefix('=')
                .map(|value| value.trim().trim_matches(['\'', '"']).trim());
            // Fitting tools leave out the value of what was not measured.
            if name.starts_with(char::is_alphabetic) && value != Some("") {
                let name = name.to_ascii_lowercase();
                let is_unit = in_units && ["length", "force", "angle", "time"].contains(&name.as_str());
                all.entry(if is_unit { format!("units.{name}") } else { name })
                    .or_default()
                    .push(Entry { value, span });
            }
        }
        Self { text, all }
    }

    /// An error at the line of a name, or else about the whole file.
    pub fn error(&self, name: &str, problem: impl Display) -> FileError {
        let problem = format!("{}: {problem}", name.trim_start_matches("units.").to_uppercase());
        match self.all.get(name).and_then(|entries| entries.last()) {
            Some(entry) => self.text.error_at(entry.span.clone(), problem),
            None => self.text.error(problem),
        }
    }

    /// A value in lower case.
    pub fn word(&self, name: &str) -> Result<Option<String>, FileError> {
        let Some(entries) = self.all.get(name) else { return Ok(None) };
        let Some(value) = entries.iter().rev().find_map(|entry| entry.value) else {
            return Err(self.error(name, "it has no `=`").help("write a line as `NAME = value`"));
        };
        let is_same = |other: &str| {
            other.eq_ignore_ascii_case(value) || parse(other).is_some_and(|other| parse(value) == Some(other))
        };
        match entries.iter().filter_map(|entry| entry.value).all(is_same) {
            true => Ok(Some(value.to_lowercase())),
            false => {
                Err(self.error(name, "it is given twice, with different values").help("keep one of them"))
            }
        }
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>, FileError> {
        let number = |word: String| {
            parse(&word).ok_or_else(|| {
                self.error(name, format_args!("{word:?} is not a number"))
                    .help("write it as 1234.5 or 1.2345e3, with no commas, and start a comment with `$`")
            })
        };
        self.word(name)?.map(number).transpose()
    }

    /// A unit that is left out is SI's.
    pub fn units(&self) -> Result<Units, FileError> {
        let unit = |name: &str, known: &[(&[&str], f64)]| {
            let Some(word) = self.word(name)? else { return Ok(1.0) };
            let find =
                |word: &str| known.iter().find(|(names, _)| names.contains(&word)).map(|&(_, size)| size);
            find(&word).or_else(|| find(word.strip_suffix('s')?)).ok_or_else(|| {
                let names: Vec<&str> = known.iter().map(|(names, _)| names[0]).collect();
                self.error(name, format_args!("the unit {word:?} is not supported"))
                    .help(format_args!("use one of: {}", names.join(", ")))
            })
        };
        Ok(Units {
            length: unit("units.length", &LENGTHS)?,
            force: unit("units.force", &FORCES)?,
            angle: unit("units.angle", &ANGLES)?,
            time: unit("units.time", &TIMES)?,
        })
    }
}

/// Fortran writes `1.5D+03`, and text from a document has a true minus sign.
fn parse(word: &str) -> Option<f64> {
    word.replace(['d', 'D'], "e")
        .replace('\u{2212}', "-")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}
