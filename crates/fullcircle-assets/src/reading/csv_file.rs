//! Columns of numbers from delimited text, as people and spreadsheets save it.

use std::io::{Cursor, SeekFrom};
use std::ops::Range;

use crate::FileError;
use crate::reading::error::Errors;
use crate::reading::text::{Line, SAVE_AS_UTF_8, Text, lines};

const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
/// A header, or the first row of numbers, must come within this many lines.
const PREAMBLE: usize = 100;
/// Each cell takes more memory than its text, so a line is measured before it is split.
const MAX_LINE_BYTES: usize = 1 << 20;

/// A column that is wanted, and what a header may call it once case and punctuation are gone.
pub(crate) struct Column {
    pub name: &'static str,
    aliases: &'static [&'static str],
    is_required: bool,
    needs_header: bool,
}

impl Column {
    pub const fn required(name: &'static str, aliases: &'static [&'static str]) -> Self {
        Self { name, aliases, is_required: true, needs_header: false }
    }

    /// Its value is NaN where the column or the cell is missing.
    pub const fn optional(name: &'static str, aliases: &'static [&'static str]) -> Self {
        Self { name, aliases, is_required: false, needs_header: false }
    }

    /// An optional one that a file without a header does not have. These come last.
    pub const fn extra(name: &'static str, aliases: &'static [&'static str]) -> Self {
        Self { name, aliases, is_required: false, needs_header: true }
    }
}

/// Those that a file without a header has.
fn basic(columns: &[Column]) -> &[Column] {
    &columns[..columns.partition_point(|column| !column.needs_header)]
}

pub(crate) struct Row<const N: usize> {
    pub values: [f64; N],
    /// Where its line is in the text.
    pub span: Range<usize>,
}

struct Layout<const N: usize> {
    delimiter: u8,
    /// For each wanted column, its place in a row.
    places: [usize; N],
    first_row: usize,
    /// A row with more cells than this has been split in the wrong places.
    width: usize,
}

/// Without a header, the file must have exactly the basic columns in their order. A row that cannot be read is
/// left out, and adds to `errors`.
pub(crate) fn read<const N: usize>(
    text: &Text,
    columns: &[Column; N],
    max_rows: usize,
    errors: &mut Errors,
) -> Result<Vec<Row<N>>, FileError> {
    if let Some(line) = lines(text).find(|line| line.text.len() > MAX_LINE_BYTES) {
        return Err(text
            .error_at(line.span, "this line is longer than the limit of 1 MiB")
            .help("put each row on a line of its own"));
    }
    let preamble: Vec<Line> = lines(text).take(PREAMBLE).collect();
    let width = basic(columns).len();
    let layout = find_header(text, &preamble, columns)?.or_else(|| find_bare_rows(&preamble, width));
    let layout = layout.ok_or_else(|| {
        let names: Vec<_> = basic(columns).iter().map(|column| column.name).collect();
        text.error(format_args!("it has no header that names its columns, and no rows of {width} numbers"))
            .help(format_args!("start it with the line: {}", names.join(",")))
    })?;
    let (mut splitter, mut numbers, mut rows) =
        (Splitter::new(layout.delimiter), Numbers::default(), Vec::new());
    let mut first_marked = None;
    for line in lines(text).skip(layout.first_row) {
        let cells = splitter.cells(line.text);
        let error = |problem: String| text.error_at(line.span.clone(), problem);
        if cells.is_empty() || is_comment(&cells) {
            continue;
        }
        if errors.is_full() {
            break;
        }
        if cells.len() > layout.width {
            let problem =
                format!("this row has {} cells, and the table has {} columns", cells.len(), layout.width);
            errors.push(error(problem).help("if commas mark decimals, put semicolons between the cells"));
            continue;
        }
        if rows.len() == max_rows {
            return Err(error(format!("there are more than {max_rows} rows")).help("thin them out"));
        }
        let (mut values, mut is_sound) = ([f64::NAN; N], true);
        for ((value, column), place) in values.iter_mut().zip(columns).zip(layout.places) {
            let cell = cells.get(place).copied().unwrap_or("");
            if cell.is_empty() && !column.is_required {
                continue;
            }
            match numbers.parse(cell) {
                Ok(number) => *value = number,
                Err(mistake) => {
                    let (problem, mend) =
                        if text.is_garbled(cell) { ("is not UTF-8", SAVE_AS_UTF_8) } else { mistake };
                    let shown = &cell[..cell.floor_char_boundary(40)];
                    errors.push(error(format!("{} is {shown:?}, which {problem}", column.name)).help(mend));
                    is_sound = false;
                }
            }
        }
        if numbers.decimal_mark.is_some() {
            first_marked.get_or_insert(line.span.clone());
        }
        rows.extend(is_sound.then_some(Row { values, span: line.span }));
    }
    if let Some((mark, span)) = numbers.doubtful_mark(layout.delimiter).zip(first_marked) {
        errors.push(
            text.error_at(
                span,
                format_args!("the {mark:?} in this row may group thousands or mark decimals"),
            )
            .help(format_args!("write 1{mark}200 as 1200, or as 1{mark}2000")),
        );
    }
    Ok(rows)
}

/// A spreadsheet's errors, such as `#N/A` and `####`, also start with a hash, and must not be skipped.
fn is_comment(cells: &[&str]) -> bool {
    let is_error = |rest: &str| {
        rest.starts_with(|letter: char| letter.is_uppercase() || letter == '#') && cells.len() > 1
    };
    cells
        .first()
        .and_then(|cell| cell.strip_prefix('#'))
        .is_some_and(|rest| !is_error(rest) || rest.contains(' '))
}

/// A header is a line that names two columns. It must then name all that are required.
fn find_header<const N: usize>(
    text: &Text,
    preamble: &[Line],
    columns: &[Column; N],
) -> Result<Option<Layout<N>>, FileError> {
    let mut incomplete = None;
    for (index, line) in preamble.iter().enumerate() {
        for delimiter in DELIMITERS {
            let simplify =
                |cell: &&str| cell.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
            let bare = if delimiter == b' ' { line.text.trim_start_matches(['#', ' ']) } else { line.text };
            let names: Vec<String> = Splitter::new(delimiter).cells(bare).iter().map(simplify).collect();
            let matches = |column: &Column| -> Vec<usize> {
                (0..names.len()).filter(|&place| column.aliases.contains(&names[place].as_str())).collect()
            };
            let found = columns.each_ref().map(matches);
            let is_amiss = |(column, places): &(&Column, &Vec<usize>)| {
                places.len() > 1 || places.is_empty() && column.is_required
            };
            let named = found.iter().flatten().count();
            match columns.iter().zip(&found).find(is_amiss) {
                // A title such as "Trees by x and z" is mostly other words.
                None if delimiter == b' ' && named < basic(columns).len() && 2 * named <= names.len() => {}
                None => {
                    let places = found.map(|places| places.first().copied().unwrap_or(usize::MAX));
                    return Ok(Some(Layout { delimiter, places, first_row: index + 1, width: names.len() }));
                }
                // Words in a title can match by chance, so a line split at spaces is never blamed.
                Some((column, places))
                    if delimiter != b' ' && found.iter().filter(|places| !places.is_empty()).count() >= 2 =>
                {
                    let problem = format!("the header has {} columns for {}", places.len(), column.name);
                    incomplete
                        .get_or_insert(text.error_at(line.span.clone(), problem).help("give it exactly one"));
                }
                Some(_) => {}
            }
        }
    }
    incomplete.map_or(Ok(None), Err)
}

fn find_bare_rows<const N: usize>(preamble: &[Line], width: usize) -> Option<Layout<N>> {
    // What could not be decoded may be a space that groups thousands, and its row must not pass for a title.
    let is_number =
        |cell: &str| Numbers::default().parse(&cell.replace(char::REPLACEMENT_CHARACTER, "")).is_ok();
    preamble.iter().enumerate().find_map(|(first_row, line)| {
        // A row with mistakes in it still starts the table, so that it is reported and not skipped.
        let fits = |&delimiter: &u8| {
            let mut splitter = Splitter::new(delimiter);
            let cells = splitter.cells(line.text);
            // A title splits at its spaces, and may have a year or a length in it.
            let fewest = if delimiter == b' ' { width - 1 } else { width / 2 };
            !line.text.starts_with('#')
                && cells.len() == width
                && cells.iter().filter(|cell| is_number(cell)).count() >= fewest
        };
        let delimiter = DELIMITERS.into_iter().find(fits)?;
        Some(Layout { delimiter, places: std::array::from_fn(|place| place), first_row, width })
    })
}

/// Splits one line at a time, so that a stray quote cannot swallow the rest of the file.
struct Splitter<'a> {
    delimiter: u8,
    reader: csv::Reader<Cursor<&'a str>>,
    record: csv::StringRecord,
}

impl<'a> Splitter<'a> {
    fn new(delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(Cursor::new(""));
        Self { delimiter, reader, record: csv::StringRecord::new() }
    }

    /// Trimmed, and without empty cells at the end.
    fn cells(&mut self, line: &'a str) -> Vec<&str> {
        *self.reader.get_mut() = Cursor::new(line);
        let rewound = self.reader.seek_raw(SeekFrom::Start(0), csv::Position::new());
        rewound.and_then(|()| self.reader.read_record(&mut self.record)).expect("it is UTF-8, and in memory");
        let cells = self.record.iter().map(str::trim);
        let mut cells: Vec<_> = cells.filter(|cell| self.delimiter != b' ' || !cell.is_empty()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }
}

/// Reads numbers with either decimal mark, as long as one file keeps to one.
#[derive(Default)]
struct Numbers {
    decimal_mark: Option<char>,
    has_whole_numbers: bool,
    /// Such as `0,125` or `1,5`, in which the mark cannot be grouping thousands.
    has_sure_decimals: bool,
}

impl Numbers {
    /// The mark in numbers such as `1,200`, if they stand among whole ones, nothing else shows it to mark
    /// decimals, and files with this delimiter usually group thousands with it.
    fn doubtful_mark(&self, delimiter: u8) -> Option<char> {
        let grouping = if delimiter == b';' { '.' } else { ',' };
        self.decimal_mark
            .filter(|&mark| mark == grouping && self.has_whole_numbers && !self.has_sure_decimals)
    }

    /// An error is the problem and its mend.
    fn parse(&mut self, cell: &str) -> Result<f64, (&'static str, &'static str)> {
        const NOT_A_NUMBER: (&str, &str) = ("is not a number", "write a plain number, such as -12.5");
        let mark = cell.chars().rfind(|letter| matches!(letter, '.' | ','));
        let (whole, fraction) = mark.and_then(|mark| cell.rsplit_once(mark)).unwrap_or((cell, ""));
        let is_grouping =
            |letter: char| Some(letter) != mark && (letter.is_whitespace() || ".,'’".contains(letter));
        if whole.split(is_grouping).skip(1).any(|group| group.len() != 3) {
            return Err(NOT_A_NUMBER);
        }
        let point = if mark.is_some() { "." } else { "" };
        let plain = format!("{}{point}{fraction}", whole.replace(is_grouping, "")).replace('−', "-");
        let value = plain.parse::<f64>().ok().filter(|value| value.is_finite()).ok_or(NOT_A_NUMBER)?;
        if mark.is_some_and(|mark| *self.decimal_mark.get_or_insert(mark) != mark) {
            return Err((
                "does not use the decimal mark of the rows above",
                "keep to one, and do not group thousands",
            ));
        }
        let may_be_grouped = (1.0..1000.0).contains(&value.abs())
            && fraction.len() == 3
            && fraction.bytes().all(|byte| byte.is_ascii_digit());
        self.has_whole_numbers |= mark.is_none();
        self.has_sure_decimals |= mark.is_some() && !may_be_grouped;
        Ok(value)
    }
}
