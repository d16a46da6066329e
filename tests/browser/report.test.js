const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { sandbox, phone, assertFits } = require("./support.js");

test("the report's page shows each step's diff as text, and loads nothing", async (t) => {
  const { project, run, hookpack } = sandbox(t);
  const markup = `</pre><img src=x onerror="document.title='run'"><script>document.title='run'</script>`;
  run("git", ["init", "--quiet"]);
  hookpack("install", "undo");
  const fire = (hook_event_name, fields) =>
    run("hookpack", ["hook", "undo"], JSON.stringify({ hook_event_name, session_id: "night", cwd: project, ...fields }));
  const call = { tool_name: "Bash", tool_use_id: "1", tool_input: { command: `make # ${markup}` } };
  fire("UserPromptSubmit", { prompt: markup });
  fire("PreToolUse", call);
  fs.writeFileSync(path.join(project, "<b>.txt"), `${markup}\n`);
  fire("PostToolUse", { ...call, tool_response: { stdout: "" } });
  fire("Stop", {});
  hookpack("report", "--html", "../report.html");

  const page = await phone(t);
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const address = `file://${path.join(project, "../report.html")}`;
  await page.goto(address);
  assert.equal(await page.locator("h2").textContent(), `unchecked ${markup}`);
  await page.getByText("added <b>.txt").click();
  assert.ok(await page.getByText(`+${markup}`).isVisible());
  assert.equal(await page.title(), "hookpack report");
  assert.deepEqual(requests, [address]);
  await assertFits(page);
});
