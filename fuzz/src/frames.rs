//! Several byte strings as one. A mark stands between them, so a fuzzer can lengthen one and leave the rest whole.

const MARK: &[u8] = b"\xfe|\xfd|";

pub fn join<'a>(frames: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    frames.into_iter().collect::<Vec<_>>().join(MARK)
}

pub fn split(mut data: &[u8]) -> Vec<&[u8]> {
    let mut frames = Vec::new();
    while let Some(end) = data.windows(MARK.len()).position(|window| window == MARK) {
        frames.push(&data[..end]);
        data = &data[end + MARK.len()..];
    }
    frames.push(data);
    frames
}
