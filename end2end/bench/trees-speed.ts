// Prints how quickly the tree and role editors answer on a sentence of 100 words.

import { Desk } from "../support/desk";
import { expect, test as measure } from "../support/fixtures";
import { type Graph, submitGraph, tree } from "../support/trees";
import { Stopwatch, summary, type Timing } from "./stopwatch";

const EDITS = 200;
const NUMBERS = Array.from({ length: 100 }, (_, index) => index + 1);
const TEXT = NUMBERS.map((number) => `word${number}`).join(" ");
const TREE = tree(TEXT, NUMBERS.map((number) => (number === 1 ? "0 root" : `${number >> 1} nmod`)).join(", "));
const RIVAL = tree(TEXT, NUMBERS.map((number) => (number === 1 ? "0 root" : `${number >> 1} ${number % 2 ? "nmod" : "obl"}`)).join(", "));

/** Twenty predicates, each with the four words after it as arguments. */
const FRAMES: Graph = {
  spans: TREE.spans.map(({ id, start, end }, index) => ({ id, start, end, label: index % 5 ? "argument" : "predicate" })),
  arcs: NUMBERS.filter((number) => number % 5 !== 1).map((number) => ({ from: `w${number - ((number - 1) % 5)}`, to: `w${number}`, label: "ARG1" })),
};

/** A key with a leading "~" is not an edit. */
const CASES = [
  { name: "a 100-word tree", layer: "dependencies", work: TREE, round: "~End ~1 Enter ~7 ~c ~o ~m Enter Delete Control+z" },
  { name: "100 words with 20 frames", layer: "roles", work: FRAMES, round: "~n ~ArrowRight 0 ~Shift+ArrowRight 2 Delete Control+z" },
  { name: "a 100-word tree with 50 disputes", layer: "dependencies", work: TREE, rival: RIVAL, round: "a b Control+z Control+z" },
];

for (const { name, layer, work, rival, round } of CASES) {
  measure(name, async ({ server, newProject, signedIn }) => {
    const project = newProject([TEXT], { layers: [layer], unit: "sentence" });
    if (rival) {
      await submitGraph(project, "annotator-1", work);
      await submitGraph(project, "annotator-2", rival);
    } else {
      await server.api("annotator-1", "POST", `/tasks/${(await project.next("annotator-1"))?.id}/draft`, work);
    }
    const page = await signedIn(rival ? "judge" : "annotator-1");
    const watch = await Stopwatch.attach(page);
    await Desk.open(page, project);
    const timings: Timing[] = [];
    while (timings.length < EDITS) {
      for (const key of round.split(" ")) {
        const timing = await watch.press(key.replace("~", ""));
        if (!key.startsWith("~")) timings.push(timing);
        // A refused key is quick, and would flatter the figures.
        expect(await page.locator(".refusal").count()).toBe(0);
      }
    }
    console.log(`  ${timings.length} edits: ${summary(timings)}`);
  });
}
