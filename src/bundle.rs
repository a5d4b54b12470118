//! A case or an answer of several parts, as one text.
//!
//! Each part starts with a mark and a line that names it. Bytes that are not UTF-8, and the mark
//! itself, stand as private characters. So the text is valid UTF-8, and no content can pass for a part.

use std::borrow::Cow;
use std::path::{Component, Path};

pub const MARK: char = '\u{fdd2}';
const MARK_BYTES: &[u8] = "\u{fdd2}".as_bytes();
/// A byte from 0x80 on stands as the character this much above it.
const SHIFT: u32 = 0xf700;
/// For `#` while a line is split, where it would start a comment.
const HASH: &str = "\u{fdd3}";

const STATUS: &str = "status";
pub const ARGS: &str = "args";
const JUDGE: &str = "judge";
pub const FILE: &str = "file ";
pub const STREAM: &str = "stream";

/// By their names in a run's folder.
pub type NamedFiles = Vec<(String, Vec<u8>)>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bundle {
    pub status: Option<i32>,
    /// As a shell would take them.
    pub args: Option<String>,
    /// What only the judge gets: its own arguments, and its answer file as the stream.
    pub for_judge: Option<Box<Bundle>>,
    pub files: NamedFiles,
    /// Standard input, or standard output.
    pub stream: Vec<u8>,
}

pub fn heading(label: &str) -> String {
    format!("{MARK}{label}\n")
}

pub fn is_bundle(text: &[u8]) -> bool {
    text.starts_with(MARK_BYTES)
}

impl Bundle {
    pub fn of_stream(stream: &[u8]) -> Self {
        Self { stream: stream.into(), ..Self::default() }
    }

    /// Any other text is a stream alone.
    pub fn read(text: &[u8]) -> Self {
        Self::parse(text).unwrap_or_else(|| Self::of_stream(text))
    }

    /// None unless the text is a bundle.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut bundle = Self::default();
        for (label, content) in parts(text)? {
            match label {
                STATUS => bundle.status = Some(content.trim().parse().ok()?),
                ARGS => bundle.args = Some(content.strip_suffix('\n').unwrap_or(content).into()),
                JUDGE => bundle.for_judge = Some(Self::read(&unescape(content)).into()),
                STREAM => bundle.stream = unescape(content),
                _ => {
                    let name = label.strip_prefix(FILE).filter(|name| is_inner_name(name))?;
                    bundle.files.push((name.into(), unescape(content)));
                }
            }
        }
        Some(bundle)
    }

    pub fn write(&self) -> Vec<u8> {
        let mut text = String::new();
        let mut add = |label: &str, content: &str| text.extend([&*heading(label), content]);
        self.status.inspect(|status| add(STATUS, &format!("{status}\n")));
        self.args.iter().for_each(|line| add(ARGS, &format!("{}\n", line.replace(MARK, ""))));
        self.for_judge.iter().for_each(|own| add(JUDGE, &escape(&own.write())));
        self.files.iter().for_each(|(name, bytes)| add(&format!("{FILE}{name}"), &escape(bytes)));
        add(STREAM, &escape(&self.stream));
        text.into_bytes()
    }

    /// None if a quote is not closed, or no program could be given these.
    pub fn arguments(&self) -> Option<Vec<String>> {
        split(self.args.as_deref().unwrap_or_default())
            .filter(|words| !words.concat().contains(|c| byte_of(c).is_some()))
    }

    pub fn file(&self, name: &str) -> Option<&[u8]> {
        self.files.iter().find(|file| file.0 == name).map(|file| &file.1[..])
    }
}

/// Each label with its content, still escaped.
fn parts(text: &[u8]) -> Option<impl Iterator<Item = (&str, &str)>> {
    let text = str::from_utf8(Some(text).filter(|it| is_bundle(it))?).ok()?;
    Some(text.split(MARK).skip(1).map(|part| part.split_once('\n').unwrap_or((part, ""))))
}

/// The texts that it holds, without their labels or a status.
pub fn contents(text: &[u8]) -> Vec<&[u8]> {
    let Some(parts) = parts(text) else { return vec![text] };
    parts.filter(|part| ![STATUS, JUDGE].contains(&part.0)).map(|part| part.1.as_bytes()).collect()
}

