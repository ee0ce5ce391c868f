//! Markdown tables with fixed column widths, so that rows can be printed as they are measured.

/// A column's title, minimum width and alignment.
#[derive(Clone, Copy, Debug)]
pub enum Column {
    /// Left-aligned text.
    Left(&'static str, usize),
    /// Right-aligned figures.
    Right(&'static str, usize),
}

/// A Markdown table that accumulates its text.
#[derive(Debug)]
pub struct Table {
    columns: Vec<Column>,
    markdown: String,
}

impl Table {
    /// Creates a table that contains only its header.
    pub fn new(columns: Vec<Column>) -> Self {
        let (titles, rules): (Vec<_>, Vec<_>) = columns
            .iter()
            .map(|column| match *column {
                Column::Left(title, width) => (title.to_owned(), "-".repeat(width)),
                Column::Right(title, width) => (title.to_owned(), "-".repeat(width - 1) + ":"),
            })
            .unzip();
        let markdown = String::new();
        let mut table = Self { columns, markdown };
        table.push_row(titles);
        table.push_row(rules);
        table
    }

    /// Appends a row with one of `cells` for each column, and returns the row's text.
    pub fn push_row(&mut self, cells: impl IntoIterator<Item = String>) -> &str {
        let start = self.markdown.len();
        for (column, cell) in self.columns.iter().zip(cells) {
            self.markdown += &match *column {
                Column::Left(_, width) => format!("| {cell:<width$} "),
                Column::Right(_, width) => format!("| {cell:>width$} "),
            };
        }
        self.markdown += "|\n";
        &self.markdown[start..]
    }

    /// Returns the header and all rows.
    pub fn as_markdown(&self) -> &str {
        &self.markdown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_padded_to_the_column_width() {
        let mut table = Table::new(vec![Column::Left("A", 3), Column::Right("B", 4)]);
        let row = table.push_row(["x", "12"].map(String::from));
        assert_eq!(row, "| x   |   12 |\n");
        assert_eq!(
            table.as_markdown(),
            "| A   |    B |\n| --- | ---: |\n| x   |   12 |\n"
        );
    }
}
