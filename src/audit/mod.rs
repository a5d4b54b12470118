//! What a teacher's assignment or corpus is worth.

pub mod corpus;
pub mod oddities;
pub mod soundness;
pub mod strength;
