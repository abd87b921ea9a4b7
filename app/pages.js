// @ts-check
// What the pages gain from a script. Every form works without it.

/** Parameters that confirm the last form, and so must not survive a reload. */
const CONFIRMATIONS = ["done", "ruled"];
const IMPORT_POLL_MS = 1000;
const PREVIEW_PAUSE_MS = 200;

/** Set from a form's submission until the next page, so that a second key press rules on nothing unseen. */
let isLeaving = false;

/**
 * @template {Element} T
 * @param {new () => T} kind
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {T[]}
 */
function all(kind, selector, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((element) => (element instanceof kind ? [element] : []));
}

/** @param {string} html */
function parsed(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

/** Also makes a reload fetch the page, rather than send its form again. */
function tidyAddress() {
  const url = new URL(location.href);
  for (const name of CONFIRMATIONS) url.searchParams.delete(name);
  url.hash = url.hash.startsWith("#proposal-") ? "" : url.hash;
  history.replaceState(null, "", url);
}

function showLocalTimes() {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of all(HTMLTimeElement, "time")) time.textContent = format.format(new Date(time.dateTime));
}

function offerCopying() {
  for (const button of all(HTMLButtonElement, "[data-copy]")) {
    const [input] = all(HTMLInputElement, `#${button.dataset.copy}`);
    if (!input) continue;
    button.hidden = false;
    input.addEventListener("focus", () => input.select());
    button.addEventListener("click", async () => {
      input.select();
      // Without HTTPS there is no clipboard object.
      const copied = await navigator.clipboard?.writeText(input.value).then(() => true, () => false);
      button.textContent = copied || document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    });
  }
}

function guardSubmissions() {
  addEventListener("pageshow", () => (isLeaving = false));
  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented || !(event.target instanceof HTMLFormElement) || event.target.method !== "post") return;
    const warning = event.submitter?.dataset.confirm;
    if (isLeaving || (warning && !confirm(warning))) return event.preventDefault();
    isLeaving = true;
    // Someone who stops the load stays on this page, and must be able to try again.
    setTimeout(() => (isLeaving = false), 8000);
  });
}

/** The keys work while the focus is in the queue, on the proposal that holds it. @param {HTMLElement} queue */
function ruleByKeys(queue) {
  const cards = all(HTMLElement, ".proposals > li", queue);
  const resumed = location.hash.startsWith("#proposal-") ? (cards.find(({ id }) => `#${id}` === location.hash) ?? cards.at(-1)) : cards[0];
  if (!document.querySelector("[role=alert]")) (resumed ?? queue).focus();
  queue.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isLeaving) return;
    // On a layout without Latin letters, a key stands for the letter in its place.
    const key = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : /^Key(.)$/.exec(event.code)?.[1];
    if (!key) return;
    const position = cards.findIndex((card) => card.contains(document.activeElement));
    const scope = key === "U" ? queue : cards[position];
    if (key === "J" || key === "K") cards[position + (key === "J" ? 1 : -1)]?.focus();
    else if (scope && !event.repeat) all(HTMLElement, `[aria-keyshortcuts="${key}"]`, scope)[0]?.click();
  });
}

/** The server works the preview out, with the code that exports use. @param {HTMLElement} preview */
function previewParts(preview) {
  const form = preview.closest("form");
  let latest = 0;
  form?.addEventListener("input", async () => {
    const turn = ++latest;
    await new Promise((resume) => setTimeout(resume, PREVIEW_PAUSE_MS));
    if (turn !== latest) return;
    const body = new URLSearchParams([...new FormData(form), ["do", "preview"]].map(([name, value]) => [String(name), String(value)]));
    const page = parsed(await fetch(location.href, { method: "POST", body }).then((reply) => reply.text(), () => ""));
    if (turn !== latest) return;
    preview.replaceChildren(...(page.querySelector("[data-preview]")?.childNodes ?? ["The preview is out of reach."]));
    const rows = form.querySelector(".part-rows");
    rows?.append(...all(HTMLElement, ".part-rows > div", page).slice(rows.children.length));
  });
}

/** Rows move without being saved, and there is always an empty one at the end. @param {HTMLElement} list */
function arrangeLabels(list) {
  const blank = list.lastElementChild?.cloneNode(true);
  list.addEventListener("input", (event) => {
    if (blank && event.target instanceof Node && list.lastElementChild?.contains(event.target)) list.append(blank.cloneNode(true));
  });
  for (const arrow of all(HTMLButtonElement, "[data-move]", list)) {
    arrow.addEventListener("click", (event) => {
      event.preventDefault();
      const row = arrow.closest("li");
      // Moving the neighbour leaves the focus where it is.
      if (arrow.dataset.move === "up" && row?.previousElementSibling) row.after(row.previousElementSibling);
      else if (arrow.dataset.move === "down" && row?.nextElementSibling && row.nextElementSibling !== list.lastElementChild) {
        row.before(row.nextElementSibling);
      }
    });
  }
}

/** @param {HTMLFormElement} form */
function importWithProgress(form) {
  const [bar, status, button] = [form.querySelector("progress"), form.querySelector("[role=status]"), form.querySelector("button")];
  if (!bar || !status || !button) return;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const request = new XMLHttpRequest();
    const isRunning = () => request.readyState !== XMLHttpRequest.DONE;
    [button.disabled, bar.hidden, bar.value, status.textContent] = [true, false, 0, "Uploading…"];
    request.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = total ? loaded / total : 0));
    request.upload.addEventListener("load", async () => {
      bar.removeAttribute("value");
      status.textContent = "Importing…";
      while (isRunning()) {
        await new Promise((resume) => setTimeout(resume, IMPORT_POLL_MS));
        const line = isRunning() && (await importedSoFar(form.dataset.batches ?? ""));
        if (line && isRunning()) status.textContent = line;
      }
    });
    request.addEventListener("loadend", () => {
      [button.disabled, bar.hidden] = [false, true];
      const main = parsed(request.responseText).querySelector("main:has(form.import)");
      if (main) return showImportOutcome(main, request.status >= 400 ? form : undefined);
      status.textContent = request.status
        ? "The import was not accepted. Your sign-in may have ended: reload the page."
        : "No answer came. If you have changed a file, choose it again. It is safe to import again.";
    });
    request.open("POST", location.pathname);
    request.send(new FormData(form));
  });
}

/** @param {string} address */
async function importedSoFar(address) {
  /** @type {{ released: boolean, documents: number, units: number }[]} */
  const batches = await fetch(address).then((reply) => (reply.ok ? reply.json() : []), () => []);
  const batch = batches.find(({ released }) => !released);
  return batch && `Importing… ${batch.documents.toLocaleString("en")} documents, ${batch.units.toLocaleString("en")} units so far`;
}

/**
 * @param {Element} main
 * @param {HTMLFormElement} [refused] Its files stay chosen, which a server cannot arrange.
 */
function showImportOutcome(main, refused) {
  document.querySelector("main")?.replaceWith(main);
  const files = refused?.querySelector("[type=file]");
  if (files) main.querySelector("[type=file]")?.replaceWith(files);
  all(HTMLFormElement, "form.import").forEach(importWithProgress);
  all(HTMLElement, "[autofocus]")[0]?.focus();
}

all(HTMLElement, "[data-queue]").forEach(ruleByKeys);
all(HTMLElement, "[data-preview]").forEach(previewParts);
all(HTMLElement, ".label-rows").forEach(arrangeLabels);
all(HTMLFormElement, "form.import").forEach(importWithProgress);
guardSubmissions();
offerCopying();
showLocalTimes();
tidyAddress();
