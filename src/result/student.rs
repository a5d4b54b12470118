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
    /// When the graded attempt was handed in, in ISO 8601, if the download says.
    pub submitted: Option<String>,
    /// The course site whose pattern the entry's name follows.
    pub site: Option<String>,
    /// How the path of a feedback file must start for that site to deliver it.
    pub return_to: Option<String>,
    /// Whether intake had to choose among attempts or copies.
    pub several_versions: bool,
    /// What intake did, such as which attempt it took: a sentence each.
    pub notes: Vec<String>,
    /// A hash of the graded files, to notice a resubmission.
    pub submission_hash: String,
    /// A hash of all that bears on the marks, to notice changed settings.
    pub settings_hash: String,
}
