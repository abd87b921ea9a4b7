// Annotates in one tool for the side-by-side benchmark, which starts this: see crates/bench/benches/peers.

import { writeFileSync } from "node:fs";
import { test as measure } from "@playwright/test";
import tests from "../playwright.config";
import { type AnnotationPage, dragAcross, PAGES } from "./peer-pages";
import { Visit } from "./peer-visit";
import { slowLink } from "./stopwatch";

interface Order {
  tool: keyof typeof PAGES;
  url: string;
  cookies: Record<string, string>;
  /** What to mark in each unit. */
  word: string;
  /** The file for the figures. */
  report: string;
}

const LOADS = 3;
const SUBMISSIONS = 5;
const SLOW_SUBMISSIONS = 3;
/** A page has finished loading once it has asked for nothing for this long. */
const LOADED_MS = 1000;
/** A person's pause before marking, and before submitting. */
const PAUSE_MS = 300;

const order = process.env.GOLDLENS_PEER ? (JSON.parse(process.env.GOLDLENS_PEER) as Order) : undefined;

function withMedian(tries: number[]): { median?: number; tries: number[] } {
  return { median: tries.toSorted((a, b) => a - b)[Math.floor(tries.length / 2)], tries };
}

if (order) {
  const { url, cookies, word, report } = order;
  const tool: AnnotationPage = PAGES[order.tool];
  const { host } = new URL(url);
  const launch = tests.use?.launchOptions;
  // The browser can reach the tool, and nothing else.
  const confined = ["--no-proxy-server", `--host-resolver-rules=MAP ${host} ${host}, MAP * ~NOTFOUND`];
  measure.use({ launchOptions: { ...launch, args: [...(launch?.args ?? []), ...confined] } });

  measure(order.tool, async ({ browser }) => {
    const figures: Record<string, unknown> = { chromium: browser.version() };
    const save = (more: Record<string, unknown>): void => writeFileSync(report, JSON.stringify(Object.assign(figures, more)));

    const loads: { bytes: number; seconds: number }[] = [];
    const load = async (): Promise<Visit> => {
      const visit = await Visit.begin(browser, url, cookies, tool);
      const { usableAfter } = await visit.unitAfter();
      await visit.quiet(LOADED_MS);
      loads.push({ bytes: visit.bytes, seconds: usableAfter / 1000 });
      return visit;
    };
    while (loads.length < LOADS - 1) await (await load()).page.context().close();
    const visit = await load();
    save({
      first_load_bytes: withMedian(loads.map(({ bytes }) => bytes)),
      usable_seconds: withMedian(loads.map(({ seconds }) => seconds)),
      not_loaded: [...visit.failed],
    });

    const marked: number[] = [];
    const annotate = async (units: number): Promise<number[]> => {
      const seconds: number[] = [];
      while (seconds.length < units) {
        const { unit } = await visit.unitAfter();
        await tool.mark(visit.page, () => dragAcross(visit.page, tool.text, word));
        await visit.quiet(PAUSE_MS);
        await visit.page.locator(tool.submit).first().click();
        seconds.push((await visit.unitAfter(unit)).sinceClick / 1000);
        marked.push(unit);
        await visit.quiet(PAUSE_MS);
      }
      return seconds;
    };
    save({ next_seconds: withMedian(await annotate(SUBMISSIONS)) });
    await slowLink(visit.devtools);
    save({ slow_next_seconds: withMedian(await annotate(SLOW_SUBMISSIONS)), marked });
  });
}
