//! What a frame holds, and the word that announces it.

/// The bytes of the length that comes before each message of a frame.
pub const PREFIX: usize = size_of::<u16>();
/// How many mailboxes a stamp can tell apart.
pub const MAX_MAILBOXES: usize = 1 << 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Whole items, or whole messages with their lengths.
    Whole = 1,
    /// A piece of an item or message that is too long for a frame. The sender's next frame has more of it.
    Piece = 2,
    LastPiece = 3,
}

/// All that a receiver needs to know about a frame. As a word it is never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub kind: Kind,
    /// Whether the sender had finished an odd number of drains.
    pub is_odd: bool,
    pub mailbox: u16,
    pub len: u16,
    pub from: u32,
}

impl Stamp {
    pub fn to_word(self) -> u64 {
        let Stamp { kind, is_odd, mailbox, len, from } = self;
        u64::from(from) << 32
            | u64::from(len) << 16
            | u64::from(mailbox) << 4
            | u64::from(is_odd) << 2
            | kind as u64
    }

    #[inline]
    pub fn from_word(word: u64) -> Option<Stamp> {
        let kind = [None, Some(Kind::Whole), Some(Kind::Piece), Some(Kind::LastPiece)][word as usize & 3]?;
        let (mailbox, len, from) = (word as u16 >> 4, (word >> 16) as u16, (word >> 32) as u32);
        Some(Stamp { kind, is_odd: word & 4 != 0, mailbox, len, from })
    }
}

/// The messages in a whole frame.
pub fn messages(mut frame: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (len, rest) = frame.split_first_chunk::<PREFIX>()?;
        let message;
        (message, frame) = rest.split_at(u16::from_le_bytes(*len).into());
        Some(message)
    })
}
