#!/usr/bin/env node
// Starts the native binary for `npx hookpack` and `bunx hookpack`. Hooks never come through here.
"use strict";

const { spawn } = require("node:child_process");

/** @type {NodeJS.Signals[]} */
const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * @param {string} message
 * @param {string} hint
 * @returns {never}
 */
function fail(message, hint) {
  console.error(`error: ${message}\nhint: ${hint}`);
  process.exit(1);
}

/** @returns {string} */
function findBinary() {
  const name = `@hookpack/${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "hookpack.exe" : "hookpack";
  try {
    return require.resolve(`${name}/${file}`);
  } catch {
    return fail(
      `the package ${name}, with hookpack's binary for this platform, is not installed`,
      "install hookpack again with optional dependencies; if there is no such package, build it from source with cargo",
    );
  }
}

const binary = findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
for (const signal of FORWARDED) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`, "install hookpack again"));
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 1;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
