//! Reading and writing the caller's memory.
//!
//! A function checks its [`Out`]s and [`List`]s before it changes anything, so that a bad one loses no result.

use std::ffi::{CStr, CString, c_char};
use std::{ptr, slice};

use crate::error::{Failure, FcResult, Outcome};

/// True unless it is 0. A struct that the library reads has this in the place of `bool`, which not every byte is.
pub type FcFlag = u8;

/// A `repr(C)` struct that begins with its own size, as a `u32`, which shows up a program that has another header.
///
/// So its size must change whenever its members do. One that is read holds no `bool` or enum.
pub trait Tagged: Copy {}

fn check<T>(pointer: *const T, name: &str) -> Outcome {
    let problem = match (pointer.is_null(), pointer.is_aligned()) {
        (true, _) => "null",
        (_, false) => "not aligned",
        _ => return Ok(()),
    };
    Err(Failure::new(FcResult::FcErrorPointer, format_args!("`{name}` is {problem}")))
}

unsafe fn check_size<T: Tagged>(pointer: *const T, name: &str) -> Outcome {
    check(pointer, name)?;
    let (given, size) = (pointer.cast::<u32>().read() as usize, size_of::<T>());
    if given == size {
        return Ok(());
    }
    let message = format_args!(
        "the size of `{name}` is {given}, not {size}; set it to sizeof the struct, and build with this library's header"
    );
    Err(Failure::new(FcResult::FcErrorSize, message))
}

pub unsafe fn read<T: Copy>(pointer: *const T, name: &str) -> Outcome<T> {
    check(pointer, name).map(|()| pointer.read())
}

pub unsafe fn read_tagged<T: Tagged>(pointer: *const T, name: &str) -> Outcome<T> {
    check_size(pointer, name).map(|()| pointer.read())
}

fn check_count(count: usize, most: usize, name: &str) -> Outcome {
    match count <= most {
        true => Ok(()),
        false => Err(Failure::argument(format_args!("`{name}` has {count} entries; give up to {most}"))),
    }
}

/// An empty array may be null.
pub unsafe fn array<'a, T>(pointer: *const T, count: usize, most: usize, name: &str) -> Outcome<&'a [T]> {
    check_count(count, most, name)?;
    if count == 0 { Ok(&[]) } else { check(pointer, name).map(|()| slice::from_raw_parts(pointer, count)) }
}

/// Only the first needs its size.
pub unsafe fn tagged_array<'a, T: Tagged>(
    first: *const T,
    count: usize,
    most: usize,
    name: &str,
) -> Outcome<&'a [T]> {
    if count > 0 {
        check_size(first, name)?;
    }
    array(first, count, most, name)
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    check(pointer, name)?;
    CStr::from_ptr(pointer).to_str().map_err(|_| Failure::argument(format_args!("`{name}` is not UTF-8")))
}

pub unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Outcome<Option<&'a str>> {
    (!pointer.is_null()).then(|| text(pointer, name)).transpose()
}

/// A zero inside it would cut it short, so that is replaced.
pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// Text that ends in a zero. Any account, and any name of a kind, a part or a control, fits. Longer text is cut short.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct FcName([c_char; 260]);

impl FcName {
    pub fn holds(text: &str) -> bool {
        text.len() < size_of::<Self>()
    }

    pub fn text(&self, name: &str) -> Outcome<String> {
        let bytes = self.0.map(|letter| letter as u8);
        let text = CStr::from_bytes_until_nul(&bytes).ok().and_then(|text| text.to_str().ok());
        text.map(Into::into)
            .ok_or_else(|| Failure::argument(format_args!("`{name}` is not UTF-8 that ends in a zero")))
    }
}

impl Default for FcName {
    fn default() -> Self {
        Self([0; 260])
    }
}

impl From<&str> for FcName {
    fn from(text: &str) -> Self {
        let mut name = Self::default();
        let fitting = &text[..text.floor_char_boundary(name.0.len() - 1)];
        name.0.iter_mut().zip(fitting.bytes()).for_each(|(slot, byte)| *slot = byte as c_char);
        name
    }
}

/// Bytes that the library owns. The function that gives them says how long they last.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FcBytes {
    /// The first.
    pub data: *const u8,
    /// How many.
    pub length: usize,
}

/// Owns the bytes and text that a call has given the caller pointers to.
#[derive(Default)]
pub struct OutBuffer {
    bytes: Vec<Vec<u8>>,
    texts: Vec<CString>,
}

