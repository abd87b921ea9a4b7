import { setTimeout } from "node:timers/promises";
import type { Browser, CDPSession, Page } from "@playwright/test";
import type { AnnotationPage } from "./peer-pages";

/** A unit on the screen. The times are in milliseconds. */
export interface Sighting {
  /** The number with which its text ends. */
  unit: number;
  /** From the last click to the end of the first frame with the text. */
  sinceClick: number;
  /** From the start of navigation to the end of the first frame with the text and the controls. */
  usableAfter: number;
}

interface Watched {
  sighting?: Sighting;
}

const LONGEST_WAIT_FOR_QUIET_MS = 10_000;

/** Runs in the page, and looks at every frame. */
function watch({ text, ready }: Pick<AnnotationPage, "text" | "ready">): void {
  // One tool loads a new page for each unit, so the time of a click must outlast the page.
  addEventListener("click", (event) => sessionStorage.setItem("clickedAt", `${performance.timeOrigin + event.timeStamp}`), { capture: true });
  // oxlint-disable-next-line consistent-function-scoping -- Only this function's own source reaches the page.
  const visible = (selector: string): Element[] => [...document.querySelectorAll(selector)].filter((element) => element.getBoundingClientRect().bottom > 0);
  let shown: { unit: number; sinceClick: number } | undefined;
  const { port1, port2 } = new MessageChannel();
  port1.addEventListener("message", () => {
    const now = performance.now();
    const words = visible(text).map((element) => element.textContent);
    const unit = Number([...words.join("").matchAll(/#(\d+)/g)].at(-1)?.[1]);
    if (Number.isNaN(unit) || unit === (window as Watched).sighting?.unit) return;
    if (unit !== shown?.unit) shown = { unit, sinceClick: performance.timeOrigin + now - Number(sessionStorage.getItem("clickedAt")) };
    if (visible(ready).length > 0) (window as Watched).sighting = { ...shown, usableAfter: now };
  });
  port1.start();
  const everyFrame = (): void => {
    // The message arrives once this frame has been drawn.
    port2.postMessage(0);
    requestAnimationFrame(everyFrame);
  };
  requestAnimationFrame(everyFrame);
}

/** A tool's annotation page, in a profile that has nothing but its cookies. */
export class Visit {
  /** What has come over the wire, headers included. */
  bytes = 0;
  /** The addresses that the page asked for in vain. */
  readonly failed = new Set<string>();
  private readonly pending = new Map<string, string>();
  private loader = "";
  private lastTraffic = 0;

  private constructor(
    readonly page: Page,
    readonly devtools: CDPSession,
  ) {
    devtools.on("Network.requestWillBeSent", ({ requestId, loaderId, request, type }) => {
      // The end of a request is not reported once its page has been left.
      if (type === "Document") {
        this.pending.clear();
        this.loader = loaderId;
      }
      if (loaderId === this.loader && request.url.startsWith("http")) this.pending.set(requestId, request.url);
      this.lastTraffic = Date.now();
    });
    devtools.on("Network.loadingFinished", ({ requestId, encodedDataLength }) => {
      if (this.end(requestId)) this.bytes += encodedDataLength;
    });
    devtools.on("Network.loadingFailed", ({ requestId }) => {
      const address = this.end(requestId);
      if (address) this.failed.add(address);
    });
  }

  static async begin(browser: Browser, url: string, cookies: Record<string, string>, { path, text, ready }: AnnotationPage): Promise<Visit> {
    // A service worker's requests would be neither counted nor blocked.
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
    await context.addCookies(Object.entries(cookies).map(([name, value]) => ({ name, value, url })));
    const page = await context.newPage();
    await page.addInitScript(watch, { text, ready });
    const visit = new Visit(page, await context.newCDPSession(page));
    await visit.devtools.send("Network.enable");
    // This path makes Label Studio's server call out. Playwright's routes would turn the cache off.
    await visit.devtools.send("Network.setBlockedURLs", { urls: ["*/heidi-tips*"] });
    await page.goto(url + path, { waitUntil: "commit" });
    return visit;
  }

  /** Waits until a unit other than `previous` can be worked on. */
  async unitAfter(previous?: number): Promise<Sighting> {
    const other = (unit?: number): Sighting | undefined => {
      const { sighting } = window as Watched;
      return sighting?.unit === unit ? undefined : sighting;
    };
    const found = await this.page.waitForFunction(other, previous, { polling: 100, timeout: 60_000 });
    return (await found.jsonValue()) as Sighting;
  }

  /** Waits until no request has been under way for this long. */
  async quiet(milliseconds: number): Promise<void> {
    const start = Date.now();
    const isBusy = (): boolean => this.pending.size > 0 || Date.now() - Math.max(start, this.lastTraffic) < milliseconds;
    while (isBusy() && Date.now() - start < LONGEST_WAIT_FOR_QUIET_MS) await setTimeout(50);
  }

  private end(request: string): string | undefined {
    const address = this.pending.get(request);
    this.pending.delete(request);
    this.lastTraffic = Date.now();
    return address;
  }
}
