// @ts-check
// What the pages gain from a script. Every form works without it.

/** Parameters that confirm the last form, and so must not survive a reload. */
const CONFIRMATIONS = ["done", "ruled"];
const IMPORT_POLL_MS = 1000;
const PREVIEW_PAUSE_MS = 200;
const LIVE_POLL_MS = 4000;
const LIVE_PATIENCE_MS = 10_000;

/** Set from a form's submission until the next page, so that a second key press rules on nothing unseen. */
let isLeaving = false;
/** Fields that have been typed in, which a live page leaves alone. @type {Set<Node>} */
const edited = new Set();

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

/** @param {ParentNode} [within] */
function showLocalTimes(within = document) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of all(HTMLTimeElement, "time", within)) time.textContent = format.format(new Date(time.dateTime));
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

/** Fetches the page again every few seconds, and brings each element with an id and `data-live` up to date. */
function keepLive() {
  const [first] = all(HTMLElement, "[id][data-live]");
  if (!first) return;
  const [control, sign, button] = [document.createElement("div"), document.createElement("span"), document.createElement("button")];
  [control.className, sign.ariaLive, button.className, button.type] = ["live-control", "polite", "button quiet", "button"];
  control.append(sign, button);
  const heading = document.querySelector(".page-heading");
  if (heading) heading.append(control);
  else first.before(control);

  let [isPaused, isFetching, trouble, updated, timer] = [sessionStorage.getItem("paused") === "true", false, "", new Date(), 0];
  const show = () => {
    const asOf = `Showing ${updated.toLocaleTimeString(undefined, { timeStyle: "short" })}.`;
    const words = isPaused ? `Paused. ${asOf}` : trouble ? `${trouble} ${asOf}` : "Live";
    if (sign.textContent !== words) sign.textContent = words;
    control.dataset.state = isPaused ? "paused" : trouble ? "failed" : "live";
    button.textContent = isPaused ? "Resume updates" : "Pause updates";
  };
  const refresh = async () => {
    clearTimeout(timer);
    if (isPaused || isFetching || document.hidden) return;
    isFetching = true;
    const page = await fetchAgain();
    isFetching = false;
    if (isPaused) return;
    trouble = typeof page === "string" ? page : "";
    if (typeof page !== "string" && !isLeaving) {
      showLocalTimes(page);
      for (const shown of all(HTMLElement, "[id][data-live]")) {
        const fresh = page.getElementById(shown.id);
        if (fresh) update(shown, fresh);
      }
      updated = new Date();
    }
    show();
    timer = window.setTimeout(refresh, LIVE_POLL_MS);
  };
  button.addEventListener("click", () => {
    isPaused = !isPaused;
    sessionStorage.setItem("paused", String(isPaused));
    show();
    void refresh();
  });
  document.addEventListener("input", ({ target }) => target instanceof Node && edited.add(target));
  document.addEventListener("visibilitychange", refresh);
  timer = window.setTimeout(refresh, LIVE_POLL_MS);
  show();
}

/** @returns {Promise<Document | string>} The page as it is now, or why it cannot be had. */
async function fetchAgain() {
  try {
    const reply = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(LIVE_PATIENCE_MS) });
    if (reply.status === 401 || new URL(reply.url).pathname === "/sign-in") return "Your sign-in has ended: reload the page.";
    if (reply.status >= 500) return "The server has a fault. Trying again.";
    const page = parsed(await reply.text());
    return reply.ok && page.querySelector("[id][data-live]") ? page : "This page has changed: reload it.";
  } catch {
    return "The server cannot be reached. Trying again.";
  }
}

/**
 * Changes only what differs, so that the focus, a selection and a scroll position stay where they are.
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) return void (shown.nodeValue = fresh.nodeValue);
  if (shown.matches("form, input, select, textarea") && isInUse(shown)) return;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  /** @type {Map<string, ChildNode[]>} */
  const unused = new Map();
  for (const node of shown.childNodes) {
    const key = identity(node);
    if (!unused.get(key)?.push(node)) unused.set(key, [node]);
  }
  const pairs = [...fresh.childNodes].map((node) => ({ node, old: unused.get(identity(node))?.shift() }));
  const gone = new Set([...unused.values()].flat());
  for (const node of gone) if (!(node instanceof Element && isInUse(node))) node.remove();
  let next = shown.firstChild;
  for (const { node, old } of pairs) {
    while (next && gone.has(next)) next = next.nextSibling;
    // Moving an element takes the focus from it, so the others move around it.
    if (old === next || old?.contains(document.activeElement)) next = old?.nextSibling ?? null;
    else shown.insertBefore(old ?? node, next);
    if (old) update(old, node);
  }
}

/** What tells a node from its siblings while its numbers change. @param {Node} node */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  if (node.id) return `#${node.id}`;
  const title = node.querySelector(":scope > :is(h2, h3, figcaption)")?.textContent?.replaceAll(/[\d,.]+/g, "");
  const entry = node.matches("tr, li, form") && (node.querySelector("[name=form]")?.getAttribute("value") ?? node.querySelector("[href]")?.getAttribute("href"));
  return `${node.nodeName} ${node.classList[0]} ${title || entry || ""}`;
}

/** Whether it holds the focus, something typed, or the reason why its form was refused. @param {Element} element */
function isInUse(element) {
  const isEdited = [...edited].some((field) => element.contains(field));
  return isEdited || element.contains(document.activeElement) || element.querySelector("[role=alert]") !== null;
}

all(HTMLElement, "[data-queue]").forEach(ruleByKeys);
all(HTMLElement, "[data-preview]").forEach(previewParts);
all(HTMLElement, ".label-rows").forEach(arrangeLabels);
all(HTMLFormElement, "form.import").forEach(importWithProgress);
guardSubmissions();
keepLive();
offerCopying();
showLocalTimes();
tidyAddress();
