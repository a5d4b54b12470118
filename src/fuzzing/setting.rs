//! Arbitrary readings and mistakes.

use arbitrary::Arbitrary;

use crate::assignment::Assignment;
use crate::assignment::layout::Layout;
use crate::assignment::model::Model;
use crate::builtin;

#[derive(Debug, Default, Arbitrary)]
pub struct Setting {
    /// The digits of a number in mixed radix, one for each reading.
    readings: u16,
    mistakes: [u8; 3],
    further_mistakes: u8,
}

impl Setting {
    pub fn assignment(&self, name: &str) -> Box<dyn Assignment> {
        let defaults = builtin::named(name, &[]).expect("the name is built in");
        let mut digits = usize::from(self.readings);
        let mut settings = Vec::new();
        for choice in defaults.readings().choices() {
            let values = choice.reading.values;
            let value = values.get(digits % (values.len() + 1)).unwrap_or(&"open");
            digits /= values.len() + 1;
            settings.push(format!("{}={value}", choice.reading.name));
        }
        builtin::named(name, &settings).expect("each listed value can be chosen")
    }

    /// One to three indices into the model's catalogue.
    pub fn mistakes(&self, model: &dyn Model) -> Vec<usize> {
        let known = model.mistakes().len();
        let count = 1 + usize::from(self.further_mistakes) % self.mistakes.len();
        self.mistakes[..count].iter().map(|&index| usize::from(index) % known).collect()
    }
}

pub fn predict(model: &dyn Model, input: &str, mistakes: &[usize]) -> String {
    model.predict(input, mistakes, &Layout::standard(model.slots()))
}
