// Prints how quickly the coreference editor answers, on the longest GUM document below GOLDLENS_CORPORA.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { Desk } from "../support/desk";
import { expect, test as measure } from "../support/fixtures";
import type { Project } from "../support/project";
import { send, type Work } from "../support/prose";
import { Stopwatch, summary, type Timing } from "./stopwatch";

const CORPORA = process.env.GOLDLENS_CORPORA;
const OPTIONS = { layers: ["coreference"], unit: "document" as const };

/** The word rows of each document, as cells. */
function documents(): string[][][] {
  const folder = join(CORPORA ?? "", "ud-en-gum");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".conllu"));
  const texts = files.flatMap((name) => readFileSync(join(folder, name), "utf8").split("# newdoc"));
  return texts.map((text) => text.split("\n").filter((line) => /^\d+\t/.test(line)).map((line) => line.split("\t")));
}

/** The documents as one text, with their mentions and chains. */
function joined(parts: string[][][]): { text: string; work: Work } {
  const spans = new Map<string, Work["spans"][number] & { chain: string }>();
  let [text, at] = ["", 0];
  for (const [part, rows] of parts.entries()) {
    const open: Record<string, number[]> = {};
    for (const [, form = "", ...cells] of rows) {
      const [misc, end] = [cells.at(-1) ?? "", at + Array.from(form).length];
      for (const [, opens, name = "", closes] of (/Entity=([^|]*)/.exec(misc)?.[1] ?? "").matchAll(/(\(?)(\d+)[^()]*(\)?)/g)) {
        if (opens) (open[name] ??= []).push(at);
        const start = closes ? open[name]?.pop() : undefined;
        if (start !== undefined) spans.set(`${start}-${end}`, { id: `${start}-${end}`, start, end, label: "mention", chain: `${part} ${name}` });
      }
      const space = misc.includes("SpaceAfter=No") ? "" : " ";
      [text, at] = [text + form + space, end + space.length];
    }
  }
  const chains = new Map<string, string[]>();
  for (const { id, chain } of spans.values()) chains.set(chain, [...(chains.get(chain) ?? []), id]);
  const mentions = [...spans.values()].map(({ id, start, end, label }) => ({ id, start, end, label }));
  return { text: text.trimEnd(), work: { spans: mentions, chains: [...chains.values()].filter((ids) => ids.length > 1).map((ids) => ({ spans: ids })) } };
}

/** Another reading, which lacks every 20th mention and cuts the last one off every third chain. */
function varied({ spans, chains = [] }: Work): Work {
  const kept = spans.filter((_, index) => index % 20 > 0);
  const ids = new Set(kept.map(({ id }) => id));
  const cut = chains.map((chain, index) => chain.spans.filter((id) => ids.has(id)).slice(0, index % 3 ? undefined : -1));
  return { spans: kept, chains: cut.filter((members) => members.length > 1).map((members) => ({ spans: members })) };
}

/** Repeats `round`. A key with a leading "~" only moves. */
async function time(page: Page, project: Project, rounds: number, round: string[]): Promise<void> {
  const watch = await Stopwatch.attach(page);
  await Desk.open(page, project);
  await page.waitForLoadState("networkidle");
  const [edits, moves]: [Timing[], Timing[]] = [[], []];
  for (let count = 0; count < rounds; count++) {
    for (const key of round) {
      (key.startsWith("~") ? moves : edits).push(await watch.press(key.replace("~", "")));
      // A refused key is quick, and would flatter the figures.
      expect(await page.locator(".refusal").count()).toBe(0);
    }
  }
  console.log(`  ${edits.length} edits: ${summary(edits)}\n  ${moves.length} moves: ${summary(moves)}`);
}

for (const [name, least, rounds] of [["the longest GUM document", 1, 25], ["20,000 words of GUM", 20_000, 5]] as const) {
  measure(`coreference in ${name}`, async ({ newProject, signedIn }) => {
    measure.skip(!CORPORA, "GOLDLENS_CORPORA is not set");
    const [all, parts] = [documents().toSorted((a, b) => a.length - b.length), [] as string[][][]];
    while (parts.flat().length < least && all.length > 0) parts.push(all.pop() ?? []);
    const { text, work } = joined(parts);
    console.log(`  ${parts.flat().length} words, ${work.spans.length} mentions, ${work.chains?.length} chains`);
    const project = newProject([text], OPTIONS);
    await send(project, "annotator-1", work, "draft");
    await time(await signedIn("annotator-1"), project, rounds, ["~m", "~m", "2", "n", "Delete", "Control+z", "~ArrowDown", "3"]);

    const reviewed = newProject([text], OPTIONS);
    await send(reviewed, "annotator-1", work);
    await send(reviewed, "annotator-2", varied(work));
    const page = await signedIn("judge");
    await time(page, reviewed, rounds, ["a", "Control+z", "b", "~m", "2", "~k", "~j"]);
    console.log(`  (in adjudication, at ${(await page.locator(".disputes h2").innerText()).split(" · ")[0]})`);
  });
}
