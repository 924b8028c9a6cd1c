//! Grids written as JSON or Python lists.

use super::{Error, Grid, Parser, is_list};

pub(super) enum Rows {
    /// `["AB", "CD"]`. The rows are yet to be split into cells.
    Strings(Vec<String>),
    /// `[[1, 2], [3, 4]]`, or its rows without the outer brackets, as a loop prints them.
    Cells(Grid),
}

/// Reads text that starts with `[` or `(`.
pub(super) fn parse(text: &str, max_cells: usize) -> Result<Rows, Error> {
    let first_item = text.trim_start()[1..].trim_start();
    let row = |parser: &mut Parser<'_>, grid: &mut Grid| {
        parser.list(|parser| grid.push_label(&parser.cell()?))?;
        grid.end_row()
    };
    Parser::whole(text, |parser| {
        let mut grid = Grid::new(max_cells);
        if is_list(first_item) {
            parser.list(|parser| row(parser, &mut grid))?;
            return Ok(Rows::Cells(grid));
        }
        if first_item.starts_with(['"', '\'']) {
            let mut strings = Vec::new();
            parser.list(|parser| {
                strings.push(parser.string()?);
                if strings.len() > max_cells { Err(Error::TooLarge(max_cells)) } else { Ok(()) }
            })?;
            if !is_list(parser.after_comma().rest()) {
                return Ok(Rows::Strings(strings));
            }
            // Another list follows, so these were the cells of the first row.
            strings.iter().try_for_each(|label| grid.push_label(label))?;
            grid.end_row()?;
        }
        while is_list(parser.after_comma().rest()) {
            row(parser, &mut grid)?;
        }
        Ok(Rows::Cells(grid))
    })
}
