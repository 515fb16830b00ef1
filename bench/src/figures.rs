//! Measuring in turns, and printing medians. A machine's speed drifts, so only ratios within one run mean anything.

use std::fmt::{self, Display};

use anyhow::{Result, ensure};

const ROUNDS: usize = 5;

/// Named figures, of which less is better.
pub struct Figures(pub Vec<(String, f64)>);

impl Figures {
    /// Reads lines of a name, a tab and a figure.
    pub fn parse(output: &[u8]) -> Result<Self> {
        let entry = |line: &str| {
            line.split_once('\t').and_then(|(name, figure)| Some((name.into(), figure.parse().ok()?)))
        };
        let figures: Vec<_> = String::from_utf8_lossy(output).lines().filter_map(entry).collect();
        ensure!(!figures.is_empty(), "a program printed no figures");
        Ok(Self(figures))
    }

    pub fn get(&self, wanted: &str) -> Option<f64> {
        self.0.iter().find(|(name, _)| name == wanted).map(|&(_, figure)| figure)
    }

    fn median(rounds: &[Self]) -> Self {
        let median = |name: &String| {
            let mut figures: Vec<f64> = rounds.iter().filter_map(|round| round.get(name)).collect();
            figures.sort_by(f64::total_cmp);
            (name.clone(), figures[figures.len() / 2])
        };
        Self(rounds[0].0.iter().map(|(name, _)| median(name)).collect())
    }
}

impl<const N: usize> From<[(&str, f64); N]> for Figures {
    fn from(figures: [(&str, f64); N]) -> Self {
        Self(figures.map(|(name, figure)| (name.into(), figure)).into())
    }
}

/// One column of a table, with a way to measure it or with what was measured.
pub struct Column<T> {
    pub name: String,
    /// Whether it is an implementation, rather than something to hold them against.
    competes: bool,
    pub figures: T,
}

type Measure = Box<dyn Fn() -> Result<Figures>>;

/// What is to be measured. Ferrite's column comes first.
#[derive(Default)]
pub struct Table(Vec<Column<Measure>>);

impl Table {
    pub fn column(&mut self, name: &str, measure: impl Fn() -> Result<Figures> + 'static) {
        self.0.push(Column { name: name.into(), competes: true, figures: Box::new(measure) });
    }

    pub fn reference(&mut self, name: &str, measure: impl Fn() -> Result<Figures> + 'static) {
        self.0.push(Column { name: name.into(), competes: false, figures: Box::new(measure) });
    }

    pub fn measure(self, unit: &'static str) -> Result<Results> {
        let mut rounds: Vec<Vec<Figures>> = self.0.iter().map(|_| Vec::new()).collect();
        for _ in 0..ROUNDS {
            for (column, rounds) in self.0.iter().zip(&mut rounds) {
                rounds.push((column.figures)()?);
            }
        }
        let measured = |(Column { name, competes, .. }, rounds): (_, Vec<_>)| Column {
            name,
            competes,
            figures: Figures::median(&rounds),
        };
        Ok(Results { unit, columns: self.0.into_iter().zip(rounds).map(measured).collect() })
    }
}

/// The medians, which print as a Markdown table with Ferrite's speed-up over the fastest other implementation.
pub struct Results {
    unit: &'static str,
    pub columns: Vec<Column<Figures>>,
}

impl Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let peers = || self.columns[1..].iter().filter(|column| column.competes);
        let names = self.columns.iter().map(|column| column.name.as_str());
        let names = names.chain(peers().next().map(|_| "speed-up"));
        let heading: String = names.clone().map(|name| format!(" {name:>15} |")).collect();
        writeln!(f, "| {:22} |{heading}", self.unit)?;
        write!(f, "|{:-<24}|{}", "", format!("{:->17}|", ":").repeat(names.count()))?;
        let mut logarithms = Vec::new();
        for (case, ours) in &self.columns[0].figures.0 {
            write!(f, "\n| {case:22} |")?;
            for column in &self.columns {
                let figure = column.figures.get(case).map(|figure| format!("{figure:.1}"));
                write!(f, " {:>15} |", figure.unwrap_or_default())?;
            }
            if let Some(best) = peers().filter_map(|peer| peer.figures.get(case)).min_by(f64::total_cmp) {
                write!(f, " {:>14.2}x |", best / ours)?;
                logarithms.push((best / ours).ln());
            }
        }
        if logarithms.len() > 2 {
            let mean = logarithms.iter().sum::<f64>() / logarithms.len() as f64;
            write!(f, "\n\nGeometric mean: {:.2}x", mean.exp())?;
        }
        Ok(())
    }
}
