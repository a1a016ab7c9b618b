//! Files that must appear whole, and that only their owner may read.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// Keys and such are never longer.
const SHORT_BYTES: u64 = 1 << 16;

pub fn read_short(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    File::open(path)?.take(SHORT_BYTES).read_to_string(&mut text).map(|_| text)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The first of `FILE.1`, `FILE.2` and so on that is free.
pub fn numbered(path: &Path) -> PathBuf {
    let mut names = (1..=u64::MAX).map(|number| path.with_added_extension(number.to_string()));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

/// Whatever goes wrong, even the power, `path` is either as it was or holds all of `bytes`. A crash leaves one
/// `.partial` file at most, and the next call clears that.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming would replace a link, and not what it leads to.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let (partial, mut options) = (path.with_added_extension("partial"), OpenOptions::new());
    _ = fs::remove_file(&partial);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let written = options.write(true).create_new(true).open(&partial).and_then(|mut file| {
        file.write_all(bytes)?;
        file.sync_all()
    });
    written.and_then(|()| fs::rename(&partial, &path)).inspect_err(|_| _ = fs::remove_file(&partial))?;
    // Not every system can sync a folder.
    _ = File::open(folder_of(&path)).and_then(|folder| folder.sync_all());
    Ok(())
}
