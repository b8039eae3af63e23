//! One column's cells as written, packed end to end until the column is typed.

/// A cell this long is far past the limit that typing enforces, so cutting it there loses nothing usable.
const LONGEST: usize = 1 << 30;

/// The text of each cell of a column.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    text: String,
    lengths: Vec<u32>,
}

impl Cells {
    /// Adds a cell, without the space around it.
    #[inline]
    pub fn push(&mut self, cell: &str) {
        let is_bare = cell.len() < LONGEST
            && [cell.bytes().next(), cell.bytes().next_back()].iter().flatten().all(u8::is_ascii_graphic);
        let cell = if is_bare { cell } else { trimmed(cell) };
        self.text.push_str(cell);
        self.lengths.push(cell.len() as u32);
    }

    /// Adds the cells of `later`.
    pub fn append(&mut self, later: &Self) {
        self.text.push_str(&later.text);
        self.lengths.extend_from_slice(&later.lengths);
    }

    /// The cells in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let mut rest = self.text.as_str();
        self.lengths.iter().map(move |&length| {
            let (cell, later) = rest.split_at(length as usize);
            rest = later;
            cell
        })
    }
}

fn trimmed(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
    &cell[..(0..=cell.len().min(LONGEST)).rfind(|&end| cell.is_char_boundary(end)).unwrap_or(0)]
}

impl<S: AsRef<str>> FromIterator<S> for Cells {
    fn from_iter<I: IntoIterator<Item = S>>(cells: I) -> Self {
        let mut all = Self::default();
        cells.into_iter().for_each(|cell| all.push(cell.as_ref()));
        all
    }
}
