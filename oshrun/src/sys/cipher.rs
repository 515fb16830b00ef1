//! Encrypts and authenticates a connection, by the [Noise protocol](https://noiseprotocol.org) with a pre-shared key.
//!
//! The listener speaks first and the caller answers. The answer depends on the key that the listener has just made
//! up, so a recorded one is of no use. Each connection gets keys of its own, which the secret alone does not reveal.

use std::net::IpAddr;
use std::os::fd::AsFd;

use modex::protocol::transfer;
use modex::protocol::wire::{self, BadFrame, Decoder};
use rustix::io::Errno;
use rustix::net::SendFlags;
use snow::{Builder, Error, HandshakeState, TransportState};

const PROTOCOL: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
const KEY_LEN: usize = 32;
const TAG_LEN: usize = 16;

/// The most bytes that are encrypted as one record.
const RECORD_LEN: usize = 32 << 10;

/// The pre-shared key.
pub type Secret = [u8; KEY_LEN];

/// The listener's first words, and the caller's answer, which holds the number that it goes by.
pub type Challenge = [u8; KEY_LEN + TAG_LEN];
pub type Answer = [u8; KEY_LEN + size_of::<u32>() + TAG_LEN];

/// The handshake covers the address that was `dialled`, so whoever sits at another cannot relay it.
fn begin(secret: &Secret, dialled: IpAddr, is_listener: bool) -> Result<HandshakeState, Error> {
    let address = dialled.to_canonical().to_string();
    let builder = Builder::new(PROTOCOL.parse()?).psk(0, secret)?.prologue(address.as_bytes())?;
    if is_listener { builder.build_initiator() } else { builder.build_responder() }
}

/// The listener's side of a connection whose caller has yet to answer.
pub struct Handshake(HandshakeState);

impl Handshake {
    pub fn challenge(secret: &Secret, dialled: IpAddr) -> Result<(Self, Challenge), Error> {
        let (mut state, mut challenge) = (begin(secret, dialled, true)?, [0; _]);
        state.write_message(&[], &mut challenge)?;
        Ok((Self(state), challenge))
    }

    /// The caller's number, if it knows the secret.
    pub fn verify(mut self, answer: &Answer) -> Result<(u32, Cipher), Error> {
        let mut number = [0; _];
        self.0.read_message(answer, &mut number)?;
        Ok((u32::from_le_bytes(number), Cipher::new(self.0)?))
    }
}

/// One end of a connection, after the handshake.
pub struct Cipher {
    state: TransportState,
    incoming: Decoder,
    /// What the socket has yet to take of the latest record.
    outgoing: Vec<u8>,
}

impl Cipher {
    fn new(state: HandshakeState) -> Result<Self, Error> {
        let incoming = Decoder::new(size_of::<u32>() + RECORD_LEN + TAG_LEN);
        Ok(Self { state: state.into_transport_mode()?, incoming, outgoing: Vec::new() })
    }

    /// The side of the caller that goes by `number`, if the listener knows the secret.
    pub fn answer(
        secret: &Secret,
        dialled: IpAddr,
        challenge: &Challenge,
        number: u32,
    ) -> Result<(Self, Answer), Error> {
        let (mut state, mut answer) = (begin(secret, dialled, false)?, [0; _]);
        state.read_message(challenge, &mut [])?;
        state.write_message(&number.to_le_bytes(), &mut answer)?;
        Ok((Self::new(state)?, answer))
    }

    /// Sends the start of `bytes` as a record, and says how many went. After `AGAIN` it must be given the same bytes.
    /// Encrypting no further ahead lets all connections share one copy of a large message.
    pub fn send_some(&mut self, socket: impl AsFd, bytes: &[u8]) -> Result<usize, Errno> {
        let bytes = &bytes[..bytes.len().min(RECORD_LEN)];
        if self.outgoing.is_empty() {
            let mut record = vec![0; bytes.len() + TAG_LEN];
            self.state.write_message(bytes, &mut record).map_err(|_| Errno::PROTO)?;
            self.outgoing = wire::frame(&record);
        }
        while !self.outgoing.is_empty() {
            let count = transfer::send_some(&socket, &self.outgoing, &[], SendFlags::DONTWAIT)?;
            self.outgoing.drain(..count);
        }
        Ok(bytes.len())
    }

    /// Takes `bytes` from the connection, and gives `messages` what each whole record holds.
    pub fn receive(&mut self, bytes: &[u8], messages: &mut Decoder) -> Result<(), BadFrame> {
        self.incoming.feed(bytes);
        while let Some(record) = self.incoming.message::<Vec<u8>>()? {
            let mut plain = vec![0; record.len()];
            let length = self.state.read_message(&record, &mut plain).map_err(|_| BadFrame::Altered)?;
            messages.feed(&plain[..length]);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::net::Ipv4Addr;
    use std::os::unix::net::UnixStream;

    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    const HERE: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
    const SECRET: Secret = [7; _];

    fn challenge() -> (Handshake, Challenge) {
        Handshake::challenge(&SECRET, HERE.to_ipv6_mapped().into()).unwrap()
    }

    #[test]
    fn a_handshake_holds_for_one_secret_one_address_and_one_challenge() {
        let (handshake, words) = challenge();
        assert!(Cipher::answer(&[8; _], HERE.into(), &words, 5).is_err());
        assert!(Cipher::answer(&SECRET, Ipv4Addr::new(192, 0, 2, 2).into(), &words, 5).is_err());
        let (_, answer) = Cipher::answer(&SECRET, HERE.into(), &words, 5).unwrap();
        assert!(challenge().0.verify(&answer).is_err());
        assert_eq!(handshake.verify(&answer).unwrap().0, 5);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(16))]

        #[test]
        fn a_message_arrives_hidden_and_whole_and_once_or_not_at_all(repeats in 1..6000usize, at: Index, damage in 0..3) {
            let (handshake, words) = challenge();
            let (mut caller, answer) = Cipher::answer(&SECRET, HERE.into(), &words, 0).unwrap();
            let (_, mut listener) = handshake.verify(&answer).unwrap();
            let (text, (ours, mut theirs)) = ("open sesame".repeat(repeats), UnixStream::pair().unwrap());
            let (frame, mut sent, mut bytes) = (wire::frame(&text), 0, Vec::new());
            while sent < frame.len() {
                sent += caller.send_some(&ours, &frame[sent..]).unwrap();
            }
            drop(ours);
            theirs.read_to_end(&mut bytes).unwrap();
            prop_assert!(!bytes.windows(6).any(|window| window == b"sesame"));

            let (at, mut messages) = (at.index(bytes.len()), Decoder::new(frame.len()));
            bytes[at] ^= u8::from(damage == 0);
            let _ = [&bytes[..at], &bytes[at..]].into_iter().try_for_each(|part| listener.receive(part, &mut messages));
            prop_assert_eq!(messages.message(), Ok((damage != 0).then_some(text)));
            prop_assert!(damage == 0 || listener.receive(&bytes, &mut messages) == Err(BadFrame::Altered));
        }
    }
}
