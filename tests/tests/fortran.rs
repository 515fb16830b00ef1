//! The Fortran interface, through `oshfort` and the build systems.

use std::path::PathBuf;

use shmem_tests::beds::*;
use shmem_tests::*;
use tempfile::TempDir;

/// Compiles a program into `folder`.
fn oshfort(folder: &TempDir, source: &str, flags: &[&str]) -> PathBuf {
    run(command(bin("oshfort")).current_dir(folder).arg(root().join(source)).args(flags)).succeeds();
    folder.path().join("a.out")
}

#[test]
fn every_kind_of_routine_works_within_a_host_and_over_a_network() {
    needs!("gfortran");
    let folder = scratch();
    let program = oshfort(&folder, "tests/fortran/api.F90", &["-ffree-line-length-none"]);
    ["", "-np 4", "-np 3 --check"].into_iter().for_each(|options| Job::new(&program).with(options).passes());
    needs!("libfabric.so.1");
    Job::new(&program).with("-np 3 --no-shm").passes();
}

/// Runs `compiler`, a shell command, on a program with these statements, and then `job`.
fn try_program(compiler: &str, statements: &str, job: &str) -> Outcome {
    let folder = scratch();
    write(&folder, "a.f90", format!("{statements}\ncall shmem_finalize()\nend\n"));
    let script =
        format!("PATH=$0:$PATH; LIBRARIES=$(oshfort --showme:link); {compiler} a.f90 $LIBRARIES; {job}");
    run(command("sh").current_dir(&folder).args(["-ec", &script]).arg(bin("")))
}

const STRICT: &[&str] = &["-O2", "-std=f2018", "-Wall", "-Werror"];

#[test]
fn the_module_works_and_names_what_it_refuses() {
    needs!("gfortran", "libfabric.so.1");
    let folder = scratch();
    let program =
        oshfort(&folder, "tests/fortran/module.F90", &[STRICT, &["-ffree-line-length-none"]].concat());
    for options in [&[][..], &["--check"], &["--no-shm"]] {
        Job::new(&program).pes(3).options(options).passes();
    }
    for (mistake, says) in [
        ("team", "shmem_team_split_strided: the team or another argument is invalid"),
        ("remote", "is not symmetric"),
        // Some versions of gfortran pass a copy, which is not symmetric.
        ("component", "shmem_int4_put: "),
    ] {
        Job::new(&program).pes(1).args([mistake]).run().fails_with(says);
    }
}

#[test]
fn the_module_is_standard_and_declares_every_routine() {
    needs!("gfortran");
    let (folder, mut gfortran) = (scratch(), command("gfortran"));
    gfortran.current_dir(&folder).args(STRICT).args(["-Wextra", "-pedantic", "-c"]);
    run(gfortran.arg(prefix().join("include/shmem.f90"))).succeeds_quietly();
    let uses: String =
        include_str!("../api/fortran.txt").lines().map(|it| format!("use shmem, only: {it}\n")).collect();
    try_program("oshfort -fsyntax-only", &uses, "").succeeds();
}

#[test]
fn the_module_makes_mistakes_compile_errors() {
    needs!("gfortran");
    for (options, statement, says) in [
        ("", "call shmem_real_put(a, a, 2, 0)", "Type mismatch in argument"),
        ("", "call shmem_putmem(a, a, 16)", "Missing actual argument"),
        ("", "call shmem_put(a, [1, 2], 2, 0)", "no specific subroutine"),
        ("", "call shmem_team_destroy(1)", "Type mismatch in argument"),
        ("-fdefault-integer-8", "call shmem_double_put(a, a, 2, 0)", "Type mismatch in argument"),
    ] {
        let program = format!("use shmem\nreal(8), save :: a(2)\n{statement}");
        try_program(&format!("oshfort {options}"), &program, "").fails_with(says);
    }
    let wide = "use shmem\nreal, save :: a(2) = 0\ncall shmem_init()\ncall shmem_put(a, [1., 2.], 2, 0)
            call shmem_quiet()\nif (sum(a) /= 3) stop 1";
    try_program("oshfort -fdefault-real-8", wide, "./a.out").succeeds();
}

#[test]
fn the_pipeline_is_standard_and_runs_on_two_hosts() {
    let Some(cluster) = have_program("gfortran").then(|| Cluster::new(2)).flatten() else { return };
    let folder = scratch();
    let job = cluster.launch(Job::new(oshfort(&folder, "examples/pipeline.f90", STRICT)));
    let outcome = job.with("-H node1:3,node2:3").run().succeeds_quietly();
    assert_eq!(outcome.stdout, "pipeline: 3 stages: correct\n");
    cluster.assert_idle();
}

#[test]
fn the_header_suits_every_standard_and_refuses_other_default_kinds() {
    needs!("gfortran");
    let compile = |option| try_program(&format!("oshfort -Wall -Werror {option}"), "include 'shmem.fh'", "");
    for standard in ["-std=f95", "-std=f2003", "-std=f2008", "-std=f2018"] {
        compile(standard).succeeds_quietly();
    }
    compile("-fdefault-integer-8").fails_with("default_integer_8");
    compile("-fdefault-real-8").fails_with("default_real_8");
    compile("-fdefault-real-8 -fdefault-double-8").fails_with("default_real_8");
}

