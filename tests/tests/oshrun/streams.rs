//! The job's input and output.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;
use std::time::Duration;

use crate::*;

#[test]
fn lines_written_in_pieces_never_mix() {
    let pieces = r#"for i in 1 2 3; do printf $OSHRUN_PE; sleep 0.02; head -c 200000 /dev/zero | tr '\0' $OSHRUN_PE; echo; done"#;
    let outcome = ends(script(6, pieces), 0, &[]);
    let expected: Vec<_> = (0..18).map(|line| (line / 3).to_string().repeat(200_001)).collect();
    assert!(sorted(&outcome.stdout) == expected);
}

#[test]
fn raw_output_is_neither_held_back_nor_kept_apart() {
    let mut running = script(3, "printf x; sleep 1000").with("--output :raw").spawn();
    assert_eq!(running.wait_for("xxx"), "xxx");
}

#[test]
fn tags_start_every_line_of_both_streams() {
    let outcome = script(2, r"printf 'a\nb'; echo c >&2").with("--tag-output").run().succeeds();
    assert_eq!(sorted(&outcome.stdout), ["[0] a", "[0] b", "[1] a", "[1] b"]);
    assert_eq!(sorted(&outcome.stderr), ["[0] c", "[1] c"]);
}

#[test]
fn input_goes_to_pe_0_and_its_bytes_come_back_unchanged() {
    let folder = scratch();
    let output = folder.path().join("out");
    let bytes: Vec<u8> = (0..3_000_000u32).map(|index| (index.wrapping_mul(index) >> 9) as u8).collect();
    let job = script(3, r#"[ $OSHRUN_PE = 0 ] || exec cat >&2; exec cat"#);
    let job = job.under(["sh", "-c", r#""$@" | cat >"$0""#, output.to_str().unwrap()]);
    job.feed(&bytes).succeeds_quietly();
    assert!(fs::read(output).unwrap() == bytes);
}

#[test]
fn a_terminal_sees_a_prompt_and_its_answer_reaches_pe_0() {
    needs!("script");
    let pe = r#"[ $OSHRUN_PE = 1 ] || { printf "name? "; read name; echo "hello $name"; }"#;
    let mut terminal = command("script");
    terminal.args(["-qec", r#"exec "$OSHRUN" -n 2 sh -c "$PE""#, "/dev/null"]).env("SHELL", "/bin/sh");
    let mut running = spawn(terminal.env("OSHRUN", bin("oshrun")).env("PE", pe).stdin(Stdio::piped()));
    running.wait_for("name? ");
    std::io::Write::write_all(running.child.stdin.as_mut().unwrap(), b"you\n").unwrap();
    assert!(running.wait(TIME_LIMIT).succeeds().stdout.contains("hello you"));
}

#[test]
fn a_closed_pipe_ends_the_job_quietly() {
    let job = Job::new("yes").pes(4).in_shell(r#""$@" | head -1"#);
    assert_eq!(ends(job, 141, &[]).stdout, "y\n");
}

#[test]
fn a_pes_own_filter_may_finish_however_slow_the_reader() {
    let job = Job::new("bash").pes(1).args(["-c", "exec > >(cat); head -c 1230000 /dev/zero"]);
    let job = job.in_shell(r#""$@" | { sleep 2; wc -c; }"#);
    ends(job, 0, &[]).prints("1230000\n");
}

#[test]
fn a_full_disk_is_reported() {
    let job = script(2, "echo lost").in_shell(r#"exec "$@" >/dev/full"#);
    ends(job, 1, &["cannot write the job's output: No space left"]);
}

#[test]
fn a_flood_costs_bounded_memory_and_a_stalled_reader_loses_nothing() {
    const EACH: u64 = 100_000_000;
    // PE 1 never ends its line.
    let flood = format!("if [ $OSHRUN_PE = 0 ]; then yes; else cat /dev/zero; fi | head -c {EACH}");
    let job = script(2, &flood).with("--timeout 100");
    let mut oshrun = job.command().stdout(Stdio::piped()).spawn().unwrap();
    let mut output = oshrun.stdout.take().unwrap();
    std::thread::sleep(Duration::from_secs(1));
    let mut drain = |limit| std::io::copy(&mut output.by_ref().take(limit), &mut std::io::sink()).unwrap();
    let early = drain(2 * EACH - 1_000_000);
    let peak = Process::new(oshrun.id() as i32).unwrap().status().unwrap().vmhwm.unwrap();
    assert!(peak < 80 << 10, "{peak} KiB");
    // Whatever is over is the newlines that keep the two PEs' lines apart.
    assert!((2 * EACH..2 * EACH + 100).contains(&(early + drain(u64::MAX))));
    assert!(oshrun.wait().unwrap().success());
}

#[test]
fn a_stalled_reader_holds_up_neither_a_failure_nor_its_report() {
    let mark = Mark::new();
    let job = mark.on(script(2, "[ $OSHRUN_PE = 0 ] && exec yes; sleep 0.3; exit 3").with("--timeout 60"));
    let mut oshrun = job.command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let report = BufReader::new(oshrun.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(report.contains("PE 1 on") && report.ends_with("exited with status 3"), "{report}");
    eventually("only oshrun is left", || mark.processes().iter().all(|&pid| pid == oshrun.id() as i32));
    drop(oshrun.stdout.take());
    assert_eq!(oshrun.wait().unwrap().code(), Some(3));
}
