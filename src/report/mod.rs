//! A check's result in each output format. Nothing here runs a program.
