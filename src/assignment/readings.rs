//! Points that a statement leaves unsettled, and the user's choices for them.

use anyhow::{Result, bail};

#[derive(Debug, Clone, Copy)]
pub struct Reading {
    pub name: &'static str,
    /// The default first.
    pub values: &'static [&'static str],
    pub open_by_default: bool,
    pub question: &'static str,
}

#[derive(Debug, Clone, Copy)]
pub struct Choice {
    pub reading: &'static Reading,
    pub value: &'static str,
    /// No graded case depends on an open reading.
    pub open: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Readings(Vec<Choice>);

impl Readings {
    /// Applies `NAME=VALUE` and `NAME=open` settings, in order, to the defaults.
    pub fn choose(known: &'static [Reading], settings: &[String]) -> Result<Self> {
        let default = |reading: &'static Reading| Choice {
            reading,
            value: reading.values[0],
            open: reading.open_by_default,
        };
        let mut choices: Vec<Choice> = known.iter().map(default).collect();
        for setting in settings {
            let Some((name, value)) = setting.split_once('=') else {
                bail!("the reading `{setting}` needs a value: write NAME=VALUE or NAME=open");
            };
            let Some(choice) = choices.iter_mut().find(|choice| choice.reading.name == name) else {
                let names: Vec<_> = known.iter().map(|reading| reading.name).collect();
                let names = if names.is_empty() { "none".into() } else { names.join(", ") };
                bail!("there is no reading `{name}`; this assignment has {names}");
            };
            let values = choice.reading.values;
            match values.iter().find(|known| **known == value) {
                Some(value) => (choice.value, choice.open) = (value, false),
                None if value == "open" => (choice.value, choice.open) = (values[0], true),
                None => bail!(
                    "the reading `{name}` has no value `{value}`; choose {} or open",
                    values.join(", ")
                ),
            }
        }
        Ok(Self(choices))
    }

    pub fn choices(&self) -> &[Choice] {
        &self.0
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.0.iter().any(|choice| choice.reading.name == name && choice.value == value)
    }

    pub fn is_open(&self, name: &str) -> bool {
        self.0.iter().any(|choice| choice.reading.name == name && choice.open)
    }

    /// The first of `names` that is open.
    pub fn first_open(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.is_open(name))
    }

    /// Settings that [`Readings::choose`] turns back into these choices.
    pub fn settings(&self) -> Vec<String> {
        let setting = |choice: &Choice| {
            format!("{}={}", choice.reading.name, if choice.open { "open" } else { choice.value })
        };
        self.0.iter().map(setting).collect()
    }
}
