//! The bodies of the fuzz targets. Each panics when its property is broken.
//!
//! This module is no promise: it is public only so that `fuzz/` and the tests can reach it, and may
//! change in any release.

mod agreement;
mod calls;
mod class;
mod description;
mod inputs;
mod parsers;
mod reports;
mod round_trip;
mod setting;
mod shrinking;

pub use agreement::{nary_model, plates_model, tritree_model};
pub use calls::calls;
pub use description::description;
pub use parsers::parsers;
pub use reports::reports;
pub use round_trip::{nary_bytes, plates_bytes, tritree_bytes};
pub use shrinking::shrinker;
