//! The arithmetic in ranges and counts, as in `n-1`, `2*a`, `10^9` or `min(n,100)`.

use super::EntryId;

const LONGEST: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub enum Expression {
    Constant(i128),
    Name(EntryId),
    /// With the sign `<` for the lesser of the two, and `>` for the greater.
    Binary(Box<Expression>, char, Box<Expression>),
}

type Parsed = Result<Expression, String>;
pub type Names<'a> = &'a dyn Fn(&str) -> Result<EntryId, String>;

impl Expression {
    pub fn parse(text: &str, names: Names) -> Parsed {
        if text.len() > LONGEST {
            return Err(format!("an expression may have at most {LONGEST} characters"));
        }
        let mut reader = Reader { rest: text.trim(), names };
        let expression = reader.chain(0)?;
        match reader.rest.is_empty() {
            true => Ok(expression),
            false => Err(format!("`{text}` is no expression: `{}` is left over", reader.rest)),
        }
    }

    pub fn names(&self) -> Vec<EntryId> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Name(id) => vec![*id],
            Self::Binary(left, _, right) => [left.names(), right.names()].concat(),
        }
    }

    /// The least and the most that it can be, given those of the names.
    pub fn span(&self, of: &dyn Fn(EntryId) -> (i128, i128)) -> (i128, i128) {
        let (left, sign, right) = match self {
            Self::Constant(value) => return (*value, *value),
            Self::Name(id) => return of(*id),
            Self::Binary(left, sign, right) => (left.span(of), *sign, right.span(of)),
        };
        let apply = |a: i128, b: i128| match sign {
            '+' => a.saturating_add(b),
            '-' => a.saturating_sub(b),
            '*' => a.saturating_mul(b),
            '/' => a.checked_div(b).unwrap_or(a),
            '<' => a.min(b),
            '>' => a.max(b),
            _ => a.saturating_pow(b.clamp(0, 200) as u32),
        };
        let corners = [(left.0, right.0), (left.0, right.1), (left.1, right.0), (left.1, right.1)];
        let corners = corners.map(|(a, b)| apply(a, b).clamp(-(1 << 100), 1 << 100));
        corners
            .into_iter()
            .fold((i128::MAX, i128::MIN), |(low, high), it| (low.min(it), high.max(it)))
    }
}

struct Reader<'a> {
    rest: &'a str,
    names: Names<'a>,
}

impl Reader<'_> {
    fn take(&mut self, signs: &str) -> Option<char> {
        let sign = self.rest.chars().next().filter(|sign| signs.contains(*sign))?;
        self.rest = self.rest[1..].trim_start();
        Some(sign)
    }

    /// Sums of products of powers.
    fn chain(&mut self, level: usize) -> Parsed {
        let Some(signs) = ["+-", "*/", "^"].get(level) else { return self.atom() };
        let mut left = self.chain(level + 1)?;
        while let Some(sign) = self.take(signs) {
            left = Expression::Binary(left.into(), sign, self.chain(level + 1)?.into());
        }
        Ok(left)
    }

    fn atom(&mut self) -> Parsed {
        if let Some(sign) = self.take("+-") {
            return Ok(Expression::Binary(
                Expression::Constant(0).into(),
                sign,
                self.chain(2)?.into(),
            ));
        }
        if self.take("(").is_some() {
            let inner = self.chain(0)?;
            return self.take(")").map(|_| inner).ok_or_else(|| "a `(` is not closed".into());
        }
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        match word.chars().next() {
            None => Err("a number or a name is missing".into()),
            Some('0'..='9') => whole_number(word).map(Expression::Constant),
            _ if ["min", "max"].contains(&word) && self.take("(").is_some() => self.extreme(word),
            Some(_) => (self.names)(word).map(Expression::Name),
        }
    }

    fn extreme(&mut self, name: &str) -> Parsed {
        let misuse = || format!("`{name}` takes two values, as in `{name}(n,100)`");
        let left = self.chain(0)?;
        self.take(",").ok_or_else(misuse)?;
        let right = self.chain(0)?;
        self.take(")").ok_or_else(misuse)?;
        Ok(Expression::Binary(left.into(), if name == "min" { '<' } else { '>' }, right.into()))
    }
}

/// As in `1000`, `1_000` or `1e3`.
fn whole_number(word: &str) -> Result<i128, String> {
    let plain = word.replace('_', "");
    let (digits, power) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
    let value =
        || digits.parse::<i128>().ok()?.checked_mul(10i128.checked_pow(power.parse().ok()?)?);
    value().filter(|value| *value < 1 << 100).ok_or_else(|| {
        format!("`{word}` is no whole number of at most 64 bits; write a product as `2*n`")
    })
}
