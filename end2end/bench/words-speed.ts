// Prints how quickly the editors of morphology and senses answer, on a long sentence and on a whole document.

import { Desk } from "../support/desk";
import { expect, test as measure } from "../support/fixtures";
import { loadInventory } from "../support/words";
import { Stopwatch, summary, type Timing } from "./stopwatch";

const EDITS = 90;
const words = (count: number): string => Array.from({ length: count }, (_, index) => `word${index % 50}`).join(" ");

for (const count of [100, 1000]) {
  measure(`morphology, ${count} words`, async ({ newProject, signedIn }) => {
    const page = await signedIn("annotator-1");
    const watch = await Stopwatch.attach(page);
    const desk = await Desk.open(page, newProject([words(count)], { layers: ["morphology"] }));
    const [letters, edits]: [Timing[], Timing[]] = [[], []];
    while (edits.length < EDITS) {
      letters.push(await watch.press("n"));
      edits.push(await watch.press("Enter"));
    }
    await expect(desk.passage).toContainText(`${EDITS} of ${count} words analysed`);
    console.log(`  a letter: ${summary(letters)}\n  a word: ${summary(edits)}`);
  });

  measure(`senses, ${count} words`, async ({ newProject, signedIn }) => {
    const project = newProject([words(count)], { layers: ["senses"] });
    loadInventory(project, Array.from({ length: 50 * 12 }, (_, index) => `word${index % 50},NOUN,s${index},what sense ${index} means`));
    const page = await signedIn("annotator-1");
    const watch = await Stopwatch.attach(page);
    const desk = await Desk.open(page, project);
    const edits: Timing[] = [];
    while (edits.length < EDITS) edits.push(await watch.press("2"));
    await expect(desk.passage).toContainText(`${count - EDITS} offered words are unanswered`);
    console.log(`  a choice: ${summary(edits)}`);
  });
}
