//! A failed script in the student's own terms: the call, what it did, and what it must do.

use super::Checker;
use super::subject::Observation;
use crate::calls::Value;
use crate::calls::answer::{self, Entry, Event};
use crate::compare::calls::Contrast;
use crate::result::{CallResult, Finding, Kind};
use crate::suite::Case;

const MOST_CHARACTERS: usize = 70;
const MOST_CALLS: usize = 200;
/// The names of the mistakes that no edit of one line can be shown to mend.
pub const UNCALLABLE: [&str; 2] = ["missing-function", "wrong-signature"];

#[derive(PartialEq)]
pub(super) struct WrongCall {
    /// The one that is named after its function.
    pub rule: String,
    /// The call, what it has to do, and what it does.
    told: [String; 3],
}

impl Checker<'_> {
    fn contrast<T>(
        &self,
        case: &Case,
        output: &[u8],
        read: impl FnOnce(&[Contrast]) -> T,
    ) -> Option<T> {
        let calls = self.assignment.terms().calls.as_ref()?.calls(&case.input).ok()?;
        Some(read(&self.comparison.contrast(&calls, &case.expected, output)))
    }

    /// How a run of a script fails whose answer is wrong; none for a program, or if a call did not return.
    pub(super) fn kind_of_wrong_call(&self, case: &Case, seen: &Observation) -> Option<Kind> {
        answer::split_at_stop(&seen.output).1.is_none().then_some(())?;
        self.contrast(case, &seen.output, |all| match all.iter().find(|it| it.differs()) {
            _ if seen.if_wrong.is_costly() => seen.if_wrong,
            Some(first) if first.crashes() => Kind::Crash,
            _ => Kind::WrongOutput,
        })
    }

    pub(super) fn first_wrong_call(&self, case: &Case, output: &[u8]) -> Option<WrongCall> {
        self.contrast(case, output, |all| {
            let Contrast { call, due, done } = all.iter().find(|it| it.differs())?;
            let told = [call.statement.call(), events(due), events(done)];
            Some(WrongCall { rule: call.function?.1.rule(), told })
        })?
    }

    /// Leaves of a failed script's output only what counts. Failures are alike if one function is
    /// missing in both, and not if they merely raise the same exception as they should.
    pub(super) fn narrow_to_calls(&self, case: &Case, seen: &mut Observation, failure: Kind) {
        let narrowed = self.contrast(case, &seen.output, |all| {
            let first = all.iter().find(|it| it.differs());
            let excuse = first.and_then(|it| uncallable(&it.done)).map(String::from);
            (answer::write(&Vec::from_iter(all.iter().flat_map(|it| it.done.clone()))), excuse)
        });
        let Some((output, excuse)) = narrowed else { return };
        seen.output = output;
        if failure == Kind::WrongOutput {
            (seen.site, seen.stderr) = (excuse, String::new());
        }
    }

    /// `lead` is what the finding has to say before that.
    pub(super) fn tell_in_calls(
        &self,
        case: &Case,
        seen: &Observation,
        lead: &str,
        finding: &mut Finding,
    ) {
        self.contrast(case, &seen.output, |all| {
            let shown = all.iter().filter(|it| !it.due.is_empty() || !it.done.is_empty());
            let last = all.iter().find(|it| it.ends_script());
            let shown = shown.filter(|it| {
                last.is_none_or(|last| it.call.statement.line <= last.call.statement.line)
            });
            let shown = Vec::from_iter(shown.map(|it| CallResult {
                line: it.call.statement.line,
                call: it.call.statement.call(),
                expected: events(&it.due),
                actual: events(&it.done),
            }));
            finding.calls = if shown.len() > MOST_CALLS { Vec::new() } else { shown };
            let Some(first) = all.iter().find(|it| it.differs()) else { return };
            let (told, mistake) = sentence(first, &seen.account);
            finding.mistake = mistake.map(String::from);
            // A message is shown even where the case is withheld.
            let is_withheld = finding.corpus_case.is_some() && uncallable(&first.done).is_none();
            let general =
                format!("`{}` does not do what it must. {}", first.call.name(), seen.account);
            finding.message =
                format!("{lead} {}", if is_withheld { &general } else { &told }).trim().into();
            finding.notes.extend(is_withheld.then_some(told));
        });
    }
}

