//! The picture of a sweep: latency and bandwidth by message size, on logarithmic axes.

use crate::figures::Results;

const COLOURS: [&str; 4] = ["#c2410c", "#2a6fb0", "#6b7280", "#15803d"];
const SIZES: std::ops::RangeInclusive<u32> = 3..=22;
const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 240.0;

/// An SVG file.
pub fn sweep(results: &Results) -> String {
    let latency = panel(results, 60, "Put latency, ns (lower is better)", "latency", |_, ns| ns);
    let bandwidth =
        panel(results, 500, "Put bandwidth, GB/s (higher is better)", "stream", |bytes, ns| bytes / ns);
    let entry = |(index, (column, colour)): (usize, (&crate::figures::Column<_>, &str))| {
        let name = column.name.replace('&', "&amp;").replace('<', "&lt;");
        format!(
            "<text x='{}' y='328' fill='{colour}' font-weight='bold'>&#9473; {name}</text>\n",
            60 + 180 * index
        )
    };
    let legend: String = results.columns.iter().zip(COLOURS).enumerate().map(entry).collect();
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 890 344' font-family='sans-serif' font-size='12'>\n\
         <rect width='890' height='344' fill='white'/>\n{latency}{bandwidth}{legend}</svg>\n"
    )
}

/// One chart, `left` from the edge, of `value(bytes, ns)` for the figures named `case`.
fn panel(results: &Results, left: u32, title: &str, case: &str, value: fn(f64, f64) -> f64) -> String {
    let curves: Vec<Vec<(u32, f64)>> = (results.columns.iter())
        .map(|column| {
            let ns = |k| column.figures.get(&format!("{case} {}", 1 << k));
            let point = |k| Some((k, value(f64::from(1 << k), ns(k)?).log10()));
            SIZES.filter_map(point).collect()
        })
        .collect();
    let values = || curves.iter().flatten().map(|&(_, value)| value);
    let (low, high) = (values().fold(f64::MAX, f64::min).floor(), values().fold(f64::MIN, f64::max).ceil());
    let x = |k: u32| WIDTH * f64::from(k - SIZES.start()) / f64::from(SIZES.end() - SIZES.start());
    let y = |value: f64| HEIGHT * (high - value) / (high - low);

    let mut svg =
        format!("<g transform='translate({left} 40)'>\n<text y='-18' font-weight='bold'>{title}</text>\n");
    for decade in low as i32..=high as i32 {
        let (y, label) = (y(decade.into()), 10f64.powi(decade));
        svg += &format!(
            "<path d='M0 {y:.1}h{WIDTH}' stroke='#ddd'/><text x='-6' y='{y:.1}' dy='4' text-anchor='end'>{label}</text>\n"
        );
    }
    for k in SIZES.step_by(3) {
        let label = format!("{} {}", 1 << (k % 10), ["B", "KiB", "MiB"][k as usize / 10]);
        svg += &format!("<text x='{:.1}' y='{}' text-anchor='middle'>{label}</text>\n", x(k), HEIGHT + 18.0);
    }
    for (curve, colour) in curves.iter().zip(COLOURS).rev() {
        let points: String =
            curve.iter().map(|&(k, value)| format!("{:.1},{:.1} ", x(k), y(value))).collect();
        svg += &format!("<polyline points='{points}' fill='none' stroke='{colour}' stroke-width='2'/>\n");
    }
    svg + "</g>\n"
}
