//! Mailboxes between hosts, their mistakes, what the tools make of them, and the k-mer counters. `c/api/mailboxes.c` has
//! their rules, and runs wherever the other programs of the interface do.

use std::collections::HashSet;
use std::fs;

use serde_json::Value;
use shmem_tests::beds::Cluster;
use shmem_tests::{
    Build, Job, TIME_LIMIT, api_build, api_program, command, compile, have_program, run, rust_example,
    scratch,
};

fn mistake(name: &str) -> Job {
    Job::new(Build::new("tests/c/mail_mistakes.c").flags(["-O2"]).finish()).pes(2).args([name])
}

#[test]
fn hosts_of_several_pes_share_their_rings() {
    let Some(cluster) = Cluster::new(3) else { return };
    for options in [&["--map-by", "node"][..], &["-x", "SHMEM_OFI_FORCE=hardware"]] {
        let job =
            Job::new(api_program("mailboxes")).options(["-H", "node1:2,node2:3,node3"]).options(options);
        assert_eq!(cluster.launch(job).run().succeeds().stdout, "ok\n");
    }
}

#[test]
fn the_inline_send_works_in_c_and_cxx() {
    for (compiler, is_cxx) in [("gcc", false), ("g++", true), ("clang", false), ("clang++", true)] {
        if have_program(compiler) {
            let build = api_build("mailboxes").flags(["-O2"]);
            let program = if is_cxx { build.cxx() } else { build }.compiler(compiler).finish();
            assert_eq!(Job::new(program).pes(2).run().succeeds_quietly().stdout, "ok\n");
        }
    }
}

#[test]
fn each_mistake_gets_one_line_that_names_the_call() {
    const CASES: &[(&str, &str)] = &[
        ("part", "shmemx_mailbox_send: 5 bytes are not a whole number of items of 8 bytes"),
        ("pe", "shmemx_mailbox_send: there is no PE 2 (the mailbox's team has 2 PEs)"),
        ("invalid", "shmemx_mailbox_send: the mailbox is SHMEMX_MAILBOX_INVALID"),
        ("destroyed", "shmemx_mailbox_send: the mailbox has been destroyed"),
        ("drain in handler", "shmemx_mailbox_drain: a mailbox's handler cannot make a collective call"),
        ("barrier in handler", "shmem_barrier_all: a mailbox's handler cannot make a collective call"),
        ("active set in handler", "shmem_barrier: a mailbox's handler cannot make a collective call"),
        ("sizes", "shmemx_mailbox_create: the members give different item sizes, from 4 to 8 bytes"),
        (
            "destroy another",
            "shmemx_mailbox_destroy: collectives differ: not every member is destroying this",
        ),
        ("unsent", "shmem_finalize: items for PE 1 are still in a mailbox"),
        ("unhandled", "shmem_finalize: items from PE 0 are still in a mailbox"),
        ("skipped drain", "PE 0 called shmemx_mailbox_drain"),
    ];
    for options in [&[][..], &["--check"]] {
        let jobs: Vec<_> = CASES.iter().map(|(name, _)| mistake(name).options(options).spawn()).collect();
        for (job, (_, line)) in jobs.into_iter().zip(CASES) {
            job.wait(TIME_LIMIT).fails_with(line).says(&[line]);
        }
    }
}

#[test]
fn an_exception_does_not_unwind_through_the_library() {
    let program = Build::new("tests/c/mail_mistakes.c").cxx().finish();
    Job::new(program).pes(2).args(["throw"]).run().fails_with("SIGABRT");
}

#[test]
fn a_program_that_fails_with_items_unsent_keeps_its_status() {
    assert_eq!(mistake("exit").run().status.code(), Some(3));
}

#[test]
fn a_sender_that_waits_for_a_pe_in_a_barrier_is_a_hang() {
    let job = mistake("flood").env("SHMEM_HANG_TIME", "1").under(["sh", "-c", r#"exec "$@" 2>&1"#, "sh"]);
    let mut running = job.spawn();
    let report = running.wait_for("PE 1: shmem_barrier_all");
    assert!(report.contains("PE 0: shmemx_mailbox_send, waiting for PE 1 to handle its mail"), "{report}");
    running.signal(libc::SIGTERM);
    running.wait(TIME_LIMIT);
}

#[test]
fn a_handler_comes_after_what_preceded_the_send_and_nothing_else() {
    mistake("no race").options(["--races"]).run().succeeds_quietly();
    mistake("race").options(["--races"]).run().fails_with("found 1 race");
}

#[test]
fn the_profile_counts_sends_and_the_trace_shows_drains() {
    let folder = scratch();
    let read = |name| serde_json::from_slice::<Value>(&fs::read(folder.path().join(name)).unwrap()).unwrap();
    for option in ["--profile", "--trace"] {
        mistake("none").options([option.as_ref(), folder.path().as_os_str()]).run().succeeds();
    }
    let routines = &read("profile.json")["routines"];
    assert_eq!(
        [&routines["shmemx_mailbox_send"]["bytes"], &routines["shmemx_mailbox_drain"]["calls"]],
        [8, 2]
    );
    assert!(
        read("trace.json")["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["name"] == "shmemx_mailbox_drain")
    );
}

#[test]
fn the_kmer_counters_read_files_as_users_save_them() {
    let (in_c, in_rust) = (compile("examples/kmers.c"), rust_example("kmers"));

    let runs = ["ACGTTGCAAGGCTTAACC", "GGATCCA", "TTGCAAGGAC"];
    let complement =
        |kmer: &[u8]| kmer.iter().rev().map(|base| b"TGCA"[b"ACGT".binary_search(base).unwrap()]).collect();
    let kmers: Vec<Vec<u8>> = runs
        .iter()
        .flat_map(|run| run.as_bytes().windows(5))
        .map(|kmer| kmer.to_vec().min(complement(kmer)))
        .collect();
    let expected = format!(
        "kmers: {} 5-mers, {} distinct: correct\n",
        kmers.len(),
        HashSet::<_>::from_iter(&kmers).len()
    );

    let (folder, plain) = (scratch(), ">a GATTACA\nACGTTGCAAG\nGCTTAACCNGGATCCA\n>b\nTTGCAAGGAC\n");
    let file = folder.path().join("my reads.fa");
    let count = |program| Job::new(program).pes(3).args([&file]).args(["5"]).run();
    let saved = [
        plain.into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        format!("\n{}", plain.replace('\n', " \n\n")),
        plain.trim_end().to_lowercase(),
    ];
    for program in [&in_c, &in_rust] {
        count(program).fails_with("my reads.fa: No such file");
        for text in &saved {
            fs::write(&file, text).unwrap();
            assert_eq!(count(program).succeeds().stdout, expected, "{text:?}");
        }
        for text in ["", "name,length\n"] {
            fs::write(&file, text).unwrap();
            count(program).fails_with("my reads.fa: ");
        }
        fs::remove_file(&file).unwrap();
    }
    fs::write(folder.path().join("plain"), plain).unwrap();
    run(command("sh").current_dir(&folder).args(["-c", "gzip <plain >'my reads.fa'"])).succeeds();
    assert_eq!(count(&in_rust).succeeds().stdout, expected);
    count(&in_c).fails_with("this is not plain FASTA");
}
