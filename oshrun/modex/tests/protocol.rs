//! The protocol between a PE and its agent.

use borsh::BorshDeserialize;
use modex::protocol::wire::{BadFrame, Decoder, frame};
use modex::protocol::{Contact, MAX_MESSAGE, Reply, Request};
use modex::server::{HostServer, JobServer, Message};
use proptest::collection::vec;
use proptest::prelude::*;

fn decode<M: BorshDeserialize>(bytes: &[u8]) -> Result<Option<M>, BadFrame> {
    let mut decoder = Decoder::new(MAX_MESSAGE);
    decoder.feed(bytes);
    decoder.message()
}

#[test]
fn a_contact_of_another_version_says_to_relink() {
    let contact = Contact { local: 2, listener: 3, listener_inode: 4, status_file: 5, name: 7, secret: 10 };
    assert_eq!(contact.to_string().parse::<Contact>().unwrap(), contact);
    assert!(format!("1{contact}").parse::<Contact>().unwrap_err().0.contains("relink"));
}

#[test]
fn bytes_after_a_message_are_refused_and_so_is_a_huge_frame_at_once() {
    assert_eq!(decode::<Request>(&frame(&(Request::Barrier, 7u64))), Err(BadFrame::Malformed));
    assert_eq!(decode::<Request>(&u32::MAX.to_le_bytes()), Err(BadFrame::TooLong(u32::MAX as usize)));
}

fn request() -> impl Strategy<Value = Request> {
    prop_oneof![
        (0..3u64, vec(any::<u8>(), 0..99), any::<bool>()).prop_map(|(key, blob, gather)| Request::Publish {
            key,
            blob: blob.into(),
            gather
        }),
        (0..3u64, 0..6u32).prop_map(|(key, rank)| Request::Fetch { key, rank }),
        Just(Request::Barrier),
        any::<(i32, Option<String>)>().prop_map(|(status, message)| Request::Abort { status, message }),
    ]
}

proptest! {
    #[test]
    fn messages_survive_however_the_stream_is_cut(sent in vec(request(), 0..9), piece in 1..50usize) {
        let (mut decoder, mut received) = (Decoder::new(MAX_MESSAGE), Vec::<Request>::new());
        for bytes in sent.iter().flat_map(frame).collect::<Vec<_>>().chunks(piece) {
            decoder.feed(bytes);
            while let Some(request) = decoder.message()? {
                received.push(request);
            }
        }
        prop_assert_eq!(received, sent);
    }

    #[test]
    fn a_message_that_lacks_its_end_is_malformed(sent in request(), cut in any::<prop::sample::Index>()) {
        let body = &frame(&sent)[4..];
        let body = &body[..cut.index(body.len())];
        prop_assert!(decode::<Request>(&[&(body.len() as u32).to_le_bytes(), body].concat()).is_err());
    }

    /// Small bytes make plausible tags and lengths. Whatever decodes must be safe to serve.
    #[test]
    fn noise_is_a_message_or_an_error(bodies in vec(vec(prop_oneof![4 => Just(0u8), 2 => 0..6u8, 1 => any::<u8>()], 0..40), 0..40)) {
        let (mut server, mut job_server) = (HostServer::new(3, vec![0, 2]), JobServer::new(vec![0, 1, 0]));
        for (body, party) in bodies.iter().zip([0, 1].into_iter().cycle()) {
            let bytes = [&(body.len() as u32).to_le_bytes(), &body[..]].concat();
            prop_assert!(!matches!(decode::<Reply>(&bytes), Ok(None)));
            if let Ok(Some(request)) = decode::<Request>(&bytes) {
                let _ = server.request(party, request);
            }
            if let Ok(Some(message)) = decode::<Message>(&bytes) {
                let _ = (server.receive(message.clone()), job_server.receive(party, message));
            }
        }
    }
}
