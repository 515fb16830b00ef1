//! Every way to install, and every build system: each ends with a job of four PEs, outside the checkout.
//!
//! The ignored tests download compilers and build everything again. `cargo xtask packages` runs them.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use shmem_tests::*;
use tempfile::TempDir;

const VERSION: &str = env!("CARGO_PKG_VERSION");

const HELLO: &str = "oshcc hello_oshmem.c -o hello; oshrun -np 4 hello";

/// Installs the pinned packages that shmem4py needs in the environment `venv`.
const PYTHON_TOOLS: &str =
    r#"venv/bin/pip install --no-compile --retries 1 -r "$CHECKOUT/tests/python/tools.txt""#;

/// Builds shmem4py there. pip's cache could hold a build against another tree, and optimizing only takes time.
const SHMEM4PY: &str = r#"CFLAGS='-O0 -g0' venv/bin/pip install --no-cache-dir --no-build-isolation \
    -r "$CHECKOUT/tests/python/shmem4py.txt""#;

/// An installed tree in a scratch folder, which also holds a copy of `hello_oshmem.c`.
struct Site {
    folder: TempDir,
    prefix: PathBuf,
}

impl Site {
    fn empty(prefix: &str) -> Self {
        let folder = scratch();
        fs::copy(root().join("examples/hello_oshmem.c"), folder.path().join("hello_oshmem.c")).unwrap();
        Self { prefix: folder.path().join(prefix), folder }
    }

    /// Installs below a `DESTDIR`, and then moves the tree to `prefix`.
    fn moved_to(prefix: &str) -> Self {
        let site = Self::empty(prefix);
        let destdir = site.folder.path().join("destdir");
        slowly(xtask().args(["install", "--prefix", "/opt/first"]).env("DESTDIR", &destdir));
        fs::rename(destdir.join("opt/first"), &site.prefix).unwrap();
        site
    }

    fn unpacked(tarball: &Path) -> Self {
        let site =
            Self::empty(tarball.file_name().unwrap().to_str().unwrap().strip_suffix(".tar.gz").unwrap());
        run(site.shell("tar xf \"$TARBALL\"").env("TARBALL", tarball)).succeeds();
        site
    }

    /// A fresh virtual environment, with `wheel` installed.
    fn with_wheel(wheel: &Path) -> Self {
        let site = Self::empty("venv");
        slowly(
            site.shell("python3 -m venv venv; venv/bin/pip install --no-index \"$WHEEL\"")
                .env("WHEEL", wheel),
        );
        site
    }

    /// A shell command in the folder, with the tree's commands first on `PATH`, and no Rust there.
    fn shell(&self, script: &str) -> Command {
        let path = std::env::var_os("PATH").unwrap_or_default();
        // The system's own folder must stay, whatever is in it.
        let folders =
            std::env::split_paths(&path).filter(|it| it.join("sh").exists() || !it.join("cargo").exists());
        let path = std::env::join_paths([self.prefix.join("bin")].into_iter().chain(folders)).unwrap();
        let mut shell = command("sh");
        shell.args(["-ec", script]).current_dir(&self.folder).env("PATH", path);
        shell.env("PREFIX", &self.prefix).env("CHECKOUT", root());
        shell
    }