#[test]
fn an_undeclared_function_is_refused_or_right() {
    needs!("gfortran");
    for implicit in ["", "implicit double precision (s)"] {
        let program = format!(
            "{implicit}\ncall shmem_init()\nm = shmem_my_pe()\nn = shmem_n_pes()\nprint '(2i2)', m, n"
        );
        try_program("oshfort", &program, "").fails_with("add `integer shmem_my_pe`");
        let job = try_program("gfortran", &program, "oshrun -np 3 ./a.out | sort").succeeds();
        assert_eq!(job.stdout, " 0 3\n 1 3\n 2 3\n");
    }
    try_program("oshfort", "t = shmemx_wtime()", "").fails_with("add `real(8) shmemx_wtime`");
    try_program("oshfort", "implicit integer (s)\nm = shmem_my_pe()", "").succeeds();
    try_program("oshfort", "x = shmem_real4_fetch(y, 0)", "").succeeds();
}

#[test]
fn a_section_in_a_non_blocking_transfer_is_right() {
    needs!("gfortran", "libfabric.so.1");
    let program = "integer, save :: a(2, 99999) = 1, b(99999) = 2, c(99999) = 0\ninteger shmem_my_pe
            call shmem_init()\nnext = 1 - shmem_my_pe()\ncall shmem_integer_put_nbi(c, 3 * a(2, :), 99999, next)
            call shmem_get4_nbi(a(1, :), b, 99999, next)\ncall shmem_barrier_all()
            if (any(a(1, :) /= 2) .or. any(c /= 3)) call shmem_global_exit(1)";
    for compiler in ["oshfort -O2", "oshfort -fno-automatic"] {
        try_program(compiler, program, "oshrun -np 2 --no-shm ./a.out").succeeds();
    }
}

#[test]
fn another_compiler_gets_a_module_of_its_own_once() {
    needs!("gfortran");
    let script = r#"echo '[ "$1" = --version ] && echo 99 || { echo "$@" >>"$LOG"; gfortran "$@"; }' >fc
            export LOG=$PWD/log OSHCC_FC='sh ./fc' XDG_CACHE_HOME=$PWD/cache; oshfort -c a.f90; oshfort"#;
    let job = "./a.out; grep -c shmem.f90 log; grep -c cache/ferrite log; find cache -type f | wc -l";
    try_program(script, "use shmem\ncall shmem_init()", job).prints("1\n2\n1\n");
}

#[test]
fn the_example_works_with_each_kind_of_link_and_either_spelling() {
    needs!("gfortran");
    for flags in
        [&["-O2", "-Wall", "-Werror"][..], &["-static-libshmem", "-fsecond-underscore"], &["-static"]]
    {
        let folder = scratch();
        let job = Job::new(oshfort(&folder, "examples/integrate.f90", flags)).pes(3).run();
        job.prints("pi: 3.141592654 from 3 PEs: correct\n");
    }
}

#[test]
fn a_job_that_ends_early_says_why_and_keeps_every_pes_output() {
    needs!("gfortran");
    let built = scratch();
    let program = oshfort(&built, "tests/fortran/endings.f", &[]);
    for (how, status, says) in [
        ("exit", 7, ""),
        ("count", 1, "shmem_put4: nelems is negative (-1)"),
        ("unheld", 1, "shmem_clear_lock: this PE does not hold the lock"),
        ("twice", 1, "shmem_set_lock: this PE already holds the lock"),
        ("full", 1, "shpalloc: no room for 1073741824 words"),
    ] {
        let folder = scratch();
        let mut oshrun = Job::new(&program).pes(3).args([how]).env("SHMEM_SYMMETRIC_SIZE", "8M").command();
        run(oshrun.current_dir(&folder)).exits(status).fails_with(says);
        for file in ["fort.10", "fort.11", "fort.12"] {
            assert_eq!(read(&folder, file), "kept\n", "{file} after {how}");
        }
    }
    let mut lenient = Job::new(&program).pes(2).args(["unheld"]).env("SHMEM_STRICT", "0").command();
    let warned = run(lenient.current_dir(&built)).succeeds();
    assert!(warned.stderr.contains("warning: shmem_clear_lock: this PE does not hold"), "{warned}");
}

#[test]
fn pkg_config_and_cmake_serve_fortran() {
    needs!("gfortran", "pkg-config", "cmake", "make");
    let script = r#"for source in "$1/endings.f" "$1/../../examples/pipeline.f90"; do
                gfortran "$source" $(pkg-config --cflags --libs shmem-fort); "$2" -np 2 ./a.out
            done
            cmake -S "$1/cmake" -B .; cmake --build .; "$2" -np 2 ./pipeline; "$2" -np 2 ./endings; cat fort.11"#;
    let (folder, mut shell) = (scratch(), command("sh"));
    shell
        .current_dir(&folder)
        .args(["-ec", script, "sh"])
        .args([root().join("tests/fortran"), bin("oshrun")]);
    shell.env("PKG_CONFIG_PATH", prefix().join("lib/pkgconfig")).env("CMAKE_PREFIX_PATH", prefix());
    assert!(run(&mut shell).succeeds().stdout.ends_with("kept\n"));
}

#[test]
fn only_gfortran_gets_gfortrans_options() {
    let (cache, shmemfort) = (scratch(), || command(bin("shmemfort")));
    let show =
        |fc| run(shmemfort().env("XDG_CACHE_HOME", cache.path()).env("OSHCC_FC", fc).arg("--showme")).stdout;
    assert!(show("").starts_with("gfortran ") && show("ccache gfortran-12").contains(" -fcray-pointer "));
    assert!(show("ifx").starts_with("ifx ") && !show("ifx").contains("-fcray-pointer"));
}
