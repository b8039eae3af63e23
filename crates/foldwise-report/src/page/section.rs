//! The blocks that a section of the page is made of, in the form that the template reads.

use foldwise_core::{Finding, Lang, Text};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::chart::Drawing;
use crate::grid::{Cell, Grid, Mark};
use crate::plain::visible;
use crate::wording::finding_code;

/// A longer cell may break across lines.
const LONGEST_UNBROKEN: usize = 26;

/// A titled part of the page.
#[derive(Debug, Serialize)]
pub struct Section {
    #[serde(skip)]
    lang: Lang,
    /// Stands in each figure, which is also a file of its own, without the page.
    #[serde(skip)]
    caution: Option<Text>,
    id: &'static str,
    title: String,
    blocks: Vec<Block>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Block {
    Heading { words: String },
    Paragraph { words: String },
    Note { words: String },
    Code { words: String },
    Verdict { sentences: Vec<String> },
    Findings { items: Vec<(String, String)> },
    List { items: Vec<String> },
    Table { caption: String, header: Vec<TableCell>, rows: Vec<Vec<TableCell>> },
    Figures { figures: Vec<Figure> },
}

#[derive(Debug, Serialize)]
struct TableCell {
    words: String,
    class: &'static str,
}

/// A chart with its caption.
#[derive(Debug, Serialize)]
pub struct Figure {
    /// A name fit for a file, without the extension.
    pub name: String,
    /// What the chart shows, and what its error bars are.
    pub caption: String,
    /// The chart as an SVG document.
    pub svg: String,
    width: f64,
}

impl Section {
    pub fn new(id: &'static str, title: &Text, lang: Lang, caution: Option<Text>) -> Self {
        Self { lang, caution, id, title: title.get(lang).to_owned(), blocks: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.blocks.iter().flat_map(|block| match block {
            Block::Figures { figures } => figures.as_slice(),
            _ => &[],
        })
    }

    fn words(&self, words: &Text) -> String {
        visible(words.get(self.lang)).into_owned()
    }

    pub fn heading(&mut self, words: &Text) {
        self.blocks.push(Block::Heading { words: self.words(words) });
    }

    pub fn paragraph(&mut self, words: &Text) {
        self.blocks.push(Block::Paragraph { words: self.words(words) });
    }

    /// Small print.
    pub fn note(&mut self, words: &Text) {
        self.blocks.push(Block::Note { words: self.words(words) });
    }

    /// Text whose line breaks and indents matter.
    pub fn code(&mut self, words: &Text) {
        let lines: Vec<_> = words.get(self.lang).lines().map(visible).collect();
        self.blocks.push(Block::Code { words: lines.join("\n") });
    }

    pub fn verdict(&mut self, sentences: &[Text]) {
        self.blocks
            .push(Block::Verdict { sentences: sentences.iter().map(|words| self.words(words)).collect() });
    }

    pub fn findings(&mut self, findings: &[Finding]) {
        let items = findings.iter().map(|finding| (finding_code(finding), self.words(&finding.message)));
        self.blocks.push(Block::Findings { items: items.collect() });
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = Text>) {
        let items: Vec<_> = items.into_iter().map(|words| self.words(&words)).collect();
        if !items.is_empty() {
            self.blocks.push(Block::List { items });
        }
    }

    pub fn table(&mut self, caption: &Text, grid: &Grid) {
        let cell = |(column, cell): (usize, &Cell)| TableCell {
            words: visible(cell.get(self.lang)).into_owned(),
            class: match cell.mark {
                Some(Mark::Best) => "best",
                Some(Mark::Tied) => "tied",
                None => match (column < grid.word_columns, cell.get(self.lang).width() > LONGEST_UNBROKEN) {
                    (true, true) => "words long",
                    (true, false) => "words",
                    (false, true) => "long",
                    (false, false) => "",
                },
            },
        };
        let row = |cells: &Vec<Cell>| cells.iter().enumerate().map(cell).collect();
        let (header, rows) = (row(&grid.header), grid.rows.iter().map(row).collect());
        self.blocks.push(Block::Table { caption: self.words(caption), header, rows });
    }

    /// Figures that follow one another stand side by side where the page is wide enough.
    pub fn figure(&mut self, name: &str, caption: &Text, mut drawing: Drawing) {
        self.caution.iter().for_each(|caution| drawing.add_footing(caution.get(self.lang)));
        let (svg, width) = (drawing.svg(), drawing.width());
        let figure = Figure { name: name.to_owned(), caption: self.words(caption), svg, width };
        match self.blocks.last_mut() {
            Some(Block::Figures { figures }) => figures.push(figure),
            _ => self.blocks.push(Block::Figures { figures: vec![figure] }),
        }
    }
}
