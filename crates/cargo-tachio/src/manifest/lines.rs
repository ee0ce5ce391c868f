//! Line boundaries in text that has LF or CRLF line endings. All offsets are in bytes.

use std::ops::Range;

/// Returns the start of the line ending whose LF is at `offset`.
fn include_carriage_return(text: &str, offset: usize) -> usize {
    offset - usize::from(text[..offset].ends_with('\r'))
}

/// Returns the end of the line that contains `offset`, excluding its line ending.
pub(super) fn find_line_end(text: &str, offset: usize) -> usize {
    match text[offset..].find('\n') {
        Some(distance) => include_carriage_return(text, offset + distance),
        None => text.len(),
    }
}

/// Returns the start of the last line ending before `offset`, or `None` on the first line.
pub(super) fn find_preceding_newline(text: &str, offset: usize) -> Option<usize> {
    let line_feed = text[..offset].rfind('\n')?;
    Some(include_carriage_return(text, line_feed))
}

/// Returns the range to delete in order to remove the lines that `span` overlaps. It includes the
/// preceding line ending, or the following one if `span` starts on the first line.
pub(super) fn get_line_range(text: &str, span: Range<usize>) -> Range<usize> {
    if let Some(start) = find_preceding_newline(text, span.start) {
        return start..find_line_end(text, span.end);
    }
    let byte_order_mark_length = text.len() - text.trim_start_matches('\u{feff}').len();
    let following_text = text[span.end..]
        .split_once('\n')
        .map_or("", |(_, rest)| rest);
    byte_order_mark_length..text.len() - following_text.len()
}
