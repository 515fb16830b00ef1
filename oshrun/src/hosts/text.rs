//! Text files, as people, editors and batch systems save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Mistake, reason};

const MAX_MIB: usize = 64;
const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct TextFile {
    name: String,
    text: String,
}

impl TextFile {
    /// Reads the file at `path`, which may be a pipe. `kind` is what messages call it.
    pub fn read(kind: &str, path: &Path) -> Result<Self, Mistake> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take((MAX_MIB << 20) as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Mistake(format!("cannot read the {kind} {name}: {}", reason(error))))?;
        if bytes.len() > MAX_MIB << 20 {
            return Err(Mistake(format!("{name}: a {kind} may hold at most {MAX_MIB} MiB")));
        }
        Ok(Self::new(&name, &bytes))
    }

    pub fn new(name: &str, bytes: &[u8]) -> Self {
        // A byte-order mark may say that it is UTF-16, and files joined by `cat` have marks in the middle too. Bytes that
        // are not UTF-8 do no harm in a comment, and are refused in a name.
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        Self { name: name.into(), text: text.replace(BYTE_ORDER_MARK, "").replace("\r\n", "\n") }
    }

    /// Hands `parse` each line that is not blank, less its comment, and says where any error was.
    pub fn for_each_line(&self, mut parse: impl FnMut(&str) -> Result<(), String>) -> Result<(), Mistake> {
        for (line, number) in self.text.split(['\n', '\r']).zip(1..) {
            let line =
                ["#", "//"].iter().fold(line, |line, mark| line.split_once(mark).map_or(line, |it| it.0));
            if !line.trim().is_empty() {
                parse(line.trim()).map_err(|why| Mistake(format!("{}:{number}: {why}", self.name)))?;
            }
        }
        Ok(())
    }

    /// An error about the file as a whole.
    pub fn error(&self, why: String) -> Mistake {
        Mistake(format!("{}: {why}", self.name))
    }
}
