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
    let second_words = |text: String, first: &str| -> Vec<String> {
        let second = |line: &str| Some(line.trim().strip_prefix(first)?.split(' ').next()?.to_owned());
        text.lines().filter_map(second).collect()
    };
    let kernel = output(Command::new("apt-cache").args(["depends", "linux-image-amd64"]))?;
    let qemu = output(Command::new("apt-get").args([
        "--simulate",
        "--no-install-recommends",
        "install",
        "qemu-system-x86",
    ]))?;

    let _ = fs::remove_dir_all(&downloads);
    fs::create_dir_all(&downloads)?;
    let mut download = Command::new("apt-get");
    download.current_dir(&downloads).args(["download", "-qq", "busybox-static"]);
    download.args(["qemu-system-x86", "qemu-system-common", "qemu-system-data", "seabios"]);
    shell::run(download.args(second_words(kernel, "Depends: ")).args(second_words(qemu, "Inst ")))?;

    // The tree takes its name only when it is whole.
    let partial = downloads.join("tree");
    for package in fs::read_dir(&downloads)?.collect::<Result<Vec<_>, _>>()? {
        shell::run(Command::new("dpkg-deb").arg("-x").arg(package.path()).arg(&partial))?;
    }
    fs::rename(partial, &debian)?;
    fs::remove_dir_all(downloads)?;
    Ok(debian)
}

fn make_initramfs(folder: &Path, debian: &Path, release: &OsStr, job: &[OsString]) -> Result<PathBuf> {
    let (tree, busybox) = (folder.join("initramfs"), debian.join("bin/busybox"));
    let modules = debian.join("lib/modules").join(release);
    if !modules.join("modules.dep").exists() {
        shell::run(Command::new(&busybox).args(["depmod", "-b"]).arg(debian).arg(release))?;
    }
    let _ = fs::remove_dir_all(&tree);
    for (index, module) in load_order(&fs::read_to_string(modules.join("modules.dep"))?)?.iter().enumerate() {
        shell::write(
            &tree.join(format!("modules/{index:02}.ko")),
            shell::read(&modules.join(module))?,
            0o644,
        )?;
    }
    shell::write(&tree.join("busybox"), shell::read(&busybox)?, 0o755)?;
    shell::write(&tree.join("init"), include_str!("init.sh"), 0o755)?;

    // The guest runs these words through `env`. They end in NUL, so that no shell reads them.
    let passed = |name: &OsStr| {
        ["LD_LIBRARY_PATH", "SHMEM_", "UCX_", "FI_"]
            .iter()
            .any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
    };
    let variables = std::env::vars_os()
        .filter(|(name, _)| passed(name))
        .map(|(name, value)| [name, value].join(OsStr::new("=")));
    let words: Vec<_> = variables.chain(["sh".into()]).chain(job.iter().cloned()).collect();
    shell::write(&tree.join("job"), words.join(OsStr::new("\0")).as_encoded_bytes(), 0o644)?;

    let pack = r#"find . | "$0" cpio -o -H newc >../initramfs.cpio 2>/dev/null"#;
    shell::run(Command::new("sh").current_dir(tree).args(["-c", pack]).arg(busybox))?;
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
    let mut qemu = Command::new(debian.join("usr/bin/qemu-system-x86_64"));
    qemu.env("LD_LIBRARY_PATH", std::env::join_paths(&libraries)?)
        .env("QEMU_MODULE_DIR", libraries[0].join("qemu"));
    for firmware in ["usr/share/qemu", "usr/share/seabios"] {
        qemu.arg("-L").arg(debian.join(firmware));
    }
    qemu.args(["-accel", "tcg", "-cpu", "max", "-smp", "2", "-m", "2G", "-nic", "none", "-no-reboot"]);
    qemu.args([
        "-nodefaults",
        "-display",
        "none",
        "-serial",
        "stdio",
        "-append",
        "console=ttyS0 quiet panic=-1",
    ]);
    qemu.args(["-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"]);
    qemu.arg("-kernel").arg(kernel).arg("-initrd").arg(initramfs);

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

fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.env("LC_ALL", "C").stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {name}: the Soft-RoCE bed needs Debian"))?;
    ensure!(output.status.success(), "{name} failed: try apt-get update");
    Ok(String::from_utf8(output.stdout)?)
}
