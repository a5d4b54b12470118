//! Realistic mistakes, each as a change to the model's steps. They are tables, laid out by hand.

#[rustfmt::skip]
mod changing;
#[rustfmt::skip]
mod picking;
#[rustfmt::skip]
mod printing;
#[rustfmt::skip]
mod reading;

use super::model::Steps;
use crate::assignment::model::Catalogued;

type Entry = Catalogued<Steps>;

pub fn catalogue() -> impl Iterator<Item = &'static Entry> {
    [reading::ALL, picking::ALL, changing::ALL, printing::ALL].into_iter().flatten()
}
