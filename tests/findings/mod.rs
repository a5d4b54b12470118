//! What `check` makes of faulty programs: findings, diagnoses and scores.

mod corpora;
mod faults;
mod reports;
mod scores;

use crate::common::findings::{c_subject, check_c, findings, groups};
