//! Typed arrays out of buffer views: interleaved, quantised or sparse.

use super::buffers::Buffers;
use super::document::Accessor;
use crate::FileError;

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(code: u32, buffers: &Buffers) -> Result<Self, FileError> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(buffers.damaged(format_args!("{code} is not a component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}

/// What a stored number stands for.
pub fn dequantise(accessor: &Accessor, value: f64) -> f32 {
    let full: f64 = match accessor.component_type {
        5120 if accessor.normalized => 127.0,
        5121 if accessor.normalized => 255.0,
        5122 if accessor.normalized => 32_767.0,
        5123 if accessor.normalized => 65_535.0,
        _ => return value as f32,
    };
    (value / full).max(-1.0) as f32
}

impl<'a> Buffers<'a> {
    pub fn accessor(&self, index: usize) -> Result<&'a Accessor, FileError> {
        self.entry(&self.document.accessors, index, "accessor")
    }

    pub fn vectors<const N: usize>(&mut self, index: usize) -> Result<Vec<[f32; N]>, FileError> {
        let accessor = self.accessor(index)?;
        self.elements(index, |value| dequantise(accessor, value))
    }

    pub fn indices(&mut self, index: usize) -> Result<Vec<u32>, FileError> {
        Ok(self.elements::<u32, 1>(index, |value| value as u32)?.into_flattened())
    }

    fn elements<T: Copy, const N: usize>(
        &mut self,
        index: usize,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<[T; N]>, FileError> {
        let accessor = self.accessor(index)?;
        let shape = if N == 16 { "MAT4" } else { ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1] };
        let count = accessor.count;
        if accessor.shape != shape {
            return Err(self.damaged(format_args!("accessor {index} is {}, not {shape}", accessor.shape)));
        }
        let component = Component::of(accessor.component_type, self)?;
        self.spend(count.saturating_mul(size_of::<[T; N]>()))?;
        let mut elements = match (accessor.buffer_view, &accessor.sparse) {
            (Some(view), _) => self.run(view, accessor.byte_offset, count, component, &convert)?,
            (None, Some(_)) => vec![[convert(0.0); N]; count],
            // This is how an unknown compression shows, whereas other extensions can be ignored.
            (None, None) => {
                let required = self.document.extensions_required.join(", ");
                let problem =
                    format!("accessor {index} has no data that can be read; it requires [{required}]");
                return Err(self.damaged(problem).help("export it uncompressed, or with Draco or meshopt"));
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, values) = (&sparse.indices, &sparse.values);
            self.spend(sparse.count.saturating_mul(size_of::<(usize, [T; N])>()))?;
            let kind = Component::of(places.component_type, self)?;
            let places =
                self.run(places.buffer_view, places.byte_offset, sparse.count, kind, |at| at as usize)?;
            let values =
                self.run(values.buffer_view, values.byte_offset, sparse.count, component, &convert)?;
            for ([place], value) in places.into_iter().zip(values) {
                let beyond = || self.damaged(format_args!("sparse accessor {index} has no element {place}"));
                *elements.get_mut(place).ok_or_else(beyond)? = value;
            }
        }
        Ok(elements)
    }

    fn run<T, const N: usize>(
        &mut self,
        view: usize,
        offset: usize,
        count: usize,
        component: Component,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<[T; N]>, FileError> {
        let ((bytes, stride), size) = (self.view(view)?, component.size());
        let (bytes, stride) = (&*bytes, if stride == 0 { N * size } else { stride });
        let last = count.saturating_sub(1).saturating_mul(stride).saturating_add(offset);
        if count > 0 && (stride < N * size || last.saturating_add(N * size) > bytes.len()) {
            return Err(self.damaged(format_args!("buffer view {view} is too small for {count} elements")));
        }
        let element =
            |at: usize| std::array::from_fn(|part| convert(component.read(&bytes[at + part * size..])));
        Ok((0..count).map(|index| element(offset + index * stride)).collect())
    }
}
