//! The fixed texts of the output.

use crate::assignment::layout::{Calibration, Slot};

pub const START: usize = 0;
pub const TREE_START: usize = 1;
pub const TREE_END: usize = 2;
pub const END: usize = 3;
pub const LEVEL_END: usize = 4;
pub const SEPARATOR: usize = 5;
pub const REFUSAL: usize = 6;
pub const ERROR: usize = 7;

#[rustfmt::skip]
pub const SLOTS: &[Slot] = &[
    Slot { place: "at the start of its output", text: "", rule: "print.line-end", is_message: false },
    Slot { place: "before the root", text: "", rule: "print.line-end", is_message: false },
    Slot { place: "after the last level of a tree", text: "\n", rule: "print.line-end", is_message: false },
    Slot { place: "at the end of its output", text: "", rule: "print.line-end", is_message: false },
    Slot { place: "between two levels", text: "\n", rule: "print.line-end", is_message: false },
    Slot { place: "between the payloads of a level", text: " ; ", rule: "print.separator", is_message: false },
    Slot { place: "when the place for an Add is taken", text: "Add operation not possible.\n", rule: "add.occupied", is_message: true },
    Slot { place: "for an invalid line", text: "Input error.\n", rule: "syntax.stop", is_message: true },
];

pub const CALIBRATIONS: &[Calibration] = &[
    Calibration {
        slots: &[START, END, TREE_START, TREE_END],
        inputs: &["Print()\n", "Print()\nPrint()\nPrint()\n"],
        essential: true,
    },
    Calibration {
        slots: &[LEVEL_END],
        inputs: &["AddL(root,qx)\nPrint()\n", "AddL(root,zq)\nAddL(zq,jv)\nAddL(jv,wk)\nPrint()\n"],
        essential: true,
    },
    Calibration {
        slots: &[SEPARATOR],
        inputs: &[
            "AddL(root,qx)\nAddM(root,zq)\nPrint()\n",
            "AddL(root,jv)\nAddM(root,wk)\nAddR(root,xj)\nPrint()\n",
        ],
        essential: false,
    },
    Calibration {
        slots: &[REFUSAL],
        inputs: &[
            "AddL(root,qx)\nAddL(root,qx)\nPrint()\n",
            "AddR(root,zq)\nAddR(root,zq)\nAddR(root,zq)\n",
        ],
        essential: false,
    },
    Calibration {
        slots: &[ERROR],
        inputs: &["Print()\nqx\n", "AddL(root)\n", "DelL(root\n"],
        essential: false,
    },
];
