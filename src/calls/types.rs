//! The declared types, as far as they bear on which values can be passed.

use super::Value;

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    /// Of a function that gives no value.
    Nothing,
    /// Not declared, or a type parameter.
    Any,
    Bool,
    Int {
        low: i128,
        high: i128,
    },
    Float {
        is_single: bool,
    },
    Char,
    Text,
    List(Box<Type>),
    Set(Box<Type>),
    Dict(Box<Type>, Box<Type>),
    Tuple(Vec<Type>),
    Optional(Box<Type>),
    /// Its values are the names as strings. Code needs `scope` before each.
    Enum {
        scope: String,
        names: Vec<String>,
    },
    /// Its values are dictionaries.
    Record(Record),
    /// An object of this class, which only its own functions can look into.
    Handle(String),
    /// To one value, or to the first of several.
    Pointer(Box<Type>),
    /// One of C's, which holds its items itself.
    Array(Box<Type>),
    Unpassable(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub kind: Type,
    /// The field that says how many items this one has. That one is no key of the dictionary.
    pub count: Option<String>,
}

impl Type {
    pub const fn integer(bits: u32, is_signed: bool) -> Self {
        match is_signed {
            true => Self::Int { low: -(1 << (bits - 1)), high: (1 << (bits - 1)) - 1 },
            false => Self::Int { low: 0, high: (1 << bits) - 1 },
        }
    }

    pub fn inner(&self) -> Vec<&Self> {
        match self {
            Self::List(one)
            | Self::Set(one)
            | Self::Optional(one)
            | Self::Pointer(one)
            | Self::Array(one) => vec![one],
            Self::Dict(key, value) => vec![key, value],
            Self::Tuple(all) => all.iter().collect(),
            Self::Record(record) => record.fields.iter().map(|field| &field.kind).collect(),
            _ => Vec::new(),
        }
    }

    /// The first of itself and the types within it for which there is something.
    pub fn find<'t, T>(&'t self, is_it: &dyn Fn(&'t Self) -> Option<T>) -> Option<T> {
        is_it(self).or_else(|| self.inner().into_iter().find_map(|inner| inner.find(is_it)))
    }

    /// The class of the handles that it takes or gives.
    pub fn class(&self) -> Option<&str> {
        match self {
            Self::Handle(name) | Self::Record(Record { name, .. }) => Some(name),
            Self::Pointer(inner) | Self::Optional(inner)
                if !matches!(**inner, Self::Pointer(_)) =>
            {
                inner.class()
            }
            _ => None,
        }
    }

    /// Whether all that a script can do with it is to name it and pass it on.
    pub fn is_opaque(&self) -> bool {
        self.class().is_some()
            && self.find(&|it| matches!(it, Self::Handle(_)).then_some(())).is_some()
    }

    /// The name of a type in it that no script can pass, or no answer hold.
    pub fn obstacle(&self) -> Option<&str> {
        let is_nested = !self.is_opaque();
        self.find(&|it| match it {
            Self::Unpassable(name) => Some(&**name),
            Self::Handle(name) if is_nested => Some(name),
            _ => None,
        })
    }

    pub fn admits(&self, value: &Value) -> bool {
        let each =
            |inner: &Self| value.items().is_some_and(|all| all.iter().all(|it| inner.admits(it)));
        match (self, value) {
            (Self::Any, _) | (Self::Bool, Value::Bool(_)) | (Self::Text, Value::Text(_)) => true,
            (Self::Optional(_) | Self::Pointer(_), Value::None) => true,
            (_, Value::Name(_)) => self.class().is_some(),
            (Self::Int { low, high }, Value::Int(digits)) => {
                *high == i128::MAX
                    || digits.parse().is_ok_and(|it: i128| (*low..=*high).contains(&it))
            }
            (Self::Float { .. }, Value::Int(_) | Value::Float(_)) => true,
            (Self::Char, Value::Text(text)) => text.chars().count() == 1,
            (Self::Enum { names, .. }, Value::Text(name)) => names.contains(name),
            (Self::Enum { .. }, Value::Int(_)) => true,
            (Self::Pointer(inner) | Self::Array(inner), _) if **inner == Self::Char => {
                matches!(value, Value::Text(_))
            }
            (Self::Pointer(inner), _) => {
                each(inner) || value.items().is_none() && inner.admits(value)
            }
            (Self::Set(_), Value::Dict(pairs)) => pairs.is_empty(),
            (Self::List(inner) | Self::Set(inner) | Self::Array(inner), _) => each(inner),
            (Self::Optional(inner), _) => inner.admits(value),
            (Self::Dict(keys, values), Value::Dict(pairs)) => {
                pairs.iter().all(|(key, value)| keys.admits(key) && values.admits(value))
            }
            (Self::Tuple(kinds), _) => value.items().is_some_and(|items| {
                items.len() == kinds.len()
                    && kinds.iter().zip(items).all(|(kind, it)| kind.admits(it))
            }),
            (Self::Record(record), Value::Dict(pairs)) => pairs.iter().all(|(key, value)| {
                let is_named = |name: &String| *key == Value::text(name);
                let fits = |it: &Field| is_named(&it.name) && it.kind.admits(value);
                record.fields.iter().any(|it| fits(it) || it.count.as_ref().is_some_and(is_named))
            }),
            _ => false,
        }
    }
}
