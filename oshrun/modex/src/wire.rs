//! The encoding of messages: little-endian fields in order, in frames that start with their length.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::Arc;

use crate::{Error, Result};

/// The largest frame that anyone accepts.
pub const MAX_FRAME: usize = 1 << 30;

/// Bytes that are cheap to hand to many receivers.
pub type Bytes = Arc<[u8]>;

/// A value that can cross a socket.
pub trait Wire: Sized {
    /// Appends the value to `out`.
    fn put(&self, out: &mut Vec<u8>);

    /// Takes a value off the front of `input`, or nothing if the bytes there are not one.
    fn take(input: &mut &[u8]) -> Option<Self>;
}

/// Appends `message` to `out` as one frame.
pub fn put_frame(message: &impl Wire, out: &mut Vec<u8>) {
    let start = out.len();
    0u32.put(out);
    message.put(out);
    let length = u32::try_from(out.len() - start - 4).unwrap_or(u32::MAX);
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
}

/// `message` as one frame.
pub fn frame(message: &impl Wire) -> Vec<u8> {
    let mut out = Vec::new();
    put_frame(message, &mut out);
    out
}

/// Cuts a byte stream into messages.
pub struct Decoder {
    bytes: Vec<u8>,
    consumed: usize,
    limit: usize,
}

impl Decoder {
    /// A decoder that refuses frames of more than `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self { bytes: Vec::new(), consumed: 0, limit }
    }

    /// Adds bytes from the stream.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.bytes.drain(..self.consumed);
        self.consumed = 0;
        self.bytes.extend_from_slice(bytes);
    }

    /// The next message, if all of it has arrived. Fields that a later version appended are ignored.
    pub fn message<M: Wire>(&mut self) -> Result<Option<M>> {
        let mut input = &self.bytes[self.consumed..];
        let Some(length) = u32::take(&mut input).map(|length| length as usize) else { return Ok(None) };
        if length > self.limit {
            return Err(Error(format!("a message of {length} bytes is over the limit of {}", self.limit)));
        }
        let Some(mut body) = input.get(..length) else { return Ok(None) };
        self.consumed += 4 + length;
        M::take(&mut body).map(Some).ok_or_else(|| Error("a message is malformed".into()))
    }
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl Wire for $int {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                let (bytes, rest) = input.split_first_chunk()?;
                *input = rest;
                Some(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}
integers!(u8 u16 u32 i32 u64);

fn put_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    (bytes.len() as u32).put(out);
    out.extend_from_slice(bytes);
}

fn take_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::take(input)?;
    input.split_off(..length as usize)
}

impl Wire for Bytes {
    fn put(&self, out: &mut Vec<u8>) {
        put_bytes(self, out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        take_bytes(input).map(Self::from)
    }
}

impl Wire for String {
    fn put(&self, out: &mut Vec<u8>) {
        put_bytes(self.as_bytes(), out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        str::from_utf8(take_bytes(input)?).ok().map(Self::from)
    }
}

impl Wire for OsString {
    fn put(&self, out: &mut Vec<u8>) {
        put_bytes(self.as_bytes(), out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        take_bytes(input).map(|bytes| Self::from_vec(bytes.to_vec()))
    }
}

impl Wire for bool {
    fn put(&self, out: &mut Vec<u8>) {
        u8::from(*self).put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        u8::take(input).map(|byte| byte != 0)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        if bool::take(input)? { T::take(input).map(Some) } else { Some(None) }
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        // The vector grows as items turn up, so a false count reserves nothing.
        (0..u32::take(input)?).map(|_| T::take(input)).collect()
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some((A::take(input)?, B::take(input)?))
    }
}

/// Declares a struct, or an enum whose variants have explicit tags, together with its encoding.
#[macro_export]
macro_rules! wire {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $type,)* }

        impl $crate::wire::Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::wire::Wire::put(&self.$field, out);)*
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::wire::Wire::take(input)?,)* })
            }
        }
    };
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident $({ $($field:ident: $type:ty),* })? = $tag:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "each variant's comment covers its fields")]
        $vis enum $name { $($(#[$variant_meta])* $variant $({ $($field: $type),* })?,)* }

        impl $crate::wire::Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $({ $($field),* })? => {
                        out.push($tag);
                        $($($crate::wire::Wire::put($field, out);)*)?
                    })*
                }
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                match <u8 as $crate::wire::Wire>::take(input)? {
                    $($tag => Some(Self::$variant $({ $($field: $crate::wire::Wire::take(input)?),* })?),)*
                    _ => None,
                }
            }
        }
    };
}
