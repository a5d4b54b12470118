// A right solution of tritree (model-written). Every operation walks the tree level by level.
"use strict";

const SLOTS = { L: 0, M: 1, R: 2 };
const node = (text) => ({ text, children: [null, null, null] });
const root = node("root");
const output = [];

function levels() {
  const all = [];
  for (let level = [root]; level.length; level = level.flatMap((it) => it.children.filter(Boolean))) all.push(level);
  return all;
}

function deepest(text) {
  return levels().map((level) => level.filter((it) => it.text === text)).filter((found) => found.length).pop() ?? [];
}

/** Returns whether the line is valid. */
function run(line) {
  const pair = /^(Add[LMR]|Exchange)\(([^,]*,*),(.+)\)$/.exec(line);
  const del = /^Del([LMR])\((.+)\)$/.exec(line);
  if (/[\x00-\x20\x7f]/.test(line)) return false;
  if (line === "Print()") {
    for (const level of levels()) output.push(level.map((it) => it.text).join(" ; "));
  } else if (del) {
    const [owner] = deepest(del[2]);
    if (owner) owner.children[SLOTS[del[1]]] = null;
  } else if (pair && pair[2] && pair[3][0] !== ",") {
    const [, name, a, b] = pair;
    const rest = b.replace(/^\$/, "");
    if (name === "Exchange") {
      for (const it of levels().flat()) if (it.text === a) it.text = rest === b ? b : a + rest;
      return true;
    }
    const [parent, slot] = [deepest(a).pop(), SLOTS[name[3]]];
    if (!parent) return true;
    if (!parent.children[slot]) parent.children[slot] = node(rest);
    else if (rest !== b) parent.children[slot].text = rest;
    else output.push("Add operation not possible.");
  } else {
    return false;
  }
  return true;
}

const lines = require("fs").readFileSync(0, "latin1").split(/\r?\n/);
if (lines[lines.length - 1] === "") lines.pop();
if (!lines.every(run)) output.push("Input error.");
process.stdout.write(output.map((line) => `${line}\n`).join(""), "latin1");
process.exit(0);
