//! A list whose items are the rows of a matrix, as of a graph's edges.

use super::List;

impl List {
    pub(super) fn is_matrix(&self) -> bool {
        self.is_symmetric || self.is_hollow
    }

    /// Where cells disagree, the one above the diagonal counts.
    pub(super) fn shape_matrix(&self, rows: &mut [String]) {
        if !self.is_matrix() {
            return;
        }
        let cells = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.split_whitespace())));
        let cell = |row: usize, column: usize| match cells.get(column).and_then(|it| it.get(row)) {
            _ if self.is_hollow && row == column => "0",
            Some(mirrored) if self.is_symmetric && column < row => mirrored,
            _ => cells[row][column],
        };
        let line = |row: usize| Vec::from_iter((0..cells[row].len()).map(|at| cell(row, at)));
        let shaped = Vec::from_iter((0..cells.len()).map(|row| line(row).join(" ")));
        rows.clone_from_slice(&shaped);
    }

    pub(super) fn has_matrix_shape(&self, rows: &[String]) -> bool {
        let mut shaped = rows.to_vec();
        self.shape_matrix(&mut shaped);
        rows.iter().zip(&shaped).all(|(own, due)| own.split_whitespace().eq(due.split_whitespace()))
    }
}
