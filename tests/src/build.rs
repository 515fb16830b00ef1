//! Compiles C and C++ programs with the installed wrappers, and keeps them between runs.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::{bin, command, prefix, root, slowly, target};

/// Compiles one source file, named from the top of the checkout, and returns the executable.
pub fn compile(source: impl AsRef<Path>) -> PathBuf {
    Build::new(source).finish()
}

/// The same, with flags.
pub fn compile_with(source: impl AsRef<Path>, flags: &[&str]) -> PathBuf {
    Build::new(source).flags(flags.iter().copied()).finish()
}

/// A compilation that needs more than those offer. Warnings are always errors.
#[derive(Hash)]
#[must_use]
pub struct Build {
    source: PathBuf,
    flags: Vec<String>,
    compiler: Option<String>,
    cxx: bool,
}

impl Build {
    /// Starts from a `.c` or `.cpp` file, named from the top of the checkout.
    pub fn new(source: impl AsRef<Path>) -> Self {
        let source = root().join(source);
        let cxx = source.extension().is_some_and(|extension| extension != "c");
        Self { source, flags: Vec::new(), compiler: None, cxx }
    }

    /// Compiles a `.c` file as C++.
    pub fn cxx(self) -> Self {
        Self { cxx: true, ..self }
    }

    /// Adds flags, after the source file.
    pub fn flags(mut self, flags: impl IntoIterator<Item: Into<String>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Has the wrapper call this compiler.
    pub fn compiler(mut self, compiler: &str) -> Self {
        self.compiler = Some(compiler.into());
        self
    }

    /// Compiles, unless an earlier result is still good, and returns the output file.
    pub fn finish(self) -> PathBuf {
        let mut key = DefaultHasher::new();
        self.hash(&mut key);
        let folder = target().join(format!("test-programs/{:016x}", key.finish()));
        fs::create_dir_all(&folder).expect("a folder for the program");
        let lock = File::create(folder.join(".lock")).expect("a lock file");
        lock.lock().expect("the lock");

        let program = folder.join(self.source.file_stem().expect("a source file"));
        if !self.is_fresh(&program) {
            let (wrapper, variable, language) =
                if self.cxx { ("oshc++", "OSHCC_CXX", "-xc++") } else { ("oshcc", "OSHCC_CC", "-xc") };
            let mut wrapper = command(bin(wrapper));
            wrapper.envs(self.compiler.iter().map(|compiler| (variable, compiler)));
            wrapper.args(["-O1", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", "-o"]).arg(&program);
            slowly(wrapper.arg(language).arg(&self.source).args(&self.flags));
        }
        program
    }

    /// Whether `program` is newer than its source, the headers it may use, and the installation.
    fn is_fresh(&self, program: &Path) -> bool {
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        let Some(built) = modified(program) else { return false };
        let folders = [self.source.with_file_name(""), root().join("tests/c/api"), prefix().join("include")];
        let headers = (folders.iter().flat_map(fs::read_dir).flatten().flatten())
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "h"));
        let is_static = self.flags.iter().any(|flag| flag.starts_with("-static"));
        let archive = is_static.then(|| prefix().join("lib/libshmem.a"));
        let for_races = self.flags.iter().any(|flag| flag == "--races");
        let archive = archive.or(for_races.then(|| prefix().join("lib/shmem-races/libinstrumentation.a")));
        (headers.chain(archive).chain([self.source.clone(), bin("oshcc")]))
            .all(|input| modified(&input).is_some_and(|changed| changed < built))
    }
}
