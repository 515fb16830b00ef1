//! Sizes, as the specification spells them.

/// The bytes that `text` stands for: a decimal number, then optionally `k`, `m`, `g` or `t` and anything at all.
pub fn parse(text: &str) -> Result<usize, &'static str> {
    const EXPECTED: &str = "expected a number with an optional k, m, g or t, such as 512M or 1.5G";
    let text = text.trim().to_ascii_lowercase();
    let (number, suffix) = text.split_at(text.find(['k', 'm', 'g', 't']).unwrap_or(text.len()));
    let powers = suffix.chars().next().and_then(|suffix| "kmgt".find(suffix)).map_or(0, |index| index + 1);
    // Rust would also read a minus sign, "inf" and "nan".
    if !number.starts_with(|first: char| first.is_ascii_digit() || first == '.' || first == '+') {
        return Err(EXPECTED);
    }
    let bytes =
        (number.trim_end().parse::<f64>().map_err(|_| EXPECTED)? * 1024f64.powi(powers as i32)).ceil();
    if bytes < isize::MAX as f64 { Ok(bytes as usize) } else { Err("no machine has that much memory") }
}

/// `bytes` as a person would say it.
pub fn display(bytes: usize) -> String {
    match (bytes.max(1).ilog2() / 10).min(4) as usize {
        0 => format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" }),
        power => {
            let number = format!("{:.1}", bytes as f64 / (1u64 << (10 * power)) as f64);
            format!("{} {}", number.trim_end_matches(".0"), ["KiB", "MiB", "GiB", "TiB"][power - 1])
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_what_the_specification_allows() {
        let sizes = ["20m", "3.1M", ".5m", "20kk", "1GB", "64mb", "1.5G", "1e3", " 2 T ", "0"].map(parse);
        let bytes = [20 << 20, 3_250_586, 1 << 19, 20 << 10, 1 << 30, 64 << 20, 3 << 29, 1000, 2 << 40, 0];
        assert_eq!(sizes, bytes.map(Ok));
        for bad in [
            "",
            "m",
            "-1",
            "-0k",
            "inf",
            "+inf",
            "nan",
            "+nan",
            "1x",
            "0x10",
            "1,5G",
            "1e400",
            "99999999999T",
        ] {
            assert!(parse(bad).is_err(), "{bad}");
        }
        assert_eq!([5, 1536, 2470 << 20].map(display), ["5 bytes", "1.5 KiB", "2.4 GiB"]);
    }

    proptest! {
        #[test]
        fn whole_numbers_scale_exactly(number in 0..8192usize, power in 0..4usize, upper: bool, rest: String) {
            let suffix = &(if upper { "KMGT" } else { "kmgt" })[power..=power];
            prop_assert_eq!(parse(&format!("{number}{suffix}{rest}")), Ok(number << (10 * power + 10)));
        }

        #[test]
        fn only_text_with_a_digit_is_a_size(text: String) {
            prop_assert!(parse(&text).is_err() || text.contains(|c: char| c.is_ascii_digit()));
        }
    }
}
