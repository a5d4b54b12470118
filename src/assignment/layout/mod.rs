//! The fixed texts of an output, such as separators and messages.
//!
//! A slip in one of them spoils nearly every case. Reading the program's own texts off a few runs
//! lets the check report the slip once and judge everything else as if it were not there.

pub mod fit;

/// A place in the output where a fixed text goes. The statement's text may be empty.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    /// Completes "The program writes X ...", as in "between the payloads of a level".
    pub place: &'static str,
    pub text: &'static str,
    pub rule: &'static str,
    /// A message that is missing altogether is a fault of logic, not of layout.
    pub is_message: bool,
}

/// Inputs that together settle some slots, given the slots of the calibrations before them.
/// They use each slot more than once where they can, and data that no fixed text would contain.
#[derive(Debug, Clone, Copy)]
pub struct Calibration {
    /// Indices into the model's slots.
    pub slots: &'static [usize],
    pub inputs: &'static [&'static str],
    /// If no texts fit this one, the fault is not in the layout, and none is assumed.
    pub essential: bool,
}

/// A text for each slot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout(pub Vec<String>);

impl Layout {
    pub fn standard(slots: &[Slot]) -> Self {
        Self(slots.iter().map(|slot| slot.text.to_owned()).collect())
    }
}

impl std::ops::Index<usize> for Layout {
    type Output = str;

    fn index(&self, slot: usize) -> &str {
        &self.0[slot]
    }
}
