// Takes the pictures of the tree and role editors for docs/images. The sentences are model-written and model-labelled.

import { join } from "node:path";
import { test as picture } from "../support/fixtures";

const FOLDER = process.env.GOLDLENS_IMAGES ?? join(import.meta.dirname, "../../docs/images");
const SCREEN = { viewport: { width: 1280, height: 640 } };

picture("dependencies", async ({ newProject, deskOf }) => {
  const project = newProject(["My neighbour grows the tomatoes that we sell on Fridays."], { layers: ["dependencies"], unit: "sentence" });
  const { page } = await deskOf("annotator-1", project, SCREEN);
  await page.keyboard.type("2 nm:p 3 ns 0 5 det 3 obj 8 obj 8 ns 5 acl:r 10 case 8 ob");
  await page.keyboard.press("ArrowDown");
  await page.waitForLoadState("networkidle");
  await page.locator("#desk").screenshot({ path: join(FOLDER, "dependencies.png") });
});

picture("roles", async ({ newProject, deskOf }) => {
  const project = newProject(["The old baker opened her shop at dawn and sold us two loaves."], { layers: ["roles"], unit: "sentence" });
  const desk = await deskOf("annotator-1", project, SCREEN);
  const [right, wider] = ["ArrowRight", "Shift+ArrowRight"];
  await desk.press(right, right, right, "p");
  await desk.page.keyboard.type("open.01\n");
  await desk.press("Home", wider, wider, "0", right, right, wider, "1", right, wider, "Space", "t", "m", "Enter", right, right, "p");
  await desk.page.keyboard.type("sell.01\n");
  await desk.press("m", "0", "End", "ArrowLeft", "Shift+ArrowLeft", "1", "ArrowLeft", "2");
  await desk.expectSaved();
  await desk.page.locator("#desk").screenshot({ path: join(FOLDER, "roles.png") });
});