/// Of a function that cannot be called for this reason.
pub(super) fn mistake_of(reason: &str) -> &'static str {
    UNCALLABLE[usize::from(!reason.starts_with("There is no"))]
}

fn uncallable(entries: &[Entry]) -> Option<&str> {
    entries.iter().find_map(|it| {
        if let Event::Uncallable(reason) = &it.event { Some(&**reason) } else { None }
    })
}

fn events(entries: &[Entry]) -> String {
    let event = |entry: &Entry| match &entry.event {
        Event::Uncallable(_) => "cannot be called".into(),
        Event::Raises(classes) => format!("raises {}", classes[0]),
        event => event.to_string(),
    };
    Vec::from_iter(entries.iter().map(event)).join(", and ")
}

fn short(shown: impl ToString) -> String {
    let text = shown.to_string();
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// With the name of the mistake, if it is one that beginners all make.
fn sentence(contrast: &Contrast, account: &str) -> (String, Option<&'static str>) {
    let (Contrast { call, due, done }, text) = (contrast, short(contrast.call.statement.call()));
    if let Some(reason) = uncallable(done) {
        return (format!("{reason}."), Some(mistake_of(reason)));
    } else if done.iter().any(|it| it.event == Event::Stops) {
        let how = if account.is_empty() { "The program ends within it." } else { account };
        return (format!("`{text}` does not return. {how}"), None);
    }
    let phrases = |own: &[Entry], other: &[Entry], [returns, raises, prints, leaves]: [&str; 4]| {
        let raises_now = own.iter().any(|it| matches!(it.event, Event::Raises(_)));
        let differing =
            own.iter().filter(|it| !other.contains(it) && (it.event.is_result() || !raises_now));
        Vec::from_iter(differing.map(|entry| match &entry.event {
            Event::Returns(value) => format!("{returns} {}", short(value)),
            Event::Raises(classes) => format!("{raises} {}", classes[0]),
            Event::Prints(text)
                if !text.trim().contains('\n')
                    && !other.iter().any(|it| matches!(it.event, Event::Prints(_))) =>
            {
                format!("{prints} {}", short(text.trim()))
            }
            Event::Prints(text) => format!("{prints} {}", short(Value::text(text))),
            Event::Leaves(at, value) => {
                format!("{leaves} {} as {}", argument(call.function, *at), short(value))
            }
            other => other.to_string(),
        }))
    };
    let did = phrases(done, due, ["returned", "raised", "printed", "left"]);
    let must = phrases(due, done, ["return", "raise", "print", "leave"]);
    let is_printing = |all: &[Entry]| all.iter().any(|it| matches!(it.event, Event::Prints(_)));
    let is_for_result = is_printing(done) && !is_printing(due);
    let did = match did.is_empty() {
        true if is_printing(due) => "printed nothing".into(),
        true => "raised no exception".into(),
        false => did.join(" and "),
    };
    let must = if must.is_empty() { "not raise anything".into() } else { must.join(" and ") };
    let advice = if is_for_result { " Printing a value does not return it." } else { "" };
    (
        format!("`{text}` {did}; it must {must}.{advice}"),
        is_for_result.then_some("prints-for-returning"),
    )
}

fn argument(function: Option<(usize, &crate::calls::Function)>, place: usize) -> String {
    let name = function
        .and_then(|(_, it)| it.parameters.get(place.checked_sub(1)?))
        .filter(|it| !it.name.is_empty());
    name.map_or(format!("argument {place}"), |it| format!("`{}`", it.name))
}
