//! Integers of any length, with the little arithmetic that indices and distances need.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Integer {
    Small(i64),
    /// Beyond 64 bits: an optional `-`, then digits without leading zeros.
    Huge(Box<str>),
}

impl Integer {
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        Some(text.parse().map(Self::Small).unwrap_or_else(|_| {
            let sign = if text.starts_with('-') { "-" } else { "" };
            Self::Huge([sign, digits.trim_start_matches('0')].concat().into())
        }))
    }

    /// The nearest 64-bit value, which compares with any length as the true value does.
    pub fn clamped(&self) -> i64 {
        match self {
            Self::Small(value) => *value,
            Self::Huge(text) if text.starts_with('-') => i64::MIN,
            Self::Huge(_) => i64::MAX,
        }
    }

    pub fn magnitude(&self) -> usize {
        usize::try_from(self.clamped().unsigned_abs()).unwrap_or(usize::MAX)
    }

    pub fn is_negative(&self) -> bool {
        self.clamped() < 0
    }

    pub fn is_wide(&self) -> bool {
        i32::try_from(self.clamped()).is_err()
    }

    /// The remainder in `0..length`, for a `length` above zero.
    pub fn modulo(&self, length: usize) -> usize {
        let text = match self {
            Self::Small(value) => return value.rem_euclid(length as i64) as usize,
            Self::Huge(text) => text,
        };
        // Division is the slow part, so it is done once for as many digits as 64 bits hold.
        let chunks = text.trim_start_matches('-').as_bytes().chunks(19);
        let remainder = chunks.fold(0, |remainder: u128, chunk| {
            let value = chunk.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
            (remainder * 10u128.pow(chunk.len() as u32) + u128::from(value)) % length as u128
        }) as usize;
        if self.is_negative() { (length - remainder) % length } else { remainder }
    }
}

impl From<usize> for Integer {
    fn from(value: usize) -> Self {
        Self::Small(value as i64)
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Small(value) => value.fmt(formatter),
            Self::Huge(text) => text.fmt(formatter),
        }
    }
}
