// @ts-check
// What the pages gain from a script. Every form works without it.

/** Parameters that confirm the last form, and so must not survive a reload. */
const CONFIRMATIONS = ["done", "ruled"];
const JOB_POLL_MS = 700;
const PREVIEW_PAUSE_MS = 200;
const TYPING_PAUSE_MS = 700;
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
    const page = await postForPreview(form);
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

/** Sends the files as soon as they are chosen, and goes on to their preview. @param {HTMLFormElement} form */
function uploadWithProgress(form) {
  const [bar, status] = [form.querySelector("progress"), form.querySelector("[role=status]")];
  if (!bar || !status) return;
  /** @type {XMLHttpRequest | undefined} */
  let latest;
  form.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || !target.files?.length) return;
    latest?.abort();
    const request = (latest = new XMLHttpRequest());
    [bar.hidden, bar.value, status.textContent] = [false, 0, "Uploading…"];
    form.querySelector("[role=alert]")?.remove();
    request.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = total ? loaded / total : 0));
    request.upload.addEventListener("load", () => {
      bar.removeAttribute("value");
      status.textContent = "Reading…";
    });
    request.addEventListener("loadend", () => {
      if (request.status === 200) return location.assign(request.responseURL);
      const refusal = parsed(request.responseText).querySelector("[role=alert]");
      if (refusal) form.prepend(refusal);
      bar.hidden = true;
      status.textContent = refusal ? "" : "The upload did not arrive. Choose the files again.";
    });
    request.open("POST", location.pathname);
    request.send(new FormData(form));
    // Choosing the same file again must count as a change.
    form.reset();
  });
}

/** A changed choice previews the upload again, in place. @param {HTMLFormElement} form */
function previewUpload(form) {
  let latest = 0;
  /** A button that was pressed meanwhile, which waits for the preview. @type {string | undefined} */
  let pressed;
  const refresh = async () => {
    const turn = latest;
    const page = await postForPreview(form);
    if (turn !== latest) return;
    const fresh = page.querySelector("form.import");
    if (!fresh) return form.requestSubmit(all(HTMLButtonElement, "[value=preview]", form)[0]);
    replacePreview(form, fresh);
    form.ariaBusy = null;
    if (pressed && !form.querySelector("[role=alert]")) all(HTMLButtonElement, `[name=do][value=${pressed}]`, form)[0]?.click();
    pressed = undefined;
  };
  // Typing is previewed after a pause, and not on leaving the field, which would replace a button as it is pressed.
  let timer = 0;
  form.addEventListener("input", ({ target }) => {
    const isTyped = target instanceof HTMLInputElement && !["radio", "checkbox"].includes(target.type);
    [latest, form.ariaBusy] = [latest + 1, "true"];
    clearTimeout(timer);
    timer = window.setTimeout(refresh, isTyped ? TYPING_PAUSE_MS : 0);
  });
  form.addEventListener("submit", (event) => {
    const action = event.submitter?.getAttribute("value");
    if (!form.ariaBusy || (action !== "import" && action !== "skip")) return;
    event.preventDefault();
    pressed = action;
  });
}

/**
 * Keeps the focus, what is being typed, and what has been unfolded.
 * @param {HTMLFormElement} form
 * @param {Element} fresh
 */
function replacePreview(form, fresh) {
  const summaries = () => all(HTMLElement, "summary", form);
  const nameOf = (/** @type {HTMLElement} */ summary) => summary.parentElement?.id || summary.textContent;
  const unfolded = summaries().filter((summary) => summary.matches("[open] > *")).map(nameOf);
  const focused = document.activeElement;
  const focusedSummary = focused instanceof HTMLElement && focused.matches("summary") && nameOf(focused);
  form.replaceChildren(...fresh.childNodes);
  for (const summary of summaries()) {
    if (unfolded.includes(nameOf(summary))) summary.parentElement?.setAttribute("open", "");
    if (nameOf(summary) === focusedSummary) summary.focus();
  }
  if (!(focused instanceof HTMLElement) || focused.isConnected) return;
  const twin = focused.id ? document.getElementById(focused.id) : all(HTMLElement, "button, a", form).find((other) => other.isEqualNode(focused));
  const isTyping = focused.matches("input:not([type=radio], [type=checkbox])");
  if (isTyping) twin?.replaceWith(focused);
  (isTyping ? focused : twin)?.focus();
}

/** The page that the form's preview button would lead to. @param {HTMLFormElement} form */
async function postForPreview(form) {
  const body = new URLSearchParams([...new FormData(form), ["do", "preview"]].map(([name, value]) => [String(name), String(value)]));
  return parsed(await fetch(location.href, { method: "POST", body }).then((reply) => reply.text(), () => ""));
}

/**
 * Fetches the page again every few seconds, and brings each element with an id and `data-live` up to date.
 * With `data-live="until-done"` it looks more often, and loads the page anew once that element has gone.
 */
function keepLive() {
  const [first] = all(HTMLElement, "[id][data-live]");
  if (!first) return;
  const isBrief = first.dataset.live === "until-done";
  const pause = isBrief ? JOB_POLL_MS : LIVE_POLL_MS;
  const [control, sign, button] = [document.createElement("div"), document.createElement("span"), document.createElement("button")];
  [control.className, sign.ariaLive, button.className, button.type] = ["live-control", "polite", "button quiet", "button"];
  control.append(sign, button);
  const heading = document.querySelector(".page-heading");
  if (heading) heading.append(control);
  else first.before(control);

  let [isPaused, isFetching, trouble, updated, timer] = [!isBrief && sessionStorage.getItem("paused") === "true", false, "", new Date(), 0];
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
    const page = await fetchAgain(isBrief ? undefined : first.id);
    isFetching = false;
    if (isPaused) return;
    trouble = typeof page === "string" ? page : "";
    if (typeof page !== "string" && !isLeaving) {
      if (isBrief && !page.getElementById(first.id)) return location.reload();
      showLocalTimes(page);
      for (const shown of all(HTMLElement, "[id][data-live]")) {
        const fresh = page.getElementById(shown.id);
        if (fresh) update(shown, fresh);
      }
      updated = new Date();
    }
    show();
    timer = window.setTimeout(refresh, pause);
  };
  button.addEventListener("click", () => {
    isPaused = !isPaused;
    sessionStorage.setItem("paused", String(isPaused));
    show();
    void refresh();
  });
  document.addEventListener("input", ({ target }) => target instanceof Node && edited.add(target));
  document.addEventListener("visibilitychange", refresh);
  timer = window.setTimeout(refresh, pause);
  show();
}

/**
 * @param {string | undefined} id Of an element that the page must still have, unless it is a job's.
 * @returns {Promise<Document | string>} The page as it is now, or why it cannot be had.
 */
async function fetchAgain(id) {
  try {
    const reply = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(LIVE_PATIENCE_MS) });
    if (reply.status === 401 || new URL(reply.url).pathname === "/sign-in") return "Your sign-in has ended: reload the page.";
    if (reply.status >= 500) return "The server has a fault. Trying again.";
    const page = parsed(await reply.text());
    const isAlike = !id || page.getElementById(id) || page.querySelector("[id][data-live], form.job");
    return reply.ok && isAlike ? page : "This page has changed: reload it.";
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
all(HTMLFormElement, "form.upload").forEach(uploadWithProgress);
all(HTMLFormElement, "form.import").forEach(previewUpload);
guardSubmissions();
keepLive();
offerCopying();
showLocalTimes();
tidyAddress();
