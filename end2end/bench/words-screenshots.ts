// Takes the pictures of morphology and senses for docs/images. The sample data is model-written and model-labelled.

import { join } from "node:path";
import type { Desk } from "../support/desk";
import { test as picture } from "../support/fixtures";
import { loadInventory } from "../support/words";

const FOLDER = process.env.GOLDLENS_IMAGES ?? join(import.meta.dirname, "../../docs/images");
const screen = (height: number) => ({ viewport: { width: 1280, height } });

async function take(desk: Desk, name: string): Promise<void> {
  await desk.expectSaved();
  await desk.page.locator("#desk").screenshot({ path: join(FOLDER, `${name}.png`) });
}

picture("morphology", async ({ newProject, deskOf }) => {
  const text = "어제 동생이 도서관에서 빌린 책을 다 읽고 숙제를 했다.";
  const desk = await deskOf("annotator-1", newProject([text], { layers: ["morphology"], unit: "sentence", language: "ko" }), screen(660));
  for (const line of ["MAG", "NNG+이/JKS", "NNG+에서/JKB", "빌리/VV+ㄴ/ETM", "NNG+을/JKO", "MAG", "VV+고/EC", "NNG+를/JKO"]) {
    await desk.page.keyboard.type(line);
    await desk.press("Enter");
  }
  await desk.page.keyboard.type("하/VV+았/EP+다/e");
  await desk.press("ArrowDown");
  await take(desk, "morphology");
});

picture("senses", async ({ newProject, deskOf }) => {
  const text = "After the storm the pilot steered the ferry toward the bank and dropped anchor.";
  const project = newProject([text], { layers: ["senses"], unit: "sentence", language: "en" });
  const glosses = {
    "storm,NOUN": ["violent weather", "an outburst of feeling"],
    "pilot,NOUN": ["someone who flies an aircraft", "a guide for ships in a harbour"],
    "steer,VERB": ["to direct a vessel or a vehicle"],
    "ferry,NOUN": ["a boat on a regular crossing"],
    "bank,NOUN": ["a firm that keeps and lends money", "the land along a river or a lake", "a long heap of earth or snow", "a row of like things", "a store kept for later use"],
    "bank,VERB": ["to pay money into an account", "to tilt in a turn"],
    "drop,VERB": ["to let fall"],
    "anchor,NOUN": ["a weight that holds a ship", "the host of a news programme"],
  };
  const rows = Object.entries(glosses).flatMap(([entry, all]) =>
    all.map((gloss, index) => `${entry},${entry.replace(/,(.).*/, ".$1").toLowerCase()}.${index + 1},${gloss}`),
  );
  loadInventory(project, rows);
  const desk = await deskOf("annotator-1", project, screen(520));
  await desk.press("1", "2", "1", "1");
  await take(desk, "senses");
});
