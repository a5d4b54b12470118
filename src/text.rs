//! Reading text as people save it, and showing text that we do not trust.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Write as _;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;

pub const MIB: usize = 1 << 20;
/// The most that a reference reads.
pub const MAX_INPUT: usize = 256 * MIB;
/// The most that a reference writes.
pub const MAX_OUTPUT: usize = 256 * MIB;

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a fixed pattern"));
        &*COMPILED
    }};
}
pub(crate) use pattern;

/// Reads a whole file, refusing one of more than `limit` bytes.
pub fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        ensure!(!metadata.is_dir(), "it is a folder, not a file");
        ensure!(metadata.len() <= limit as u64, too_large(limit));
        read_limited(file, limit)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a stream to its end, refusing more than `limit` bytes.
pub fn read_limited(source: impl Read, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limit, too_large(limit));
    Ok(bytes)
}

fn too_large(limit: usize) -> String {
    format!("it is larger than the limit of {} MiB", limit / MIB)
}

/// Drops a byte-order mark and turns UTF-16 into UTF-8. Other bytes stay as they are.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let Some((encoding, mark)) = Encoding::for_bom(bytes) else {
        return Ok(Cow::Borrowed(bytes));
    };
    if encoding == encoding_rs::UTF_8 {
        return Ok(Cow::Borrowed(&bytes[mark..]));
    }
    match encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]) {
        Some(text) => Ok(Cow::Owned(text.into_owned().into_bytes())),
        None => bail!("it starts as UTF-16 but is not valid UTF-16; save it as UTF-8"),
    }
}

/// Text in the encoding that its byte-order mark names, or else in UTF-8 or Windows-1252.
pub fn decode_leniently(bytes: &[u8]) -> String {
    decode_declared(bytes, None)
}

/// As [`decode_leniently`], with the encoding of this name in place of Windows-1252.
pub fn decode_declared(bytes: &[u8], name: Option<&str>) -> String {
    encoding_of(bytes, name).decode_with_bom_removal(bytes).0.into()
}

/// The one guess at an encoding: the byte-order mark's, or UTF-16 by its first letter, or UTF-8 if
/// that fits, or else the declared one or Windows-1252.
pub fn encoding_of(bytes: &[u8], declared: Option<&str>) -> &'static Encoding {
    let declared = declared.and_then(|name| Encoding::for_label(name.as_bytes()));
    match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding,
        (_, [1..=255, 0, ..]) => encoding_rs::UTF_16LE,
        (_, [0, 1..=255, ..]) => encoding_rs::UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        _ => declared.unwrap_or(encoding_rs::WINDOWS_1252),
    }
}

/// Turns each CRLF into LF.
pub fn unix_line_ends(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.contains(&b'\r') {
        return Cow::Borrowed(bytes);
    }
    let kept = (0..bytes.len()).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    Cow::Owned(kept.map(|at| bytes[at]).collect())
}

/// No byte-order mark, no UTF-16, and LF after every line.
pub fn normalize(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let mut text = decode(bytes)?;
    if let Cow::Owned(changed) = unix_line_ends(&text) {
        text = Cow::Owned(changed);
    }
    if text.last().is_some_and(|&last| last != b'\n') {
        text.to_mut().push(b'\n');
    }
    Ok(text)
}

/// The lines of normalised text, without their line ends.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\n").unwrap_or(line))
}

/// The names in a piece of code.
pub fn identifiers(code: &str) -> HashSet<&str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

/// Bytes as a string, with each byte that is not UTF-8 written as `\xNN`.
pub fn escape_invalid(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// Eight bytes a line, each line after its offset.
pub fn hex_dump(bytes: &[u8], first_offset: usize) -> String {
    let line = |(row, bytes): (usize, &[u8])| {
        let bytes = String::from_iter(bytes.iter().map(|byte| format!(" {byte:02x}")));
        format!("{:04x}:{bytes}\n", first_offset + 8 * row)
    };
    bytes.chunks(8).enumerate().map(line).collect()
}

/// A file's text, or else its bytes in hexadecimal.
pub fn readable(bytes: &[u8]) -> String {
    if crate::bundle::is_text(bytes) { escape_invalid(bytes) } else { hex_dump(bytes, 0) }
}

/// Text for one line of a terminal: control characters and invisible ones become escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' | '"' | '\'' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// A short, printable excerpt in backquotes, for messages.
pub fn quote(bytes: &[u8]) -> String {
    const SHOWN: usize = 60;
    let bytes = crate::bundle::plain(bytes);
    let more = if bytes.len() > SHOWN { "…" } else { "" };
    let head = escape_invalid(&bytes[..bytes.len().min(SHOWN)]);
    format!("`{}{more}`", printable(&head))
}

/// "1 line", "2 lines".
pub fn count(amount: usize, noun: &str) -> String {
    format!("{amount} {noun}{}", if amount == 1 { "" } else { "s" })
}

/// A measure without the noise of binary fractions: "0.3", not "0.30000000000000004".
pub fn decimal(value: f64) -> String {
    format!("{value:.3}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn hex_digest(hasher: impl sha2::Digest) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_normalises_alike() {
        let little: Vec<u8> = "\u{feff}é\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}é\nb\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for saved in ["é\nb".as_bytes(), "\u{feff}é\r\nb\r\n".as_bytes(), &little, &big] {
            assert_eq!(normalize(saved).unwrap(), "é\nb\n".as_bytes());
        }
        assert!(normalize(b"").unwrap().is_empty());
        assert!(normalize(&little[..5]).is_err());
    }

    #[test]
    fn a_stream_past_the_limit_is_refused() {
        let error = read_limited(std::io::repeat(b'x'), MIB).unwrap_err();
        assert!(error.to_string().contains("1 MiB"));
    }

    #[test]
    fn measures_are_written_as_people_would() {
        assert_eq!([0.2 * 1.5, 30.0, 0.015, 0.0].map(decimal), ["0.3", "30", "0.015", "0"]);
    }

    #[test]
    fn quoting_disarms_terminal_escapes() {
        assert_eq!(quote(b"a\x1b[2J\xff\\"), "`a\\u{1b}[2J\\xff\\`");
        assert_eq!(printable("\u{202e}é\u{a0}"), "\\u{202e}é\\u{a0}");
    }
}
