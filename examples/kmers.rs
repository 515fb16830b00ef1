//! Counts the k-mers of a FASTA or FASTQ file, gzipped or not: its runs of K bases, each taken as one with its reverse
//! complement. A k-mer's hash says which PE counts it, and a mailbox takes it there. With no file it makes up a genome.
//!
//!     cargo xtask run -np 4 examples/kmers.rs [FILE [K]]

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use needletail::Sequence;
use shmem::op::Sum;

/// The PEs all read the file, and take turns to send so many k-mers.
const TURN: usize = 4096;

fn hash(x: u64) -> u64 {
    let x = x.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x ^ x >> 29
}

/// Gives each sequence of the file to `take`.
fn read_sequences(path: &Path, mut take: impl FnMut(&[u8])) -> Result<(), Box<dyn Error>> {
    let mut file = BufReader::new(File::open(path)?);
    // Editors leave a byte-order mark or blank lines before the first record, which the parser would refuse.
    let start = file.fill_buf()?;
    let skipped =
        start.len() - start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start().len();
    file.consume(skipped);
    let mut records = needletail::parse_fastx_reader(file)?;
    while let Some(record) = records.next() {
        take(&record?.normalize(false));
    }
    Ok(())
}

fn main() -> shmem::Result<()> {
    let path = std::env::args_os().nth(1).map(PathBuf::from);
    let k = std::env::args_os().nth(2).map_or(Some(21), |text| text.to_str()?.parse().ok());
    let Some(k @ 1..=31) = k else {
        eprintln!("kmers: K must be from 1 to 31");
        std::process::exit(1);
    };

    shmem::run(|world| {
        let (me, npes, team) = (world.my_pe(), world.n_pes(), world.team());
        let (mut counts, mut sent) = (HashMap::<u64, u64>::new(), 0_u64);

        team.mailboxes(|mail| {
            let mailbox = mail.create(|kmers: &[u64], _from| {
                kmers.iter().for_each(|&kmer| *counts.entry(kmer).or_default() += 1);
            })?;
            let mut seen = 0;
            let mut send_share = |sequence: &[u8]| {
                for (_, (kmer, _), _) in sequence.bit_kmers(k, true) {
                    if seen / TURN % npes == me {
                        sent = sent.wrapping_add(hash(kmer));
                        mailbox.send(kmer, hash(kmer) as usize % npes);
                    }
                    seen += 1;
                }
            };
            match &path {
                Some(path) => read_sequences(path, send_share).unwrap_or_else(|why| {
                    eprintln!("kmers: {}: {why}", path.display());
                    world.exit(1)
                }),
                None => send_share(&Vec::from_iter(
                    (0..300_000).map(|i| b"ACGT"[hash(i % 100_000) as usize >> 62]),
                )),
            }
            Ok::<_, shmem::Error>(())
        })?;

        // The sum of the k-mers' hashes, by those who sent them and by those who counted them.
        let counted = counts.iter().map(|(&kmer, n)| hash(kmer).wrapping_mul(*n)).fold(0, u64::wrapping_add);
        assert_eq!(team.reduce_value(sent, Sum), team.reduce_value(counted, Sum));
        let total = team.reduce_value(counts.values().sum::<u64>(), Sum);
        let distinct = team.reduce_value(counts.len(), Sum);
        if me == 0 {
            println!("kmers: {total} {k}-mers, {distinct} distinct: correct");
        }
        Ok(())
    })?
}
