// A temporary home to run hookpack in, and a browser whose page fails the test on any error.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { chromium } = require("playwright-core");

function sandbox(t) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "hookpack-"));
  t.after(() => fs.rmSync(root, { recursive: true }));
  const project = path.join(root, "project");
  fs.mkdirSync(project);
  const PATH = path.dirname(process.env.HOOKPACK) + path.delimiter + process.env.PATH;
  const env = { HOME: root, HOOKPACK_HOME: path.join(root, "hookpack"), CLAUDE_PROJECT_DIR: project, PATH };
  const run = (program, args, input) => execFileSync(program, args, { cwd: project, env, input, encoding: "utf8", stdio: "pipe" });
  return { project, run, hookpack: (...args) => run("hookpack", args) };
}

async function phone(t) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  t.after(async () => {
    await browser.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

async function assertFits(page) {
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 360, `${page.url()} is too wide`);
}

module.exports = { sandbox, phone, assertFits };
