//! The headers and the exports, against the lists in `tests/api`.
//!
//! Those lists are drawn from the OpenSHMEM 1.6 specification, and `peer-extras.txt` from the names
//! that Open MPI and Sandia OpenSHMEM add to it. `fortran.txt` is from version 1.4.

use std::collections::BTreeMap;
use std::fs;

use shmem_tests::{Build, bin, command, have_program, prefix, run, scratch};

const PROTOTYPES: &str = include_str!("../api/prototypes.txt");
const EXTRAS: &str = include_str!("../api/peer-extras.txt");
const CONSTANTS: &str = include_str!("../api/constants.txt");
const FORTRAN: &str = include_str!("../api/fortran.txt");
const GENERICS: &str = include_str!("../api/generics.txt");

fn name(prototype: &str) -> &str {
    prototype.split('(').next().unwrap().rsplit([' ', '*']).next().unwrap()
}

/// A library's global symbols: each one's address, and its kind as `nm` writes it.
fn symbols(library: &str, table: &str) -> BTreeMap<String, (String, String)> {
    let listing = run(command("nm").args([table, "--defined-only"]).arg(prefix().join(library))).succeeds();
    let rows = listing.stdout.lines().map(|line| line.split(' ').map(String::from).collect::<Vec<_>>());
    rows.filter_map(|row| <[String; 3]>::try_from(row).ok())
        .map(|[at, kind, name]| (name, (at, kind)))
        .collect()
}

#[test]
fn both_libraries_export_every_name_with_its_twin_and_nothing_else() {
    let chapters = shmem_table::chapters();
    let names = chapters.iter().flat_map(|chapter| chapter.functions()).map(|function| function.name());
    let extensions: Vec<_> = names.filter(|name| name.starts_with("shmemx_")).collect();
    for (library, table, kind) in [("lib/libshmem.so", "-D", "T"), ("lib/libshmem.a", "-g", "W")] {
        let mut symbols = symbols(library, table);
        for name in
            PROTOTYPES.lines().map(name).chain(EXTRAS.lines()).chain(extensions.iter().map(String::as_str))
        {
            let (at, found) = symbols.remove(name).unwrap_or_else(|| panic!("{library} lacks {name}"));
            assert_eq!(found, kind, "{name} in {library}");
            assert_eq!(symbols.remove(&format!("p{name}")), Some((at, "T".into())), "p{name} in {library}");
        }
        for name in FORTRAN.lines().chain(["shmem_clear_cache_line_inv", "shmemx_wtime"]) {
            let [first, others @ ..] =
                [format!("{name}_"), format!("{name}__"), name.to_uppercase()].map(|it| symbols.remove(&it));
            assert_eq!(first.as_ref().map(|(_, kind)| &**kind), Some(kind), "{name}_ in {library}");
            assert_eq!(others, [first.clone(), first], "{name} in {library}");
        }
        for hook in [
            "ferrite_address_map_2",
            "ferrite_races_load",
            "ferrite_races_store",
            "ferrite_races_event",
            "fork",
        ] {
            assert!(symbols.remove(hook).is_some(), "{library} lacks {hook}");
        }
        // The Fortran module's tests call these.
        symbols.retain(|name, _| !name.to_lowercase().contains("_f08"));
        assert!(symbols.is_empty(), "{library} also exports {:?}", symbols.keys());
    }
}

#[test]
fn the_headers_agree_with_the_specification() {
    let mut c = vec!["#include <pshmem.h>".to_string()];
    // Declaring a function again is an error unless the types agree.
    for prototype in PROTOTYPES.lines() {
        let name = name(prototype);
        c.push(format!("extern __typeof__({name}) p{name};\nextern __typeof__(p{name}) {name};"));
        c.push(format!("{};", prototype.replacen(&format!("{name}("), &format!("({name})("), 1)));
    }
    c.extend(EXTRAS.lines().map(|name| format!("_Static_assert(sizeof &{name} == sizeof &p{name}, \"\");")));
    c.extend(CONSTANTS.lines().map(|name| format!("_Static_assert(sizeof({name}), \"\");")));
    c.extend(GENERICS.lines().map(|name| format!("#ifndef {name}\n#error {name}\n#endif")));

    let folder = scratch();
    fs::write(folder.path().join("all.c"), c.join("\n") + "\n").unwrap();
    run(command(bin("oshcc")).current_dir(&folder).args(["-Werror", "-fsyntax-only", "all.c"]))
        .succeeds_quietly();
}

