//! Each folder of the runtime uses only those below it.

use std::fs;
use std::path::Path;

/// From the top down.
const FOLDERS: [&str; 6] = ["init", "tools", "ops", "state", "memory", "base"];

fn assert_avoids(path: &Path, above: &[&str]) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| assert_avoids(&entry.unwrap().path(), above));
    }
    for used in fs::read_to_string(path).unwrap().split("crate::").skip(1) {
        let used = used.lines().next().unwrap();
        assert!(!above.iter().any(|folder| used.starts_with(folder)), "{} uses {used}", path.display());
    }
}

#[test]
fn folders_only_look_down() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (index, folder) in FOLDERS.iter().enumerate() {
        assert_avoids(&source.join(folder), &FOLDERS[..index]);
    }
}
