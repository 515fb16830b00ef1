//! The options of Open MPI's `mpirun` (4 and 5) and Hydra's `mpiexec` that oshrun lacks, and what becomes of each.

use std::fmt::Write;

use Treatment::{As, Each, Ignored, Like, Refused, Variable};

#[derive(Clone, Copy)]
pub enum Treatment {
    /// It stands for these options, in which `{}` is its value.
    As(&'static str),
    /// The same, but they are only the nearest, which a notice says.
    Like(&'static str),
    /// It stands for this option once for each item of its value.
    Each(&'static str),
    /// It is this option, with a name and a value that may be two words.
    Variable(&'static str),
    /// It cannot change the job's result, and is named in a notice.
    Ignored,
    /// It is an error, with what to do instead.
    Refused(&'static str),
}

/// Options, the names of their values, and their treatment.
pub struct Foreign(pub &'static str, pub &'static str, pub Treatment);

#[rustfmt::skip]
const TABLE: &[Foreign] = &[
    Foreign("f default-hostfile", "FILE", As("--hostfile={}")),
    Foreign("pernode", "", As("--ppn=1")),
    Foreign("npersocket", "N", As("--map-by=ppr:{}:socket --bind-to=socket")),
    Foreign("ppr", "N:LEVEL", As("--map-by=ppr:{}")),
    Foreign("bynode", "", As("--map-by=node")),
    Foreign("byslot", "", As("--map-by=slot")),
    Foreign("bycore", "", As("--map-by=core")),
    Foreign("cpus-per-proc cpus-per-rank", "N", As("--map-by=:PE={}")),
    Foreign("use-hwthread-cpus", "", As("--map-by=:HWTCPUS")),
    Foreign("nooversubscribe", "", As("--map-by=:NOOVERSUBSCRIBE")),
    Foreign("nolocal skip-launch-node", "", As("--map-by=:NOLOCAL")),
    Foreign("oversubscribe allow-run-as-root", "", As("")),
    Foreign("cpu-list", "CORES", As("--cpu-set={}")),
    Foreign("bind-to-core", "", As("--bind-to=core")),
    Foreign("bind-to-socket", "", As("--bind-to=socket")),
    Foreign("display", "LIST", Each("--display-{}")),
    Foreign("display-bind display-bindings", "", As("--report-bindings")),
    Foreign("display-devel-map display-map-devel display-diffable-map", "", Like("--display-map")),
    Foreign("output", "LIST", Each("--output-{}")),
    Foreign("l prepend-rank output-tag", "", As("--tag-output")),
    Foreign("output-tag-detailed output-tag-fullname", "", Like("--tag-output")),
    Foreign("output-raw", "", As("--raw-output")),
    Foreign("output-nocopy", "", As("")),
    Foreign("output-timestamp", "", As("--timestamp-output")),
    Foreign("output-merge output-merge-stderr-to-stdout", "", As("--merge-stderr-to-stdout")),
    Foreign("output-dir output-directory", "DIR", As("--output-filename={}")),
    Foreign("output-file", "DIR", Like("--output-filename={}")),
    Foreign("env", "NAME VALUE", Variable("-x")),
    Foreign("genv", "NAME VALUE", Variable("--export")),
    Foreign("set-env", "NAME=VALUE", As("--export={}")),
    Foreign("envlist", "NAMES", Each("-x={}")),
    Foreign("genvlist", "NAMES", Each("--export={}")),
    Foreign("envall genvall forward-environment", "", As("--export-all")),
    Foreign("launcher-exec", "CMD", As("--launch-agent={}")),
    Foreign("spawn-timeout", "SECONDS", As("--launch-timeout={}")),
    Foreign("info", "", As("--version")),

    Foreign("v verbose d debug-devel debug-daemons debug-daemons-file leave-session-attached show-progress", "", Ignored),
    Foreign("display-allocation display-devel-allocation display-topo display-cpus output-proctable output-copy", "", Ignored),
    Foreign("display-comm display-comm-finalize get-stack-traces report-state-on-timeout parseable parsable", "", Ignored),
    Foreign("novm noprefix no-app-prefix do-not-resolve use-regexp hetero-nodes uniform-nodes disable-recovery", "", Ignored),
    Foreign("report-child-jobs-separately no-aggregate-help print-all-exitcodes", "", Ignored),
    Foreign("disable-x disable-hostname-propagation pmi-port", "", Ignored),
    Foreign("personality tmpdir pset ompi-server cf cartofile debugger stream-buffering", "VALUE", Ignored),
    Foreign("initial-errhandler memory-alloc-kinds gpu-support", "VALUE", Ignored),
    Foreign("launcher rmk topolib demux membind iface nameserver localhost usize", "VALUE", Ignored),

    Foreign("app configfile file", "FILE", Refused("put its lines on the command line, joined by ':'")),
    Foreign("am amca tune", "FILE", Refused("give its settings with --mca and -x")),
    Foreign("path", "DIR", Refused("give the program's whole path, or add the folder to PATH with -x")),
    Foreign("app-prefix", "DIR", Refused("use --prefix")),
    Foreign("s preload-binary", "", Refused("put the program at the same path on every host")),
    Foreign("preload-files", "FILES", Refused("put the files at the same paths on every host")),
    Foreign("set-cwd-to-session-dir", "", Refused("use --wdir")),
    Foreign("envnone genvnone", "", Refused("start oshrun with env -i")),
    Foreign("unset-env", "NAME", Refused("start the program with env -u NAME")),
    Foreign("prepend-env append-env", "NAME VALUE", Refused("give the whole value with -x")),
    Foreign("xml output-xml", "", Refused("use --tag-output")),
    Foreign("xml-file outfile-pattern errfile-pattern", "FILE", Refused("use --output-filename")),
    Foreign("prepend-pattern", "PATTERN", Refused("use --tag-output and --timestamp-output")),
    Foreign("xterm", "RANKS", Refused("give those PEs a section of their own, as in -n 1 xterm -e PROGRAM : ...")),
    Foreign("enable-x", "", Refused("use --launch-agent 'ssh -X'")),
    Foreign("debug tv stop-on-exec stop-in-init stop-in-app", "", Refused("run the program under gdb, or attach to a PE")),
    Foreign("do-not-launch", "", Refused("use --display-map with the program true")),
    Foreign("index-argv-by-rank", "", Refused("read the variable OSHRUN_PE")),
    Foreign("gpus-per-proc", "N", Refused("pick GPUs by OSHRUN_LOCAL_PE in a wrapper")),
    Foreign("order-nodes arch soft max-vm-size", "VALUE", Refused("choose the hosts with -H, and the PEs with -n")),
    Foreign("forward-signals", "LIST", Refused("INT, TERM, HUP, USR1, USR2, ALRM, XCPU and URG are always passed on")),
    Foreign("runtime-options rtos", "LIST", Refused("use --timeout, or leave it out")),
    Foreign("report-pid", "FILE", Refused("start oshrun in the background, and read $!")),
    Foreign("dvm terminate", "", Refused("start each job with an oshrun of its own")),
    Foreign("hnp report-uri report-events", "URI", Refused("start each job with an oshrun of its own")),
    Foreign("continuous enable-recovery disable-auto-cleanup", "", Refused("run oshrun again when a PE fails")),
    Foreign("max-restarts with-ft", "VALUE", Refused("run oshrun again when a PE fails")),
];

impl Foreign {
    /// The option called `name`, without its dashes.
    pub fn find(name: &str) -> Option<&'static Self> {
        TABLE.iter().find(|option| option.0.split(' ').any(|known| known == name))
    }

    /// How many values it takes.
    pub fn values(&self) -> usize {
        self.1.split_whitespace().count()
    }
}

/// The whole table, for the user.
pub fn help() -> String {
    let mut text = "Options of Open MPI's mpirun and Hydra's mpiexec, beyond those in --help:\n".to_owned();
    for Foreign(names, values, treatment) in TABLE {
        let effect = match treatment {
            As("") => "changes nothing, since it always holds".into(),
            As(options) => format!("is {}", options.replace("{}", values)),
            Like(options) => format!("is taken as {}, with a notice", options.replace("{}", values)),
            Each(option) => format!("is {} for each item", option.replace("{}", "ITEM")),
            Variable(option) => format!("is {option} NAME=VALUE"),
            Ignored => "is ignored, with a notice".into(),
            Refused(advice) => format!("is refused: {advice}"),
        };
        let names = format!("-{} {values}", names.replace(' ', ", -"));
        let _ = write!(text, "\n  {}\n      {effect}", names.trim_end());
    }
    text + "\n"
}

#[cfg(test)]
pub fn all() -> impl Iterator<Item = (&'static str, &'static Foreign)> {
    TABLE.iter().flat_map(|option| option.0.split(' ').map(move |name| (name, option)))
}
