//! A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.

/// Also true of a cell that merely looks guarded, so that removing one apostrophe is always exact.
pub fn needs_guard(cell: &str) -> bool {
    cell.trim_start_matches(['\'', ' ', '\n']).starts_with(['=', '+', '-', '@', '\t', '\r'])
}

pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell)
}
