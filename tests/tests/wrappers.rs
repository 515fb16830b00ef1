//! `oshcc` and `oshc++`.

use shmem_tests::*;

fn show(wrapper: &str, args: &[&str]) -> String {
    run(command(bin(wrapper)).args(args)).succeeds_quietly().stdout
}

#[test]
fn each_name_shows_its_compiler_and_flags() {
    for (wrapper, compiler) in [("oshcc", "cc "), ("shmemcc", "cc "), ("oshc++", "c++ "), ("oshCC", "c++ ")] {
        let line = show(wrapper, &["--showme"]);
        assert!(line.starts_with(compiler) && line.contains("/include"), "{line}");
        assert!(line.ends_with("-lshmem -lm\n"), "{line}");
        assert_eq!(show(wrapper, &["-show"]), line);
    }
    let (compile, link) = (show("oshcc", &["--showme:compile"]), show("oshcc", &["--showme:link"]));
    assert!(compile.contains(prefix().join("include").to_str().unwrap()) && !compile.contains("-lshmem"));
    assert_eq!(format!("cc {} {link}", compile.trim_end()), show("oshcc", &["--showme"]));
}

#[test]
fn link_flags_are_added_only_when_linking() {
    for stop in ["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"] {
        assert!(!show("oshcc", &["-show", stop, "a.c"]).contains("-lshmem"), "{stop}");
    }
    assert!(show("oshcc", &["-show", "-MD", "a.c"]).contains("-lshmem"));
    run(command(bin("oshcc")).arg("-v")).succeeds();
}

#[test]
fn arguments_arrive_as_typed() {
    let typed = ["-DA=\"two words\"", "$HOME *", "it's", ""];
    let echoed = run(command(bin("oshcc")).env("OSHCC_CC", "printf [%s]").args(typed)).succeeds().stdout;
    assert!(echoed.contains("/include][-DA=\"two words\"][$HOME *][it's][][-L"), "{echoed}");

    let shown = run(command(bin("oshc++")).env("OSHCC_CXX", "printf [%s]").arg("-show").args(typed)).stdout;
    assert_eq!(run(command("sh").args(["-c", &shown])).succeeds().stdout, echoed);
}

#[test]
fn another_implementations_header_does_not_win() {
    let folder = scratch();
    write(&folder, "shmem.h", "#error not ours\n");
    let hello = root().join("examples/hello_oshmem.c");
    run(command(bin("oshcc")).args(["-fsyntax-only", "-I"]).arg(folder.path()).arg(hello)).succeeds_quietly();
}

#[test]
fn failures_keep_their_status_and_name_their_cause() {
    run(command(bin("oshcc")).env("OSHCC_CC", "no-such-cc").arg("a.c"))
        .fails_with("no-such-cc")
        .fails_with("OSHCC_CC");
    run(command(bin("oshcc")).arg("--showme:nothing")).fails_with("takes compile, link");
    run(command(bin("oshcc")).arg("no-such-file.c")).fails_with("no-such-file.c");
}

#[test]
fn compiling_and_linking_can_be_separate_steps() {
    let folder = scratch();
    let oshcc = || command(bin("oshcc"));
    run(oshcc().current_dir(&folder).args(["-Werror", "-c"]).arg(root().join("examples/heat.c")))
        .succeeds_quietly();
    run(oshcc().current_dir(&folder).arg("heat.o")).succeeds_quietly();
    assert!(run(&mut command(folder.path().join("a.out"))).succeeds().stdout.ends_with(": correct\n"));
}

#[test]
fn open_mpis_makefiles_get_what_they_ask_for() {
    let folder = |option| std::path::PathBuf::from(show("oshcc", &[option]).trim_end());
    assert!(folder("--showme:incdirs").join("shmem.h").exists());
    assert!(folder("--showme:libdirs").join("libshmem.so").exists());
    assert_eq!(show("oshcc", &["--showme:libs"]), "shmem m\n");
    assert_eq!(
        show("oshcc", &["-show", "a.o", "-loshmem", "-l", "oshmem", "-l", "z"]),
        show("oshcc", &["-show", "a.o", "-l", "z"])
    );

    let folder = scratch();
    write(&folder, "a.c", "#include <time.h>\nstruct timespec t;\n");
    run(command(bin("oshcc")).current_dir(&folder).args(["-std=c99", "-c", "a.c"])).succeeds_quietly();
}

#[test]
fn a_wholly_static_program_runs_on_one_host_and_says_why_not_on_more() {
    for option in ["-static", "-static-pie"] {
        let build = |source| compile_with(source, &[option]);
        let (program, forks) = (build("tests/c/statics/early.c"), build("tests/c/statics/fork.c"));
        for program in [&program, &forks] {
            Job::new(program).pes(2).passes();
        }
        Job::new(&program).pes(2).with("--no-shm").run().fails_with("link it with -static-libshmem");
        run(command(&program).envs([("PMIX_NAMESPACE", "job"), ("PMIX_RANK", "0")]))
            .fails_with("-static-pie");
    }
}
