//! The README and the manual's first page, followed as a reader would; and the links of every page.

use std::fs;
use std::process::Command;

use shmem_tests::beds::*;
use shmem_tests::*;

/// Saves each C or Fortran block of `page` under any name that the text gives just before it, and runs each command of its
/// `console` blocks with `shell`, expecting the output shown. Returns how many commands there were.
fn follow(page: &str, shell: impl Fn() -> Command) -> usize {
    let (text, folder) = (fs::read_to_string(root().join(page)).unwrap(), scratch());
    let parts: Vec<_> = text.split("```").collect();
    let mut commands = 0;
    for [prose, block] in parts.as_chunks().0 {
        let program = block.strip_prefix("c\n").or(block.strip_prefix("fortran\n"));
        if let (Some(program), Some(name)) = (program, prose.rsplit('`').nth(1)) {
            write(&folder, name, program);
        }
        for step in block.strip_prefix("console").into_iter().flat_map(|steps| steps.split("\n$ ").skip(1)) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let script = format!("exec 2>&1; PATH='{}':$PATH; {line}", bin("").display());
            let outcome = run(shell().current_dir(&folder).args(["-c", &script])).succeeds();
            assert_eq!(outcome.stdout.trim_end(), shown.trim_end(), "{line}");
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_readme_does_what_it_shows() {
    assert_eq!(follow("README.md", || command("sh")), 2);
}

#[test]
fn the_pages_on_extensions_do_what_they_show() {
    for page in ["docs/mailboxes.md", "docs/collectives.md"] {
        assert_eq!(follow(page, || command("sh")), 2);
    }
}

#[test]
fn the_fortran_page_does_what_it_shows() {
    if shmem_tests::have_program("gfortran") {
        assert_eq!(follow("docs/fortran.md", || command("sh")), 2);
    }
}

#[test]
fn the_first_page_does_what_it_shows() {
    let Some(cluster) = Cluster::with_sshd(2) else { return };
    // A job on the bed has the bed's own ssh on its PATH.
    let job = cluster.launch(Job::new("unused")).command();
    let shell = || {
        let mut shell = cluster.login.command("sh");
        shell.envs(job.get_envs().filter_map(|(name, value)| Some((name, value?)))).env("UCX_TLS", "tcp");
        shell
    };
    assert_eq!(follow("docs/tutorial.md", shell), 6);
    cluster.assert_idle();
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect()
    };
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.filter(|page| page.extension().unwrap() == "md").chain([root().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            assert!(target.exists() && (section.is_empty() || has_section()), "{}: {link}", page.display());
        }
    }
}
