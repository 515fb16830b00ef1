//! `cargo xtask verbs`: jobs over real RDMA verbs, on a machine with no such hardware.
//!
//! Debian's kernel has Soft-RoCE, so QEMU boots that kernel with this machine's files mounted read-only.
//! `init.sh` sets the guest up, and `jobs.sh` runs the programs there.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, cmd};
use crate::{install, run, shell};

/// RMA, atomics, signals and collectives; and transfers from memory that cannot be registered.
const DEFAULT_PROGRAMS: [&str; 2] = ["tests/c/cluster/exercise.c", "tests/c/network/any_memory.c"];
const MODULES: &[&str] =
    &["virtio_pci", "9pnet_virtio", "9p", "crc32_generic", "dummy", "ib_uverbs", "rdma_ucm", "rdma_rxe"];
/// The last line of a guest whose jobs all passed.
const SUCCESS: &str = "every job passed";

/// Runs each C program in `sources` over both transports.
pub fn run(sources: &[OsString]) -> Result<()> {
    ensure!(std::env::consts::ARCH == "x86_64", "the Soft-RoCE bed needs x86-64");
    let bin = install::stage()?.join("bin");
    let default = DEFAULT_PROGRAMS.map(|program| shell::root().join(program).into());
    let mut job: Vec<OsString> =
        vec![shell::root().join("xtask/src/verbs/jobs.sh").into(), bin.join("oshrun").into()];
    for source in if sources.is_empty() { &default } else { sources } {
        job.push(run::compile(&bin.join("oshcc"), source.as_ref())?.into());
    }

    let folder = shell::target()?.join("verbs");
    let debian = unpack_packages(&folder)?;
    let release =
        fs::read_dir(debian.join("lib/modules"))?.next().context("no kernel was unpacked")??.file_name();
    let initramfs = make_initramfs(&folder, &debian, &release, &job)?;
    boot(&debian, &debian.join(format!("boot/vmlinuz-{}", release.display())), &initramfs)
}

/// Unpacks the kernel, busybox, QEMU and the libraries that it lacks, once. Nothing is installed.
fn unpack_packages(folder: &Path) -> Result<PathBuf> {
    let (debian, downloads) = (folder.join("debian"), folder.join("downloads"));
    if debian.exists() {
        return Ok(debian);
    }
    // The word after `first`, in each line of an answer that begins so.
    let ask = |mut apt: Command, first: &str| {
        let answer =
            apt.env("LC_ALL", "C").read().context("the Soft-RoCE bed needs Debian and apt-get update")?;
        let second = |line: &str| Some(line.trim().strip_prefix(first)?.split(' ').next()?.to_owned());
        anyhow::Ok(answer.lines().filter_map(second).collect::<Vec<_>>())
    };
    let kernel = ask(cmd!("apt-cache depends linux-image-amd64"), "Depends: ")?;
    let libraries = ask(cmd!("apt-get --simulate --no-install-recommends install qemu-system-x86"), "Inst ")?;
    let qemu = ["qemu-system-x86", "qemu-system-common", "qemu-system-data", "seabios"];

    let _ = fs::remove_dir_all(&downloads);
    fs::create_dir_all(&downloads)?;
    let mut download = cmd!("apt-get download -qq busybox-static {kernel...} {qemu...} {libraries...}");
    download.current_dir(&downloads).run()?;

    // The tree takes its name only when it is whole.
    let partial = downloads.join("tree");
    for package in fs::read_dir(&downloads)?.collect::<Result<Vec<_>, _>>()? {
        cmd!("dpkg-deb -x").arg(package.path()).arg(&partial).run()?;
    }
    fs::rename(partial, &debian)?;
    fs::remove_dir_all(downloads)?;
    Ok(debian)
}

fn make_initramfs(folder: &Path, debian: &Path, release: &OsStr, job: &[OsString]) -> Result<PathBuf> {
    let (tree, busybox) = (folder.join("initramfs"), debian.join("bin/busybox"));
    let modules = debian.join("lib/modules").join(release);
    if !modules.join("modules.dep").exists() {
        cmd!("{busybox} depmod -b {debian} {release}").run()?;
    }
    let _ = fs::remove_dir_all(&tree);
    for (index, module) in load_order(&fs::read_to_string(modules.join("modules.dep"))?)?.iter().enumerate() {
        shell::copy(&modules.join(module), &tree.join(format!("modules/{index:02}.ko")), 0o644)?;
    }
    shell::copy(&busybox, &tree.join("busybox"), 0o755)?;
    shell::write(&tree.join("init"), include_str!("init.sh"), 0o755)?;

    // The guest runs these words through `env`. They end in NUL, so that no shell reads them.
    let is_passed =
        |name: &str| ["LD_LIBRARY_PATH", "SHMEM_", "UCX_", "FI_"].iter().any(|s| name.starts_with(s));
    let variables = std::env::vars_os()
        .filter(|(name, _)| is_passed(&name.to_string_lossy()))
        .map(|(name, value)| [name, value].join(OsStr::new("=")));
    let words: Vec<_> = variables.chain(["sh".into()]).chain(job.iter().cloned()).collect();
    shell::write(&tree.join("job"), words.join(OsStr::new("\0")).as_encoded_bytes(), 0o644)?;

    let pack = r#"find . | "$0" cpio -o -H newc >../initramfs.cpio 2>/dev/null"#;
    cmd!("sh -c {pack} {busybox}").current_dir(tree).run()?;
    Ok(folder.join("initramfs.cpio"))
}

/// The files of [`MODULES`], each after those that it needs, from the text of `modules.dep`.
fn load_order(dependencies: &str) -> Result<Vec<&str>> {
    fn add<'a>(file: &'a str, table: &[(&'a str, &'a str)], order: &mut Vec<&'a str>) {
        if !order.contains(&file) {
            let needs = table.iter().filter(|row| row.0 == file).flat_map(|row| row.1.split_whitespace());
            needs.for_each(|needed| add(needed, table, order));
            order.push(file);
        }
    }
    let table: Vec<_> = dependencies.lines().filter_map(|line| line.split_once(':')).collect();
    let mut order = Vec::new();
    for name in MODULES {
        let row = table.iter().find(|row| row.0.ends_with(&format!("/{name}.ko")));
        add(row.with_context(|| format!("the kernel has no module {name}"))?.0, &table, &mut order);
    }
    Ok(order)
}

fn boot(debian: &Path, kernel: &Path, initramfs: &Path) -> Result<()> {
    let libraries = ["usr/lib/x86_64-linux-gnu", "lib/x86_64-linux-gnu"].map(|folder| debian.join(folder));
    let mut qemu = cmd!(
        "{debian}/usr/bin/qemu-system-x86_64 -L {debian}/usr/share/qemu -L {debian}/usr/share/seabios
         -accel tcg -cpu max -smp 2 -m 2G -nic none -no-reboot -nodefaults -display none -serial stdio
         -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap
         -kernel {kernel} -initrd {initramfs} -append 'console=ttyS0 quiet panic=-1'"
    );
    qemu.env("LD_LIBRARY_PATH", std::env::join_paths(&libraries)?)
        .env("QEMU_MODULE_DIR", libraries[0].join("qemu"));

    let mut guest = qemu.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().context("cannot run QEMU")?;
    let mut passed = false;
    for line in BufReader::new(guest.stdout.take().context("QEMU has no console")?).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim_end().to_owned();
        passed |= line == SUCCESS;
        println!("{line}");
    }
    ensure!(guest.wait()?.success() && passed, "a job failed over verbs");
    Ok(())
}