impl OutBuffer {
    /// They take the place of any earlier bytes.
    pub fn bytes(&mut self, bytes: Vec<u8>) -> FcBytes {
        self.bytes.clear();
        self.more_bytes(bytes)
    }

    pub fn more_bytes(&mut self, bytes: Vec<u8>) -> FcBytes {
        let kept = self.bytes.push_mut(bytes);
        FcBytes { data: kept.as_ptr(), length: kept.len() }
    }

    /// `None` is null.
    pub fn text<'a>(&mut self, text: impl Into<Option<&'a str>>) -> *const c_char {
        text.into().map_or(ptr::null(), |text| self.texts.push_mut(c_text(text)).as_ptr())
    }
}

/// A place for one result.
pub struct Out<T> {
    at: *mut T,
    is_tagged: bool,
}

impl<T: Copy> Out<T> {
    pub unsafe fn new(at: *mut T, name: &str) -> Outcome<Self> {
        check(at, name).map(|()| Self { at, is_tagged: false })
    }

    pub unsafe fn tagged(at: *mut T, name: &str) -> Outcome<Self>
    where
        T: Tagged,
    {
        check_size(at, name).map(|()| Self { at, is_tagged: true })
    }

    /// It always succeeds, and ends a function's body.
    pub fn put(self, value: T) -> Outcome {
        // SAFETY: the caller vouched for the first.
        unsafe { self.write(0, value) };
        Ok(())
    }

    unsafe fn write(&self, index: usize, value: T) {
        let at = self.at.add(index);
        at.write(value);
        if self.is_tagged {
            at.cast::<u32>().write(size_of::<T>() as u32);
        }
    }
}

/// A place for any number of results.
pub struct List<T> {
    first: Option<Out<T>>,
    capacity: usize,
    count: Out<usize>,
}

impl<T: Copy> List<T> {
    pub unsafe fn new(first: *mut T, capacity: usize, count: *mut usize) -> Outcome<Self> {
        let first = (capacity > 0).then(|| Out::new(first, "items")).transpose()?;
        Ok(Self { first, capacity, count: Out::new(count, "count")? })
    }

    pub unsafe fn tagged(first: *mut T, capacity: usize, count: *mut usize) -> Outcome<Self>
    where
        T: Tagged,
    {
        let first = (capacity > 0).then(|| Out::tagged(first, "items")).transpose()?;
        Ok(Self { first, capacity, count: Out::new(count, "count")? })
    }

    pub fn fill(self, items: impl IntoIterator<Item = T>) -> Outcome {
        let mut count = 0;
        for item in items {
            if let Some(first) = self.first.as_ref().filter(|_| count < self.capacity) {
                // SAFETY: the caller vouched for the capacity.
                unsafe { first.write(count, item) };
            }
            count += 1;
        }
        self.count.put(count)
    }
}

impl List<FcName> {
    pub fn fill_names(self, names: impl Iterator<Item = impl AsRef<str>>) -> Outcome {
        self.fill(names.map(|name| name.as_ref().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Triple([u32; 3]);

    impl Tagged for Triple {}

    #[test]
    fn a_struct_of_any_other_size_is_neither_read_nor_written() {
        for size in [0, 4, 8, 12, 13, 16, u32::MAX] {
            let mut memory = [size, 1, 2, 0];
            let at = memory.as_mut_ptr().cast::<Triple>();
            let accepted = unsafe {
                [
                    read_tagged(at, "it").is_ok(),
                    tagged_array(at, 1, 1, "it").is_ok(),
                    Out::tagged(at, "it").is_ok(),
                ]
            };
            assert_eq!(accepted, [size == 12; 3]);
        }
    }

    #[test]
    fn a_list_is_written_to_its_capacity_and_no_further() {
        let (mut memory, mut count) = ([12, 7, 7, 7, 7, 7, 7], 0);
        let list = unsafe { List::tagged(memory.as_mut_ptr().cast(), 2, &raw mut count) }.unwrap();
        list.fill([1, 2, 3].map(|number| Triple([0, number, 5]))).unwrap();
        assert_eq!((memory, count), ([12, 1, 5, 12, 2, 5, 7], 3));
    }

    #[test]
    fn a_long_name_is_cut_between_letters() {
        let name = FcName::from("é".repeat(150).as_str());
        assert_eq!(unsafe { text(name.0.as_ptr(), "name") }.unwrap(), "é".repeat(129));
    }
}
