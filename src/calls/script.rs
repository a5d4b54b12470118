//! A script of calls, one statement a line.

use std::fmt;

use super::reader::{Reader, name_or_constant};
use super::{Mistake, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    pub line: usize,
    /// The name that the result gets.
    pub target: Option<String>,
    /// A handle, or the class of a static method.
    pub receiver: Option<String>,
    pub name: String,
    /// None for a field.
    pub arguments: Option<Vec<Argument>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Argument {
    pub keyword: Option<String>,
    pub value: Value,
}

pub fn parse(text: &str) -> Result<Vec<Statement>, Mistake> {
    let read = |(line, text)| statement(line, text).map_err(|cause| Mistake { line, cause });
    super::filled_lines(text).map(read).collect()
}

fn statement(line: usize, text: &str) -> Result<Statement, String> {
    let mut reader = Reader { rest: text };
    reader.takes(">>>");
    let target = reader.name_before("=").map(String::from);
    reader.takes("new ");
    let receiver = reader.name_before(".").map(String::from);
    if reader.takes("=") {
        return Err("a script has no operators; call the method, as in `a.__eq__(b)`".into());
    }
    let Some(name) = reader.name() else { return reader.missing("the name of a function") };
    let argument = |reader: &mut Reader| {
        let (keyword, value) = (reader.name_before("=").map(String::from), reader.value(0)?);
        match value.parts().into_iter().find(|it| matches!(it, Value::More | Value::Other(_))) {
            Some(odd) => {
                Err(format!("`{}` is no value to pass", crate::text::printable(&odd.to_string())))
            }
            None => Ok(Argument { keyword, value }),
        }
    };
    let arguments =
        reader.takes("(").then(|| reader.list(")", argument)).transpose()?.map(|it| it.0);
    let statement = Statement { line, target, receiver, name: name.into(), arguments };
    if statement.arguments.is_none() && statement.receiver.is_none() && !statement.is_null() {
        return reader.missing("`(`");
    } else if statement.arguments.is_none() && reader.takes("=") {
        return Err("a script cannot set a field; call a method that does".into());
    } else if reader.takes(".") {
        return Err(
            "a line has one call; give its result a name, and use that on the next line".into()
        );
    }
    reader.end().map(|_| statement)
}

impl Statement {
    /// Whether it only gives a name to a null pointer, as the start of a list or a tree.
    pub fn is_null(&self) -> bool {
        self.target.is_some()
            && self.arguments.is_none()
            && name_or_constant(&self.name) == Value::None
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.arguments.iter().flatten().map(|argument| &argument.value)
    }

    /// The handles that it makes or uses.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let passed = self.values().flat_map(Value::parts);
        let passed =
            passed.filter_map(|it| if let Value::Name(name) = it { Some(name) } else { None });
        passed.chain(&self.receiver).chain(&self.target)
    }

    /// Without its target.
    pub fn call(&self) -> String {
        let argument = |it: &Argument| match &it.keyword {
            Some(keyword) => format!("{keyword}={}", it.value),
            None => it.value.to_string(),
        };
        let arguments = self.arguments.as_ref().map(|all| Vec::from_iter(all.iter().map(argument)));
        let arguments = arguments.map(|all| format!("({})", all.join(", "))).unwrap_or_default();
        let receiver = self.receiver.as_ref().map(|name| format!("{name}.")).unwrap_or_default();
        format!("{receiver}{}{arguments}", self.name)
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.target.iter().try_for_each(|target| write!(out, "{target} = "))?;
        out.write_str(&self.call())
    }
}
