//! Reading and writing the caller's memory.
//!
//! A function checks its [`Out`]s and [`List`]s before it changes anything, so that a bad one loses no result.

use std::ffi::{CStr, CString, c_char};
use std::{ptr, slice};

use crate::error::{Failure, FcResult, Outcome};

/// A larger `size` is taken for one that was never set.
const LARGEST_STRUCT: usize = 4096;

/// True unless it is 0. A struct that the library reads has this in the place of `bool`, which not every byte is.
pub type FcFlag = u8;

/// A `repr(C)` struct that begins with its own size, as a `u32`, and so can grow at its end.
///
/// One that is read holds no `bool` or enum. It grows only past its present size, by members that leave no padding.
pub trait Tagged: Copy + Default {
    /// Its size in the first release that had it. Write the number here when it grows.
    const FIRST_SIZE: usize = size_of::<Self>();
}

fn check<T>(pointer: *const T, name: &str) -> Outcome {
    let problem = match (pointer.is_null(), pointer.is_aligned()) {
        (true, _) => "null",
        (_, false) => "not aligned",
        _ => return Ok(()),
    };
    Err(Failure::new(FcResult::FcErrorPointer, format_args!("`{name}` is {problem}")))
}

unsafe fn size_tag<T: Tagged>(pointer: *const T, name: &str) -> Outcome<usize> {
    check(pointer, name)?;
    let size = pointer.cast::<u32>().read() as usize;
    if (T::FIRST_SIZE..=LARGEST_STRUCT).contains(&size) && size.is_multiple_of(align_of::<T>()) {
        return Ok(size);
    }
    let message = format_args!("the size of `{name}` is {size}; set it to sizeof the struct");
    Err(Failure::new(FcResult::FcErrorSize, message))
}

pub unsafe fn read<T: Copy>(pointer: *const T, name: &str) -> Outcome<T> {
    check(pointer, name).map(|()| pointer.read())
}

/// What an older caller lacks takes its default. What a newer one has besides must be zero.
pub unsafe fn read_tagged<T: Tagged>(pointer: *const T, name: &str) -> Outcome<T> {
    read_sized(pointer, size_tag(pointer, name)?, name)
}

unsafe fn read_sized<T: Tagged>(pointer: *const T, size: usize, name: &str) -> Outcome<T> {
    let (mut value, known) = (T::default(), size.min(size_of::<T>()));
    ptr::copy_nonoverlapping(pointer.cast::<u8>(), (&raw mut value).cast(), known);
    if slice::from_raw_parts(pointer.cast::<u8>().add(known), size - known).iter().all(|&byte| byte == 0) {
        return Ok(value);
    }
    let message = format_args!("`{name}` sets a member that this release lacks; update the library");
    Err(Failure::new(FcResult::FcErrorSize, message))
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

pub unsafe fn tagged_array<T: Tagged>(
    first: *const T,
    count: usize,
    most: usize,
    name: &str,
) -> Outcome<Vec<T>> {
    check_count(count, most, name)?;
    let size = if count == 0 { 0 } else { size_tag(first, name)? };
    (0..count).map(|index| read_sized(first.byte_add(index * size), size, name)).collect()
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

/// Holds what has been lent to the caller, until the next is.
#[derive(Default)]
pub struct Lent {
    bytes: Vec<u8>,
    texts: Vec<CString>,
}

impl Lent {
    pub fn bytes(&mut self, bytes: Vec<u8>) -> FcBytes {
        self.bytes = bytes;
        FcBytes { data: self.bytes.as_ptr(), length: self.bytes.len() }
    }

    /// `None` is null.
    pub fn text<'a>(&mut self, text: impl Into<Option<&'a str>>) -> *const c_char {
        text.into().map_or(ptr::null(), |text| self.texts.push_mut(c_text(text)).as_ptr())
    }
}

/// A place for one result.
pub struct Out<T> {
    at: *mut T,
    /// The caller's size for it, if it is [`Tagged`].
    tag: Option<usize>,
}

impl<T: Copy> Out<T> {
    pub unsafe fn new(at: *mut T, name: &str) -> Outcome<Self> {
        check(at, name).map(|()| Self { at, tag: None })
    }

    pub unsafe fn tagged(at: *mut T, name: &str) -> Outcome<Self>
    where
        T: Tagged,
    {
        size_tag(at, name).map(|size| Self { at, tag: Some(size) })
    }

    /// It always succeeds, and ends a function's body.
    pub fn put(self, value: T) -> Outcome {
        // SAFETY: the caller vouched for the first.
        unsafe { self.write(0, value) };
        Ok(())
    }

    unsafe fn write(&self, index: usize, value: T) {
        let Some(size) = self.tag else { return self.at.add(index).write(value) };
        let (at, known) = (self.at.cast::<u8>().add(index * size), size.min(size_of::<T>()));
        ptr::copy_nonoverlapping((&raw const value).cast(), at, known);
        at.add(known).write_bytes(0, size - known);
        at.cast::<u32>().write(size as u32);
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
    struct Grown([u32; 3]);

    impl Default for Grown {
        fn default() -> Self {
            Self([0, 0, 9])
        }
    }

    impl Tagged for Grown {
        const FIRST_SIZE: usize = 8;
    }

    #[test]
    fn a_struct_of_an_older_or_a_newer_header_is_read() {
        let read = |words: &[u32]| unsafe { read_tagged(words.as_ptr().cast::<Grown>(), "it") }.ok();
        assert_eq!(read(&[8, 1]), Some(Grown([8, 1, 9])));
        assert_eq!(read(&[16, 1, 2, 0]), Some(Grown([16, 1, 2])));
        assert_eq!([read(&[16, 1, 2, 3]), read(&[4]), read(&[9, 0, 0]), read(&[u32::MAX])], [None; 4]);
    }

    #[test]
    fn a_list_is_written_at_the_callers_size_and_no_further() {
        let fill = |size: u32| {
            let (mut words, mut count) = ([size, 7, 7, 7, 7, 7, 7, 7, 7], 0);
            let list = unsafe { List::tagged(words.as_mut_ptr().cast(), 2, &raw mut count) }.unwrap();
            list.fill([1, 2, 3].map(|number| Grown([0, number, 5]))).unwrap();
            (words, count)
        };
        assert_eq!(fill(8), ([8, 1, 8, 2, 7, 7, 7, 7, 7], 3));
        assert_eq!(fill(16), ([16, 1, 5, 0, 16, 2, 5, 0, 7], 3));
    }

    #[test]
    fn a_long_name_is_cut_between_letters() {
        let name = FcName::from("é".repeat(150).as_str());
        assert_eq!(unsafe { text(name.0.as_ptr(), "name") }.unwrap(), "é".repeat(129));
    }
}
