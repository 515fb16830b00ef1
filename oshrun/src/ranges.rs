//! Lists of numbers, such as `0,2-63`.

/// The most ranges that a report shows in one list.
pub const FEW: usize = 16;

/// Ascending ranks, as in `PE 1` or `PEs 0,2-63`.
pub fn pes(most: usize, ranks: Vec<u32>) -> String {
    format!("{} {}", if ranks.len() == 1 { "PE" } else { "PEs" }, ranges(most, ranks))
}

/// Ascending numbers as at most `most` ranges.
pub fn ranges(most: usize, numbers: impl IntoIterator<Item = u32>) -> String {
    let numbers: Vec<u32> = numbers.into_iter().collect();
    let mut runs = numbers.chunk_by(|a, b| a + 1 == *b);
    let shown = runs.by_ref().take(most).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let text = shown.collect::<Vec<_>>().join(",");
    match runs.flatten().count() {
        0 => text,
        more => format!("{text} and {more} more"),
    }
}
