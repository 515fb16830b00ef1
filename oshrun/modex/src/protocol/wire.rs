//! Frames: a little-endian 32-bit length, and then one message in [Borsh](https://borsh.io), which is its fields in
//! order, little-endian, after a byte for the tag of an enum.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

/// The largest frame that anyone accepts.
pub const MAX_FRAME: usize = 1 << 30;

/// Bytes that are cheap to hand to many receivers.
pub type Bytes = Arc<[u8]>;

/// Why a stream holds no message where one should be.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadFrame {
    /// The frame is of this length, which is over the decoder's limit.
    #[error("a message of {0} bytes is over the limit")]
    TooLong(usize),
    /// The frame's bytes are no message of the expected type.
    #[error("a message is malformed")]
    Malformed,
    /// The bytes of an authenticated stream are not those that were sent.
    #[error("a message was altered on its way")]
    Altered,
}

/// `message` as one frame.
pub fn frame(message: &impl BorshSerialize) -> Vec<u8> {
    let mut frame = vec![0; 4];
    // Only a list too long for any frame fails, and the receiver refuses what comes of it.
    let length = message.serialize(&mut frame).ok().and_then(|()| u32::try_from(frame.len() - 4).ok());
    frame[..4].copy_from_slice(&length.unwrap_or(u32::MAX).to_le_bytes());
    frame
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

    /// The next message, if all of it has arrived.
    pub fn message<M: BorshDeserialize>(&mut self) -> Result<Option<M>, BadFrame> {
        let Some((length, rest)) = self.bytes[self.consumed..].split_first_chunk() else { return Ok(None) };
        let length = u32::from_le_bytes(*length) as usize;
        if length > self.limit {
            return Err(BadFrame::TooLong(length));
        }
        let Some(body) = rest.get(..length) else { return Ok(None) };
        self.consumed += 4 + length;
        M::try_from_slice(body).map(Some).map_err(|_| BadFrame::Malformed)
    }
}
