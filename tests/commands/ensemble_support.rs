//! Simulated scores files for the `ensemble` command's tests.

use serde_json::Value;

use crate::support::{Desk, Row, Run};

pub const AGENTS: [&str; 4] = ["style", "sentiment", "vocabulary", "coherence"];
pub const TOPICS: [&str; 4] = ["science", "business", "true_crime", "religion"];
pub const WORD_LIST_CUES: [&str; 4] =
    ["cue_first_person", "cue_second_person", "cue_sharing", "cue_reporting"];
const HEADER: &str = "id,label,style,sentiment,vocabulary,coherence,cue_exclamations,cue_shouting,\
    cue_first_person,cue_second_person,cue_sharing,cue_reporting,cue_length,cue_politics,outlet,\
    language,cut,error,text_hash,source,row,shard,labels,model,panel,readout,probes,format";

#[derive(Clone)]
pub struct Sheet {
    header: Vec<String>,
    pub rows: Vec<Row>,
}

impl Sheet {
    /// Even rows are real and odd rows fake. Each agent alone has an AUC near 0.85.
    pub fn new(rows: usize) -> Self {
        let mut noise = noise();
        let line = |row: usize| {
            let fake = (row % 2) as f64;
            let agents = AGENTS.map(|_| 0.3 * fake + 0.65 * noise());
            let rare = if noise() < 0.3 * fake { 0.01 + 0.02 * noise() } else { 0.0 };
            let cues = [fake, fake, fake, fake, 1.0 - fake, 1.0 - fake, 0.0];
            let cues = cues.map(|high| 0.02 * high + 0.1 * noise());
            let numbers = agents.iter().chain([&rare]).chain(&cues).map(|x| format!("{x:.6}"));
            format!(
                "a{row},{},{},outlet{},en,false,,h{row},news.csv,{},1/1,real|fake,small#m1,news#p1,\
                 probe,news#r1,1",
                ["real", "fake"][row % 2],
                numbers.collect::<Vec<_>>().join(","),
                row % 10,
                row + 1
            )
        };
        Self::of_lines(HEADER, (0..rows).map(line))
    }

    /// The rows take the [`TOPICS`] in turn, and each has an agent of its name.
    pub fn topics(rows: usize) -> Self {
        let mut noise = noise();
        let line = |row: usize| {
            let score =
                |agent| format!("{:.6}", 0.4 * f64::from(agent == row % 4) + 0.55 * noise());
            let (label, scores) = (TOPICS[row % 4], [0, 1, 2, 3].map(score).join(","));
            format!("a{row},{label},{scores},en,h{row},{}", TOPICS.join("|"))
        };
        let header = format!("id,label,{},language,text_hash,labels", TOPICS.join(","));
        Self::of_lines(&header, (0..rows).map(line))
    }

    fn of_lines(header: &str, lines: impl Iterator<Item = String>) -> Self {
        let header: Vec<_> = header.split(',').map(str::to_owned).collect();
        let row =
            |line: String| header.iter().cloned().zip(line.split(',').map(Into::into)).collect();
        Self { rows: lines.map(row).collect(), header }
    }

    /// Replaces these columns' cells in the rows for which `cell` gives a value.
    pub fn edit(mut self, columns: &[&str], cell: impl Fn(usize, &str) -> Option<String>) -> Self {
        for (index, row) in self.rows.iter_mut().enumerate() {
            for column in columns {
                let old = row.get_mut(*column).unwrap();
                *old = cell(index, old).unwrap_or_else(|| old.clone());
            }
        }
        self
    }

    /// Adds a last column.
    pub fn with(mut self, column: &str, cell: impl Fn(usize) -> String) -> Self {
        self.header.push(column.to_owned());
        (0..)
            .zip(&mut self.rows)
            .for_each(|(index, row)| drop(row.insert(column.into(), cell(index))));
        self
    }

    pub fn set(self, columns: &[&str], rows: std::ops::Range<usize>, value: &str) -> Self {
        self.edit(columns, |row, _| rows.contains(&row).then(|| value.to_owned()))
    }

    pub fn fill(self, columns: &[&str], value: &str) -> Self {
        self.set(columns, 0..usize::MAX, value)
    }

    pub fn relabel(self, labels: [&str; 2]) -> Self {
        self.edit(&["label"], |row, _| Some(labels[row % 2].to_owned()))
    }

    pub fn only(mut self, columns: &[&str]) -> Self {
        self.header = columns.iter().map(|&name| name.to_owned()).collect();
        self
    }

    /// As `agents extract --readout cues` writes it.
    pub fn without_model(mut self) -> Self {
        self.header.retain(|name| !AGENTS.contains(&name.as_str()));
        self.fill(&["model", "probes"], "").fill(&["readout"], "cues")
    }

    pub fn part(&self, rows: std::ops::Range<usize>) -> Self {
        Self { header: self.header.clone(), rows: self.rows[rows].to_vec() }
    }

    pub fn csv(&self) -> String {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(&self.header).unwrap();
        for row in &self.rows {
            table.write_record(self.header.iter().map(|name| &row[name])).unwrap();
        }
        String::from_utf8(table.into_inner().unwrap()).unwrap()
    }

    /// A desk on which this is `scores.csv`.
    pub fn desk(&self) -> Desk {
        let desk = Desk::new();
        desk.write("scores.csv", self.csv());
        desk
    }
}

/// Uniform between 0 and 1, and the same in every run.
fn noise() -> impl FnMut() -> f64 {
    let mut state = 7u64;
    move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 40) as f64 / f64::from(1 << 24)
    }
}

/// Runs `ensemble` with these space-separated arguments.
pub fn ensemble(desk: &Desk, arguments: &str) -> Run {
    desk.run(&["ensemble"].into_iter().chain(arguments.split_whitespace()).collect::<Vec<_>>())
}

pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The share of the pairs of a fake and a real row that this column has in order.
pub fn auc(rows: &[&Row], column: &str) -> f64 {
    let of = |label: &'static str| {
        rows.iter()
            .filter(move |row| row["label"] == label)
            .map(|row| row[column].parse::<f64>().unwrap())
    };
    let order = |fake: f64| {
        of("real").map(move |real| f64::from(fake > real).midpoint(f64::from(fake >= real)))
    };
    of("fake").flat_map(order).sum::<f64>() / (of("fake").count() * of("real").count()) as f64
}

pub fn probability(verdict: &Row) -> f64 {
    verdict["probability"].parse().unwrap()
}
