// @ts-check
// Runs the match's WebAssembly build, and prints the report that it leaves in its memory.
// Usage: node run.mjs MODULE.wasm

import { readFileSync } from "node:fs";

/** @type {string} What `report` in main.rs puts before the text. */
const MARK = "REPORT:";

/**
 * @param {WebAssembly.Memory} memory
 * @returns {string}
 */
function readReport(memory) {
  const bytes = Buffer.from(memory.buffer);
  const mark = bytes.indexOf(MARK);
  if (mark < 0) throw new Error("the module left no report");
  return bytes.toString("utf8", mark + MARK.length, bytes.indexOf(0, mark));
}

// It is given no imports, so gas can need nothing from its surroundings.
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const main = /** @type {(argc: number, argv: number) => number} */ (instance.exports.main);
const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
try {
  process.exitCode = main(0, 0);
} finally {
  // After a panic, the report is its message.
  process.stdout.write(readReport(memory));
}
