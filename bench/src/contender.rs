//! Building and launching a program with one implementation.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::figures::Figures;

/// Keeps Open MPI's collectives, which go through MPI, off shared memory too.
const OPEN_MPI_TCP: &str = "--mca pml ob1 --mca btl tcp,self --mca btl_tcp_if_include lo --mca coll ^sm,han";

/// A remote shell that only gives its command the host's name.
const OTHER_HOST: &str = r#"unshare -u sh -c 'hostname "$0" && eval "$*"'"#;

/// How the PEs reach each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    Memory,
    /// Loopback TCP. Ferrite uses the named spml, and the others their own.
    Tcp(&'static str),
    /// The route that RDMA hardware takes, over a software transport.
    Native(&'static str),
    /// Ferrite's first PE on this host, and the rest on another that is reached over loopback TCP.
    TwoHosts,
}

#[derive(PartialEq, Eq)]
enum Kind {
    Ferrite,
    OpenMpi,
    Other,
}

/// An installed implementation.
pub struct Contender {
    pub name: String,
    prefix: PathBuf,
    kind: Kind,
}

impl Contender {
    pub fn ferrite(prefix: PathBuf) -> Self {
        Self { name: "Ferrite".into(), prefix, kind: Kind::Ferrite }
    }

    /// The implementations at `prefixes`, or if there are none, the others on the `PATH`.
    pub fn peers(mut prefixes: Vec<PathBuf>) -> Result<Vec<Self>> {
        if prefixes.is_empty() {
            let is_peer = |bin: &PathBuf| bin.join("oshrun").exists() && !bin.join("oshinfo").exists();
            let path = env::var_os("PATH").unwrap_or_default();
            prefixes = env::split_paths(&path)
                .filter(is_peer)
                .filter_map(|bin| Some(bin.canonicalize().ok()?.parent()?.into()))
                .collect();
            prefixes.sort();
            prefixes.dedup();
        }
        prefixes.into_iter().map(Self::peer).collect()
    }

    fn peer(prefix: PathBuf) -> Result<Self> {
        ensure!(prefix.join("bin/oshrun").exists(), "there is no bin/oshrun in {}", prefix.display());
        let Ok(info) = Command::new(prefix.join("bin/ompi_info")).arg("--version").output() else {
            return Ok(Self { name: prefix.display().to_string(), prefix, kind: Kind::Other });
        };
        let name =
            String::from_utf8_lossy(&info.stdout).lines().next().unwrap_or("Open MPI").replace(" v", " ");
        Ok(Self { name, prefix, kind: Kind::OpenMpi })
    }

    /// Where its programs and results go.
    pub fn scratch(&self) -> PathBuf {
        let own = env::current_exe().unwrap_or_default();
        own.with_file_name("bench").join(self.name.replace(|c: char| !c.is_alphanumeric(), "-"))
    }

    /// Compiles `NAME.c` of this package.
    pub fn compile(&self, compiler: &Path, name: &str) -> Result<PathBuf> {
        let (source, program) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join(name).with_extension("c"), self.scratch().join(name));
        fs::create_dir_all(self.scratch())?;
        let mut command = Command::new(compiler);
        command.env("OSHMEM_CC", "cc").args(["-O2", "-w", "-o"]).args([&program, &source]);
        ensure!(command.status().is_ok_and(|status| status.success()), "{command:?} failed");
        Ok(program)
    }

    /// A job of `pes` PEs that runs `NAME.c`.
    pub fn job(&self, name: &str, pes: usize, transport: Transport) -> Result<Job> {
        let mut options = format!("-np {pes}");
        if self.kind == Kind::OpenMpi && pes > 2 {
            options += " --map-by :oversubscribe";
        }
        options += &match (&self.kind, transport) {
            (Kind::Ferrite, Transport::Tcp(spml)) => format!(" --no-shm --spml {spml} -x UCX_TLS=tcp,self"),
            (Kind::OpenMpi, Transport::Tcp(_)) => format!(" -x UCX_TLS=tcp,self {OPEN_MPI_TCP}"),
            (Kind::Ferrite, Transport::Native(spml)) => {
                format!(
                    " --no-shm --spml {spml} -x UCX_TLS=posix,self -x FI_PROVIDER=tcp -x SHMEM_OFI_FORCE=hardware"
                )
            }
            (Kind::OpenMpi, Transport::Native(_)) => {
                " -x UCX_TLS=posix,self --mca pml ob1 --mca btl sm,self".into()
            }
            (Kind::Ferrite, Transport::TwoHosts) => {
                format!(" -H localhost:1,far:{} -x UCX_TLS=tcp,self", pes - 1)
            }
            _ => String::new(),
        };
        let mut words = vec![self.prefix.join("bin/oshrun")];
        words.extend(options.split_whitespace().map(PathBuf::from));
        if transport == Transport::TwoHosts {
            words.extend(["--launch-agent", OTHER_HOST].map(PathBuf::from));
        }
        words.push(self.compile(&self.prefix.join("bin/oshcc"), name)?);
        Ok(Job { words, heap: "256M", is_ours: self.kind == Kind::Ferrite })
    }
}

/// A command line that starts a job.
#[derive(Clone)]
pub struct Job {
    words: Vec<PathBuf>,
    heap: &'static str,
    is_ours: bool,
}

impl Job {
    pub fn args(mut self, args: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        self.words.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn heap(self, heap: &'static str) -> Self {
        Self { heap, ..self }
    }

    /// Runs PE 0 under callgrind, which writes to `profile` what `function` costs.
    pub fn counting_first_pe(mut self, function: &str, profile: &Path) -> Self {
        let script = format!(
            r#"[ "$OMPI_COMM_WORLD_RANK" = 0 ] || exec "$@"
            exec valgrind -q --tool=callgrind --fair-sched=yes --toggle-collect={function} --compress-strings=no \
                --compress-pos=no --callgrind-out-file="$0" "$@""#
        );
        let program = self.words.pop();
        self.args(["sh", "-c", &script]).args([profile]).args(program)
    }

    pub fn run(&self) -> Result<Output> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).env("SHMEM_SYMMETRIC_SIZE", self.heap);
        let output = command
            .envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")])
            .output()?;
        // Open MPI 4.1 can crash in finalize, when all is measured.
        let complaint = String::from_utf8_lossy(&output.stderr);
        let excused =
            !self.is_ours && complaint.contains("Segmentation fault") && !complaint.contains("wrong result");
        ensure!(output.status.success() || excused, "{:?} failed:\n{complaint}", self.words);
        Ok(output)
    }

    /// What the job prints.
    pub fn figures(&self) -> Result<Figures> {
        Figures::parse(&self.run()?.stdout)
    }

    /// How long the whole job takes.
    pub fn milliseconds(&self) -> Result<f64> {
        let began = Instant::now();
        self.run()?;
        Ok(began.elapsed().as_secs_f64() * 1e3)
    }
}

/// Runs this program again in a network namespace with only loopback, unless that is done: transports would
/// otherwise pick the machine's outside interface. Says whether it did.
pub fn rerun_on_loopback() -> Result<bool> {
    if env::var_os("BENCH_ON_LOOPBACK").is_some() {
        return Ok(false);
    }
    let is_root = fs::metadata("/proc/self")?.uid() == 0;
    let mut unshare = Command::new("unshare");
    unshare.args([if is_root { "-n" } else { "-rn" }, "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
    let status =
        unshare.arg(env::current_exe()?).args(env::args_os().skip(1)).env("BENCH_ON_LOOPBACK", "1").status();
    ensure!(status.context("cannot run unshare")?.success(), "the benchmark failed");
    Ok(true)
}
