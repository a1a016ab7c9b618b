// Prints the report of fullcircle-pinned built for wasm32: node pinned.mjs FILE.wasm
import { readFileSync } from "node:fs";

// No imports, so none of the host's arithmetic can take part.
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {});
const start = instance.exports.fullcircle_pinned_report() >>> 0;
// Only after the call, because memory that grows gets a new buffer.
const bytes = new Uint8Array(instance.exports.memory.buffer, start);
const report = new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
console.log(report);
process.exitCode = report.endsWith("\nevery run matches") ? 0 : 1;