#[test]
fn without_the_volatile_overloads_cxx_can_deduce_any_functions_type() {
    let generics: Vec<_> = GENERICS.lines().collect();
    // C++ has always had overloads of these, for contexts and for `std::complex`.
    let is_plain = |name: &&str| !generics.contains(name) && !name.contains("complex");
    let uses =
        PROTOTYPES.lines().map(name).filter(is_plain).map(|name| format!("auto *to_{name} = {name};\n"));
    let folder = scratch();
    fs::write(folder.path().join("all.cc"), format!("#include <shmem.h>\n{}", uses.collect::<String>()))
        .unwrap();
    let flags = ["-DSHMEM_NO_VOLATILE_OVERLOADS", "-fsyntax-only", "all.cc"];
    run(command(bin("oshc++")).current_dir(&folder).args(flags)).succeeds_quietly();
}

fn silent_in_every_dialect(c: &str, cxx: &str) {
    if !have_program(c) || !have_program(cxx) {
        return;
    }
    for standard in ["c99", "c11", "c17", "c++11", "c++20"] {
        let build = Build::new("tests/c/headers.c").flags(["-pedantic", "-Wundef", "-Wshadow"]);
        let build = match standard.contains("++") {
            true => build.compiler(cxx).cxx(),
            false => build.compiler(c).flags(["-Wstrict-prototypes"]),
        };
        run(&mut command(build.flags([format!("-std={standard}")]).finish())).succeeds_quietly();
    }
}

/// Builds with `warnings`, which are errors, and with an instrumenting profiler's flag too, and runs the result.
fn suits_careful_projects(compiler: &str, warnings: &str) {
    if !have_program(compiler) {
        return;
    }
    for flags in ["-O0", "-O2", "-O2 -finstrument-functions"] {
        let build = Build::new("tests/c/careful.c").compiler(compiler);
        let build = if compiler.ends_with("++") { build.cxx() } else { build };
        let program = build.flags(flags.split(' ').chain(warnings.split_whitespace())).finish();
        run(&mut command(program)).succeeds_quietly();
    }
}

#[test]
fn silent_under_the_warnings_of_careful_projects() {
    let gcc = "-pedantic -Wconversion -Wsign-conversion -Wcast-qual -Wcast-align=strict -Wredundant-decls \
        -Wmissing-declarations -Wnull-dereference -Wdouble-promotion -Wfloat-equal -Wduplicated-cond \
        -Wduplicated-branches -Wlogical-op -Wpadded -Wshadow -Wundef -Wstrict-aliasing -Wstrict-overflow=5";
    let c = "-Wbad-function-cast -Wc++-compat -Wmissing-prototypes -Wnested-externs -Wold-style-definition";
    let cxx = "-Wold-style-cast -Wuseless-cast -Wzero-as-null-pointer-constant -Weffc++ -Wextra-semi";
    suits_careful_projects("gcc", &format!("{gcc} {c}"));
    suits_careful_projects("g++", &format!("{gcc} {cxx}"));
    suits_careful_projects("clang", "-Weverything");
    suits_careful_projects("clang++", "-Weverything -Wno-c++98-compat -Wno-c++98-compat-pedantic");
}

#[test]
fn silent_under_gcc() {
    silent_in_every_dialect("gcc", "g++");
}

#[test]
fn silent_under_clang() {
    silent_in_every_dialect("clang", "clang++");
}
