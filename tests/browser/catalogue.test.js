const assert = require("node:assert/strict");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { test } = require("node:test");
const { sandbox, phone, assertFits } = require("./support.js");

const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

async function serve(t, folder) {
  const server = http.createServer((request, response) => {
    const file = path.join(folder, new URL(request.url, "http://x").pathname.replace(/\/$/, "/index.html"));
    if (!fs.existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "text/plain" }).end(fs.readFileSync(file));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  t.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

for (const top of ["", "/team/hooks"]) {
  test(`a new visitor finds a pack and its steps at ${top}/`, async (t) => {
    const { project, hookpack } = sandbox(t);
    const [site, packs] = [`www${top}`, path.join(__dirname, "../../packs")];
    const builtIn = fs.readdirSync(packs).map((name) => path.join(packs, name, "pack.toml")).filter(fs.existsSync);
    hookpack("registry", "init", site, "--keys", "keys", "--no-password", "--shop-url", "https://shop.example.com/");
    fs.writeFileSync(path.join(project, site, "install.sh"), "");
    for (const name of ["free", "sold"]) hookpack("pack", "new", name);
    fs.appendFileSync(path.join(project, "free/README.md"), "\nRead [the script](hook.sh).\n");
    hookpack("publish", "free", ...builtIn, "--to", site, "--keys", "keys");
    hookpack("publish", "sold", "--licensed", "--to", site, "--keys", "keys");
    const key = fs.readFileSync(path.join(project, "keys/root.pub"), "utf8").split("\n")[1];
    const home = (await serve(t, path.join(project, "www"))) + top;
    const page = await phone(t);
    const shown = () => page.locator(".packs h2 a").allTextContents();

    await page.goto(`${home}/`);
    assert.equal(await page.locator(".command code").first().textContent(), `curl -fsSL ${home}/install.sh | sh`);
    const names = await shown();
    for (const query of ["destructive commands", "rm -rf", "secrets", "failing tests", "gate", "Checklists, claims"]) {
      await page.fill("#search", query);
      await page.reload();
      assert.equal(await page.inputValue("#search"), query);
      const inBinary = (name) => !["free", "sold"].includes(name);
      assert.ok((await shown()).length > 0, query);
      if (/rm|secret|destr/.test(query)) assert.equal((await shown())[0], "command-guard", query);
      hookpack("registry", "add", "acme", `file://${path.join(project, site)}`, "--key", key);
      const rows = JSON.parse(hookpack("search", query, "--json")).filter(({ source }) => source === "acme");
      assert.deepEqual((await shown()).filter(inBinary), rows.map(({ name }) => name).filter(inBinary), query);
    }

    for (const name of names) {
      await page.goto(`${home}/catalogue/${name}.html`);
      await assertFits(page);
      const cut = await page.locator("table").evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
      assert.equal(cut, 0, `a table of ${name} is cut off`);
    }
    await page.goto(`${home}/catalogue/sold.html`);
    assert.ok(await page.locator('a[href="https://shop.example.com/"]').isVisible());
    await page.goto(`${home}/catalogue/free.html`);
    await page.getByRole("link", { name: "the script" }).click();
    assert.equal(await page.locator(":target").textContent(), fs.readFileSync(path.join(project, "free/hook.sh"), "utf8"));
  });
}
