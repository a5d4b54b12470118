//! Reference and model must agree on structured inputs, under any readings.

use arbitrary::Unstructured;

use super::inputs::{Input, Scenarios, Script, Tree};
use super::setting::{Setting, predict};
use crate::report;

/// Tracing and explaining a longer input would take most of the time from the comparison.
const MOST_EXPLAINED: usize = 250;

pub fn tritree_model(data: &[u8]) {
    assert_agreement::<Script>(data);
}

pub fn plates_model(data: &[u8]) {
    assert_agreement::<Scenarios>(data);
}

pub fn nary_model(data: &[u8]) {
    assert_agreement::<Tree>(data);
}

fn assert_agreement<I: Input>(data: &[u8]) {
    let Ok((setting, input)) = Unstructured::new(data).arbitrary::<(Setting, I)>() else { return };
    let (assignment, input) = (setting.assignment(I::ASSIGNMENT), input.text());
    let context = || format!("on {input:?} under {:?}", assignment.readings().settings());
    let answer = match assignment.solve(input.as_bytes()) {
        Ok(answer) => answer,
        Err(_) if assignment.readings().is("wide-integers", "refuse") => return,
        Err(refusal) => panic!("{refusal} {}", context()),
    };
    let model = assignment.model().expect("built-in assignments have models");
    let expected = String::from_utf8(answer.output).expect("text in, text out");
    assert_eq!(predict(model, &input, &[]), expected, "{}", context());

    if input.len() > MOST_EXPLAINED {
        return;
    }
    for rule in assignment.trace(&input).expect("what is solved can be traced").rules() {
        let is_listed = assignment.rubric().rule(rule).is_some();
        assert!(is_listed, "the unknown rule {rule} is traced {}", context());
    }
    report::text::steps(&model.explain(&input).expect("what is solved can be explained"));
    model.draw(&input);
    predict(model, &input, &setting.mistakes(model));
}
