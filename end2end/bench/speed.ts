// Prints how quickly the desk answers. `npm run bench -- -g suggestions` runs one part.

import type { Page } from "@playwright/test";
import { Desk, suggest, writeGuideline } from "../support/desk";
import { expect, test as measure } from "../support/fixtures";
import type { Project, Span } from "../support/project";
import { DELAY_MS, percentile, Stopwatch, summary, type Timing } from "./stopwatch";

const EDITS = 500;
const BETWEEN_KEYS_MS = 150;

/** 10,000 tokens with 2,000 mentions, half of them linked. */
function largeUnit(): { text: string; spans: Span[] } {
  let text = "";
  const spans: Span[] = [];
  for (let number = 0; number < 1000; number++) {
    const name = `Name${number} Smith`;
    spans.push({ start: text.length, end: text.length + name.length, label: "PER", link: `https://example.org/people/${number}` });
    text += `${name} went over to the `;
    spans.push({ start: text.length, end: text.length + 4, label: "LOC" });
    text += "Oslo concert hall. ";
  }
  return { text: text.trim(), spans };
}

const LARGE = largeUnit();

async function open(page: Page, project: Project): Promise<{ desk: Desk; watch: Stopwatch }> {
  const watch = await Stopwatch.attach(page);
  const desk = await Desk.open(page, project);
  await page.waitForLoadState("networkidle");
  return { desk, watch };
}

/** Repeats `round`. A key with a leading "~" only moves, and is not counted as an edit. */
async function edit({ desk, watch }: { desk: Desk; watch: Stopwatch }, round: string[]): Promise<void> {
  const timings: Timing[] = [];
  const memory: string[] = [];
  while (timings.length < EDITS) {
    for (const key of round) {
      const timing = await watch.press(key.replace("~", ""));
      if (key.startsWith("~") || timings.push(timing) % 100 > 0) continue;
      const { megabytes, nodes } = await watch.memory();
      memory.push(`${megabytes.toFixed(1)} MB, ${nodes} nodes`);
    }
    // A refused key is quick, and would flatter the figures.
    expect(await desk.page.locator(".refusal").count()).toBe(0);
  }
  const processor = (part: Timing[]): string => percentile(part.map((timing) => timing.processor), 50);
  console.log(`  ${timings.length} edits: ${summary(timings)}`);
  console.log(`  processor p50 of the first and last 100: ${processor(timings.slice(0, 100))} and ${processor(timings.slice(-100))} ms`);
  console.log(`  after each 100: ${memory.join("; ")}`);
}

for (const withGuideline of [false, true]) {
  measure(`10,000 tokens, 2,000 mentions${withGuideline ? ", guideline open" : ""}`, async ({ server, newProject, signedIn }) => {
    const project = newProject([LARGE.text]);
    const task = await project.next("annotator-1");
    await server.api("annotator-1", "POST", `/tasks/${task?.id}/draft`, { spans: LARGE.spans });
    if (withGuideline) await writeGuideline(project, "## A rule\n\nMark **names**, and leave out the article.\n\n".repeat(100));
    const opened = await open(await signedIn("annotator-1"), project);
    if (withGuideline) await opened.desk.press("g");
    await edit(opened, ["~m", "4", "n", "~ArrowRight", "5", "Shift+ArrowRight", "Delete", "Control+z", "Control+y"]);
  });
}

measure("10,000 tokens, 2,000 suggestions", async ({ newProject, signedIn }) => {
  const project = newProject([LARGE.text]);
  await suggest(project, [LARGE]);
  const opened = await open(await signedIn("annotator-1"), project);
  await edit(opened, ["a", "x", "4", "Control+z", "a"]);
  const timings: Timing[] = [];
  for (let round = 0; round < 10; round++) timings.push(await opened.watch.press("Shift+A"), await opened.watch.press("Control+z"));
  console.log(`  accepting all, and undoing that: ${summary(timings)}`);
});

measure("10,000 tokens, 2,000 mentions, 200 disputes", async ({ newProject, signedIn }) => {
  const project = newProject([LARGE.text]);
  await project.submitNext("annotator-1", LARGE.spans);
  await project.submitNext("annotator-2", LARGE.spans.map((span, index) => (index % 10 ? span : Object.assign({}, span, { label: "ORG" }))));
  await edit(await open(await signedIn("judge"), project), ["a", "Control+z", "x", "Control+z", "b"]);
});

for (const pause of [1000, 400]) {
  measure(`the next unit, with ${DELAY_MS} ms of network delay, submitting every ${pause} ms`, async ({ newProject, signedIn }) => {
    const project = newProject(Array.from({ length: 45 }, (_, number) => `Ada Lovelace met Charles Babbage in London on day ${number}.`));
    const { desk, watch } = await open(await signedIn("annotator-1"), project);
    await watch.slowLink();
    const timings: Timing[] = [];
    const shown = (): Promise<string> => desk.page.evaluate(() => document.querySelector(".words")?.textContent ?? "");
    let late = 0;
    for (let round = 0; round < 40; round++) {
      const text = await desk.text();
      await desk.page.waitForTimeout(pause - BETWEEN_KEYS_MS);
      await desk.press("Space", "1");
      await desk.page.waitForTimeout(BETWEEN_KEYS_MS);
      timings.push(await watch.press("Enter"));
      if ([text, ""].includes(await shown())) late++;
    }
    console.log(`  40 submissions: ${summary(timings)}; the next unit was not in that frame ${late} times`);
  });
}
