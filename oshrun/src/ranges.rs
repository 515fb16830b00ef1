//! Lists of numbers, such as `0,2-63`.

/// The most ranges that are shown.
const MAX_RANGES: usize = 16;

/// Ascending numbers as ranges, of which only the first few are shown.
pub fn ranges(numbers: impl IntoIterator<Item = u32>) -> String {
    ranges_up_to(MAX_RANGES, numbers)
}

/// Ascending numbers as at most `most` ranges.
pub fn ranges_up_to(most: usize, numbers: impl IntoIterator<Item = u32>) -> String {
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
