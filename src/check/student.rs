//! Who handed a program in, as a report records it. Its JSON form is a contract: add keys, never rename.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    /// Unique in the class and safe as a file name: the STUDENT of `results/STUDENT.json`.
    pub key: String,
    pub name: String,
    /// The course site's identifiers for matching a gradebook, such as a user id or an e-mail address.
    pub ids: Vec<String>,
    /// The other members of a group submission.
    pub partners: Vec<Student>,
    pub late: bool,
    /// What intake did, such as which attempt it took: a sentence each.
    pub notes: Vec<String>,
    /// A hash of the graded files, to notice a resubmission.
    pub submission_hash: String,
    /// A hash of all that bears on the marks, to notice changed settings.
    pub settings_hash: String,
}