    /// Compiles a program that uses the Fortran module with `oshfort`, a shell command.
    #[track_caller]
    fn has_the_module(&self, oshfort: &str) {
        needs!("gfortran");
        let script = format!(r#"{oshfort} "$CHECKOUT/examples/pipeline.f90" -o pipeline; ./pipeline"#);
        run(self.shell(&script).env("XDG_CACHE_HOME", self.folder.path()))
            .prints("pipeline: 1 stages: correct\n");
    }

    /// Runs a script whose last command must print four greetings.
    #[track_caller]
    fn greets(&self, script: &str) {
        assert_greetings(&run(&mut self.shell(script)).succeeds().stdout);
    }
}

#[track_caller]
fn assert_greetings(output: &str) {
    let greetings: Vec<_> = sorted(output).into_iter().filter(|line| line.starts_with("Hello")).collect();
    assert_eq!(greetings, [0, 1, 2, 3].map(|pe| format!("Hello from PE {pe} of 4")), "{output}");
}

/// The tarball, the .deb and the wheel.
fn dist(options: &[&str]) -> [PathBuf; 3] {
    let files = slowly(xtask().arg("dist").args(options));
    files.lines().map(PathBuf::from).collect::<Vec<_>>().try_into().unwrap()
}

#[test]
fn xtask_run_compiles_and_launches() {
    assert_greetings(&slowly(xtask().args(["run", "-np", "4", "examples/hello_oshmem.c"])));
    run(xtask().args(["run", "-np", "2", "tests/c/api/global_exit.c", "7"])).exits(7);
    run(xtask().args(["run", "-np", "2", "missing.c"])).fails_with("there is no file missing.c");
}

#[test]
fn a_moved_tree_works_whatever_its_name() {
    let site = Site::moved_to("it's here, now");
    site.greets(HELLO);
    site.greets(
        "shmemcc hello_oshmem.c -static-libshmem -o hello; rm \"$PREFIX\"/lib/*.so*; shmemrun -n 4 hello",
    );
}

#[test]
fn a_tree_built_with_no_fortran_compiler_has_the_module_all_the_same() {
    let site = Site::empty("tree");
    slowly(xtask().args(["install", "--prefix"]).arg(&site.prefix).env("FC", "no-such-compiler"));
    assert!(!site.prefix.join("lib/shmem-fortran/shmem.mod").exists());
    site.has_the_module("oshfort");
    needs!("pkg-config");
    site.has_the_module(
            r#"export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig; gfortran -c $(pkg-config --variable=module_source shmem-fort)
            gfortran -Wl,--no-as-needed $(pkg-config --cflags --libs shmem-fort)"#,
        );
}

#[test]
fn the_tarball_the_deb_and_the_wheel_work() {
    needs!("python3");
    let [tarball, deb, wheel] = dist(&["--native"]);
    let site = Site::unpacked(&tarball);
    site.greets(HELLO);
    site.has_the_module("oshfort");

    let site = Site::with_wheel(&wheel);
    site.greets(HELLO);
    site.has_the_module("shmemfort");
    site.greets("oshcxx --showme | grep '^c++ '; shmemrun -np 4 hello");
    let uninstall =
        "pip uninstall --yes ferrite-openshmem >&2; find venv -name 'osh*' -o -name '*shmem*' ! -type d";
    assert_eq!(run(&mut site.shell(uninstall)).succeeds().stdout, "");

    needs!("dpkg");
    // dpkg installs into a root of our own, where the C library is not on record.
    let install =
            "mkdir -p root/var/lib/dpkg/updates root/var/lib/dpkg/info; touch root/var/lib/dpkg/status
            dpkg --root=root --log=log --force-depends,not-root,bad-path --install \"$DEB\" >&2
            cd root; find . ! -type d ! -path './opt/shmem-ferrite/*' ! -path './var/*' ! -name '*.ferrite' | LC_ALL=C sort";
    let site = Site::empty("unused");
    run(site.shell("dpkg --field \"$DEB\" Depends | grep libfabric1").env("DEB", &deb)).succeeds();
    let elsewhere = run(site.shell(install).env("DEB", deb)).succeeds().stdout;
    assert_eq!(
        elsewhere, "./usr/lib/pkgconfig/shmem-fort.pc\n./usr/lib/pkgconfig/shmem.pc\n",
        "no other file may clash with another package's"
    );
    site.greets(
        "root/usr/bin/oshcc.ferrite hello_oshmem.c -o hello; root/usr/bin/oshrun.ferrite -np 4 hello",
    );
    site.has_the_module("root/usr/bin/oshfort.ferrite");
}

#[test]
#[ignore = "slow"]
fn the_portable_tarball_runs_on_glibc_2_28() {
    let site = Site::unpacked(&dist(&[])[0]);
    let listing =
        run(&mut site.shell("objdump -p \"$PREFIX\"/bin/* \"$PREFIX\"/lib/*.so*")).succeeds().stdout;
    let minors = listing.split("GLIBC_2.").skip(1).map(|rest| rest.split(['.', '\n']).next().unwrap());
    assert!(matches!(minors.map(|minor| minor.parse::<u32>().unwrap()).max(), Some(..=28)), "{listing}");
    assert!(!listing.contains("RPATH") && !listing.contains("RUNPATH"), "{listing}");
    site.greets(HELLO);

    // The commands and the program get the old loader, and no library of this machine's but the old ones.
    let tools = target().join("portable/tools");
    let old = tools.join(format!("{ARCH}-conda-linux-gnu/sysroot/lib64"));
    let script = format!(
        "micromamba create -qy --override-channels -c conda-forge -p \"$PWD/patchelf\" patchelf=0.19.2 >&2
        age() {{ patchelf/bin/patchelf --set-interpreter \"$OLD\"/ld-2.28.so --force-rpath \\
            --add-rpath \"$OLD:$TOOLS/lib\" \"$1\"; }}
        for command in oshcc oshrun oshinfo; do age \"$PREFIX/bin/$command\"; done
        oshinfo >&2
        export OSHCC_CC=\"$TOOLS/bin/{ARCH}-conda-linux-gnu-gcc\"
        for how in '' -static-libshmem; do
            oshcc $how hello_oshmem.c -o hello$how; age hello$how
            LD_TRACE_LOADED_OBJECTS=1 ./hello$how | grep -F \"$OLD/libc.so.6\"
        done"
    );
    slowly(site.shell(&script).env("OLD", old).env("TOOLS", tools));
    site.greets("oshrun -np 4 hello");
    site.greets("oshrun -np 4 hello-static-libshmem");
}

#[test]
#[ignore = "slow"]
fn shmem4py_builds_against_the_portable_wheel() {
    let [_, _, wheel] = dist(&[]);
    assert!(wheel.ends_with(format!("ferrite_openshmem-{VERSION}-py3-none-manylinux_2_28_{ARCH}.whl")));
    let site = Site::with_wheel(&wheel);
    site.greets(HELLO);
    slowly(&mut site.shell(&format!("{PYTHON_TOOLS}; {SHMEM4PY}")));
    run(&mut site.shell("oshrun -np 4 python \"$CHECKOUT/examples/pi.py\""))
        .prints("pi: 3.141592654 from 4 PEs: correct\n");
}

#[test]
#[ignore = "slow"]
fn the_conda_recipe_builds_and_passes_its_tests() {
    let script =
        "micromamba create -qy --override-channels -c conda-forge -p \"$PREFIX\" rattler-build=0.63.0
        rattler-build build -c conda-forge -r \"$CHECKOUT/packaging/conda\" --output-dir out; ls out/linux-*";
    assert!(
        slowly(&mut Site::empty("tools").shell(script)).contains(&format!("ferrite-openshmem-{VERSION}-"))
    );
}

#[test]
fn the_conda_recipe_has_this_version() {
    assert!(include_str!("../../packaging/conda/recipe.yaml").contains(&format!("version: {VERSION}\n")));
}

#[test]
fn the_modulefile_follows_the_tree_and_links_to_itself() {
    needs!("modulecmd");
    let site = Site::moved_to("tree");
    for modules in ["tree/share/modulefiles", "site"] {
        site.greets(&format!(
                "mkdir -p site/ferrite-openshmem; ln -sf \"$PREFIX\"/share/modulefiles/*/* site/ferrite-openshmem
                PATH=${{PATH#*:}}; before=$PATH; export MODULEPATH=\"$PWD/{modules}\"
                eval \"$(modulecmd sh load ferrite-openshmem)\"; test \"$(command -v oshcc)\" = \"$PREFIX/bin/oshcc\"
                test -f \"${{PKG_CONFIG_PATH%%:*}}/shmem.pc\"; oshcc hello_oshmem.c -o hello; oshrun -np 4 hello
                eval \"$(modulecmd sh unload ferrite-openshmem)\"; test \"$PATH\" = \"$before\""
            ));
    }
}

#[test]
fn pkg_config_with_gcc_and_clang() {
    for compiler in ["gcc", "clang"] {
        if have_program("pkg-config") && have_program(compiler) {
            Site::moved_to("tree").greets(&format!(
                "export PKG_CONFIG_PATH=\"$PREFIX/lib/pkgconfig\"; pkg-config --atleast-version 0.1 shmem
                {compiler} hello_oshmem.c $(pkg-config --cflags --libs shmem) -o hello; oshrun -np 4 hello"
            ));
        }
    }
}

#[test]
fn cmake_finds_the_package_or_uses_the_wrapper() {
    needs!("cmake", "make");
    let site = Site::moved_to("tree");
    let cmake = "cmake -S \"$CHECKOUT/tests/c/projects/cmake\" -DHELLO=\"$PWD/hello_oshmem.c\"";
    site.greets(&format!("{cmake} -B found; cmake --build found; oshrun -np 4 found/hello"));
    site.greets("oshrun -np 4 found/hello_static");
    site.greets(&format!(
        "CC=oshcc {cmake} -B cc -DTHROUGH_WRAPPER=1; cmake --build cc; oshrun -np 4 cc/hello"
    ));
}

#[test]
fn autoconf_probes_through_the_wrapper() {
    needs!("autoconf", "make");
    Site::moved_to("tree").greets(
            "cp \"$CHECKOUT\"/tests/c/projects/autoconf/* .; autoconf; ./configure CC=oshcc; make; oshrun -np 4 hello",
        );
}

#[test]
fn shmem4py_builds_and_runs() {
    let site = Site::moved_to("tree");
    let prepare = "python3 -c \"import os, sysconfig; os.stat(sysconfig.get_path('include') + '/Python.h')\"
        python3 -m venv venv";
    let prepared =
        spawn(&mut site.shell(&format!("{prepare}; {PYTHON_TOOLS}"))).wait(Duration::from_secs(1800));
    if !have("Python 3.11 to 3.13 with venv, its headers and a package index", prepared.status.success()) {
        return;
    }
    slowly(&mut site.shell(SHMEM4PY));
    run(&mut site.shell("oshrun -np 4 venv/bin/python \"$CHECKOUT/examples/pi.py\""))
        .prints("pi: 3.141592654 from 4 PEs: correct\n");

    // Its fallbacks have no teams but the world, and no signals.
    let real_calls = "from shmem4py import shmem
assert shmem.info_get_name() == 'Ferrite OpenSHMEM'
assert shmem.TEAM_WORLD.split_strided(3, -1, 4).my_pe() == 3 - shmem.my_pe()
assert shmem.signal_fetch(shmem.new_signal()) == 0
with shmem.Lock(): pass";
    run(site.shell("oshrun -np 4 venv/bin/python -c \"$CODE\"").env("CODE", real_calls)).succeeds_quietly();

    // After an exception, Python frees and finalizes, which must not stand in for the others' barrier.
    let raises = "from shmem4py import shmem
array = shmem.zeros(4, dtype='l')
assert shmem.my_pe() != 1, 'on purpose'
shmem.barrier_all()
print('passed alone', flush=True)";
    let outcome = run(site.shell("oshrun -np 3 venv/bin/python -c \"$CODE\"").env("CODE", raises));
    assert!(outcome.fails_with("on purpose").fails_with("collectives differ").stdout.is_empty());
}

#[test]
fn man_pages_and_completions_follow_the_tables() {
    let site = Site::moved_to("tree");
    let complete = ". \"$PREFIX/share/bash-completion/completions/oshrun\"
        COMP_WORDS=(oshrun --tag-o) COMP_CWORD=1; _oshrun oshrun --tag-o oshrun; echo \"${COMPREPLY[@]}\"";
    if have_program("bash") {
        run(site.shell("bash -c \"$CODE\"").env("CODE", complete)).prints("--tag-output\n");
    }
    needs!("groff");
    let pages =
        [("shmemrun", "--tag-output"), ("oshc++", "OSHCC_CXX"), ("oshinfo", "UCX"), ("shmem", "SHMEM_MODEX")];
    for (page, mentions) in pages {
        let show = format!("cd \"$PREFIX/share/man\"; groff -man -s -Tascii -P-cbou -rHY=0 man?/{page}.?");
        run(&mut site.shell(&show)).succeeds_quietly().shows(&[mentions]);
    }
}
