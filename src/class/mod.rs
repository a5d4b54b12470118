//! Grading a class: intake, the results folder and gradebooks.
