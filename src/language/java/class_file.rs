//! Reads just enough of a Java class file to tell whether the JVM could start it.

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.bytes(width)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }
}

#[derive(Clone, Copy)]
enum Constant<'a> {
    Text(&'a [u8]),
    Class(usize),
    Other,
}

/// The class's dotted name, if it has a `main` method.
pub fn main_class(file: &[u8]) -> Option<String> {
    const STATIC: usize = 8;
    /// Java 25, from which `main` need be neither static nor take arguments.
    const INSTANCE_MAINS: usize = 69;
    let mut reader = Reader(file.strip_prefix(b"\xca\xfe\xba\xbe")?);
    let version = reader.number(4)? & 0xffff;
    let pool = constant_pool(&mut reader)?;
    let text = |index: usize| match pool.get(index)? {
        Constant::Text(text) => Some(*text),
        _ => None,
    };
    let Constant::Class(name) = *pool.get(reader.number(4)? & 0xffff)? else { return None };
    let interfaces = reader.number(4)? & 0xffff;
    reader.bytes(2 * interfaces)?;
    // The fields and then the methods, which have one layout.
    for _ in 0..2 {
        for _ in 0..reader.number(2)? {
            let (flags, member, kind) =
                (reader.number(2)?, text(reader.number(2)?)?, text(reader.number(2)?)?);
            let classic = flags & STATIC != 0 && kind == b"([Ljava/lang/String;)V";
            let modern =
                version >= INSTANCE_MAINS && matches!(kind, b"()V" | b"([Ljava/lang/String;)V");
            if member == b"main" && (classic || modern) {
                return Some(String::from_utf8_lossy(text(name)?).replace('/', "."));
            }
            for _ in 0..reader.number(2)? {
                reader.bytes(2)?;
                let length = reader.number(4)?;
                reader.bytes(length)?;
            }
        }
    }
    None
}

fn constant_pool<'a>(reader: &mut Reader<'a>) -> Option<Vec<Constant<'a>>> {
    let count = reader.number(2)?;
    let mut pool = vec![Constant::Other];
    while pool.len() < count {
        let (width, places) = match reader.number(1)? {
            1 => {
                let length = reader.number(2)?;
                pool.push(Constant::Text(reader.bytes(length)?));
                continue;
            }
            7 => {
                pool.push(Constant::Class(reader.number(2)?));
                continue;
            }
            8 | 16 | 19 | 20 => (2, 1),
            15 => (3, 1),
            3 | 4 | 9..=12 | 17 | 18 => (4, 1),
            5 | 6 => (8, 2),
            _ => return None,
        };
        reader.bytes(width)?;
        pool.extend(std::iter::repeat_n(Constant::Other, places));
    }
    Some(pool)
}
