//! The protocol between a PE and its agent.

use borsh::{BorshDeserialize, BorshSerialize};
use modex::protocol::wire::{BadFrame, Decoder, frame};
use modex::protocol::{Contact, Hello, MAX_MESSAGE, Reply, Request, Welcome};
use modex::server::{HostServer, JobServer, Message};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn decode<M: BorshDeserialize>(bytes: &[u8]) -> Result<Option<M>, BadFrame> {
    let mut decoder = Decoder::new(MAX_MESSAGE);
    decoder.feed(bytes);
    decoder.message()
}

/// Programs that were built against version 1 send and expect exactly these bytes.
#[test]
fn version_1_is_frozen() {
    fn check(message: &impl BorshSerialize, hex: &str) {
        let encoded: String = frame(message).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(encoded, hex.replace(' ', ""));
    }
    let (key, blob) = (modex::protocol::key(1, 2), || [0xab].into());
    check(&Hello { version: 1, local: 2, exit_signal: 3 }, "0c000000 01000000 02000000 03000000");
    check(
        &Request::Publish { key, blob: blob(), gather: true },
        "0f000000 01 0200000001000000 01000000ab 01",
    );
    check(&Request::Fetch { key, rank: 3 }, "0d000000 02 0200000001000000 03000000");
    check(&Request::Barrier, "01000000 03");
    check(&Request::Abort { status: -1, message: Some("a".into()) }, "0b000000 04 ffffffff 01 0100000061");
    let (host_name, host_key) = ("a".into(), "b".into());
    let welcome = Welcome {
        rank: 1,
        size: 2,
        run: 3,
        hosts_offset: 4,
        host_name,
        host_key,
        host_cpus: 5,
        section_ends: vec![2],
        keeps_files: true,
        network: 6,
    };
    // They pass over the last three fields.
    let hex = "34000000 01 01000000 02000000 03000000 0400000000000000 0100000061 0100000062 05000000 \
               0100000002000000 01 0600000000000000";
    check(&Reply::Welcome { welcome }, hex);
    check(&Reply::Refused { reason: "a".into() }, "06000000 02 0100000061");
    check(&Reply::Gathered { key, offset: 3 }, "11000000 03 0200000001000000 0300000000000000");
    check(&Reply::Blob { key, rank: 3, blob: blob() }, "12000000 04 0200000001000000 03000000 01000000ab");
    check(&Reply::Released, "01000000 05");
    let contact =
        Contact { local: 2, listener: 3, listener_inode: 4, status_file: 5, agent: 6, name: 7, secret: 10 };
    assert_eq!(contact.to_string(), "2,2,3,4,5,6,7,a");
    assert_eq!("3,2,3,4,5,6,7,a,later".parse::<Contact>().unwrap(), contact);
}

#[test]
fn later_fields_are_ignored_and_huge_frames_are_refused_at_once() {
    assert_eq!(decode(&frame(&(Request::Barrier, 7u64))).unwrap(), Some(Request::Barrier));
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
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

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
