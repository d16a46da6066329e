// @ts-check
// Search, copy buttons and this registry's address. The pages read well without any of it.
"use strict";

/** A static folder cannot know where it will be served from. */
function showAddress() {
  const root = new URL(document.documentElement.dataset.root ?? "./", location.href);
  const address = root.href.replace(/\/$/, "");
  const quoted = /^[\w:/.%-]+$/.test(address) ? address : `'${address.replaceAll("'", "%27")}'`;
  for (const slot of document.querySelectorAll(".command .url")) slot.textContent = quoted;
}

/** @param {HTMLButtonElement} button */
function enableCopy(button) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const command = button.previousElementSibling?.textContent ?? "";
    button.textContent = await navigator.clipboard.writeText(command).then(
      () => "Copied",
      () => "Failed",
    );
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

/** @param {HTMLInputElement} input */
function enableSearch(input) {
  const count = document.getElementById("count");
  const packs = [...document.querySelectorAll("li")].map((item) => ({
    item,
    text: (item.textContent ?? "").toLowerCase(),
  }));
  const filter = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const { item, text } of packs) item.hidden = !words.every((word) => text.includes(word));
    const shown = packs.filter(({ item }) => !item.hidden).length;
    if (count) count.textContent = shown ? `${shown} pack${shown > 1 ? "s" : ""}` : "No match";
  };
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", filter);
  input.parentElement?.removeAttribute("hidden");
  filter();
}

showAddress();
if (navigator.clipboard) document.querySelectorAll("button").forEach(enableCopy);
const search = document.getElementById("search");
if (search instanceof HTMLInputElement) enableSearch(search);