/// For a message: each part after its name, as in `[args] -n 2`.
pub fn plain(text: &[u8]) -> Cow<'_, [u8]> {
    let Some(parts) = parts(text) else { return text.into() };
    let shown = |(label, content): (&str, &str)| {
        let name = if label == STREAM { "text" } else { label.trim_start_matches(FILE) };
        let bytes = unescape(content);
        let text = match is_text(&bytes) {
            true => String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(&bytes)).into(),
            false => Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join(" "),
        };
        format!("[{name}] {text}\n").into_bytes()
    };
    parts.filter(|part| part.0 != JUDGE && *part != (STREAM, "")).flat_map(shown).collect()
}

/// With at most so many bytes of each part; none if nothing is longer.
pub fn shortened(text: &[u8], most: usize) -> Option<Vec<u8>> {
    let Some(mut bundle) = (text.len() > most).then(|| Bundle::parse(text))? else {
        return Some(text[..most].into());
    };
    let contents = bundle.files.iter_mut().map(|file| &mut file.1).chain([&mut bundle.stream]);
    let cut = contents.filter(|it| it.len() > most).map(|it| it.truncate(most)).count();
    (cut > 0).then(|| bundle.write())
}

/// As a shell splits a line, with nothing expanded and no comments.
pub fn split(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(&line.replace('#', HASH)).filter(|_| !line.contains('\0'))?;
    Some(words.iter().map(|word| word.replace(HASH, "#")).collect())
}

/// The line that is split into these words.
pub fn join(words: &[String]) -> String {
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// Whether a file of this name lies within the folder that the name counts from.
pub fn is_inner_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        part.len() < 256
            && matches!(Path::new(part).components().next(), Some(Component::Normal(_)))
    };
    !name.contains(|c: char| c.is_control() || c == MARK) && name.split('/').all(is_plain)
}

/// Anything else is compared byte for byte, and shown in hexadecimal.
pub fn is_text(bytes: &[u8]) -> bool {
    let is_odd = |byte: &u8| byte.is_ascii_control() && !b"\t\n\r\x1b".contains(byte);
    str::from_utf8(bytes).is_ok() && !bytes.iter().any(is_odd)
}

pub fn char_of(byte: u8) -> char {
    char::from_u32(SHIFT + u32::from(byte)).filter(|_| !byte.is_ascii()).unwrap_or(byte.into())
}

/// The byte that a private character stands for.
pub fn byte_of(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(SHIFT)?).ok().filter(|byte| !byte.is_ascii())
}

pub fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character == MARK || byte_of(character).is_some() {
                true => text.extend(character.encode_utf8(&mut [0; 4]).bytes().map(char_of)),
                false => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(char_of));
    }
    text
}

fn unescape(text: &str) -> Vec<u8> {
    if text.is_ascii() {
        return text.into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match byte_of(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_and_none_pass_for_a_part() {
        let forged = [heading(STATUS).as_bytes(), b"7\n\xff\0", "\u{f7ff}é".as_bytes()].concat();
        let for_judge = Bundle { args: Some("x".into()), ..Bundle::of_stream(&forged) };
        let bundle = Bundle {
            status: None,
            args: Some("'a b'".into()),
            for_judge: Some(for_judge.into()),
            files: vec![("d/a.bin".into(), (0..=255).collect()), ("b".into(), forged.clone())],
            stream: forged,
        };
        assert!(str::from_utf8(&bundle.write()).is_ok());
        assert_eq!(Bundle::read(&bundle.write()), bundle);
    }

    #[test]
    fn arguments_are_split_and_never_expanded() {
        let words = ["a b", "$HOME", "*", "#1", ";", "", "it's"].map(String::from);
        assert_eq!(split(r#"'a b' $HOME * #1 ; "" it\'s"#).unwrap(), words);
        assert_eq!(split(&join(&words)).unwrap(), words);
        assert_eq!(split("'open"), None);
    }

    #[test]
    fn no_name_leaves_its_folder() {
        assert!(["a", "a/b.txt", ".rc", "a b", "-x", "a..b"].into_iter().all(is_inner_name));
        assert!(
            !["", "/a", "../a", "a/../../b", "a/", "./a", "a\nb"].into_iter().any(is_inner_name)
        );
    }
}
