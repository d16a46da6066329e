// @ts-check
// Search, copy buttons and this registry's address. The pages read well without any of it.
"use strict";

/** A static folder cannot know where it will be served from. */
function showAddress() {
  const root = new URL(document.documentElement.dataset.root ?? "./", location.href);
  for (const slot of document.querySelectorAll(".command .url")) {
    const address = (root.href + (slot.getAttribute("data-file") ?? "")).replace(/\/$/, "");
    slot.textContent = /^[\w:/.%-]+$/.test(address) ? address : `'${address.replaceAll("'", "%27")}'`;
  }
}

/** On a narrow screen, each cell of a table shows its column's heading. */
function labelCells() {
  for (const cell of document.querySelectorAll("td")) {
    const heading = cell.closest("table")?.rows[0]?.cells[cell.cellIndex]?.textContent;
    if (heading) cell.dataset.column = heading;
  }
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

/**
 * In lower case and in the singular.
 * @param {string} text
 */
function words(text) {
  /** @param {string} word */
  const singular = (word) => word.replace(/ies$/, "y").replace(/(?<=ch|sh|ss|x)es$|(?<!s)s$/, "");
  return (text.toLowerCase().match(/[\p{Alphabetic}\p{N}]+/gu) ?? []).map((word) => (word.length > 3 ? singular(word) : word));
}

/** @typedef {{item: Element, name: string, description: string, places: [string[], number][]}} Listing */

/**
 * @param {Element} item
 * @returns {Listing}
 */
function listing(item) {
  const name = item.querySelector("a")?.textContent ?? "";
  const description = item.querySelector("p")?.textContent?.toLowerCase() ?? "";
  /** @param {string} place */
  const terms = (place) => words(item.getAttribute(`data-${place}`) ?? "");
  return { item, name, description, places: [[words(name), 8], [terms("keywords"), 6], [words(description), 4], [terms("readme"), 1]] };
}

/**
 * The same order as `hookpack search` gives; search.rs explains it.
 * @param {string} query
 * @param {Listing[]} packs
 */
function rank(query, packs) {
  const text = query.trim().toLowerCase();
  if (packs.some(({ name }) => name.includes(text))) {
    return packs.filter(({ name, description }) => name.includes(text) || description.includes(text));
  }
  const scored = packs.map((pack) => ({ pack, score: Number(pack.description.includes(text)) }));
  for (const word of words(query)) {
    const weights = packs.map(({ places }) => places.find(([own]) => own.some((each) => each.startsWith(word)))?.[1] ?? 0);
    const holders = Math.max(1, weights.filter(Boolean).length);
    scored.forEach((entry, place) => (entry.score += weights[place] / holders));
  }
  return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ pack }) => pack);
}

/**
 * @param {HTMLInputElement} input
 * @param {Element} list
 */
function enableSearch(input, list) {
  const count = document.getElementById("count");
  const packs = [...list.children].map(listing);
  const show = () => {
    const found = rank(input.value, packs);
    list.replaceChildren(...found.map(({ item }) => item));
    if (count) count.textContent = found.length ? `${found.length} pack${found.length > 1 ? "s" : ""}` : "No match";
  };
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", () => {
    show();
    history.replaceState(null, "", input.value ? `?${new URLSearchParams({ q: input.value })}` : location.pathname);
  });
  input.parentElement?.removeAttribute("hidden");
  show();
}

showAddress();
labelCells();
if (navigator.clipboard) document.querySelectorAll("button").forEach(enableCopy);
const search = document.getElementById("search");
const list = document.querySelector(".packs");
if (search instanceof HTMLInputElement && list) enableSearch(search, list);
