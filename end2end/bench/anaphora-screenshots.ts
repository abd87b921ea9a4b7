// Takes the pictures of the coreference and zero anaphora editors. The sample text is model-written and model-labelled.

import { join } from "node:path";
import type { Desk } from "../support/desk";
import { test as picture } from "../support/fixtures";
import { chained, send } from "../support/prose";

const FOLDER = process.env.GOLDLENS_IMAGES ?? join(import.meta.dirname, "../../docs/images");

const STORY = `[The keeper of [the lighthouse|2]|1] had not seen [[her|1] brother|3] for nine years. When [he|3] wrote that [[his|3] ship|4] would pass [the island|5] in May, [she|1] read [the letter|6] twice and pinned [it|6] to [the door of [the tower|2]|7].
[The ship|4] came at night. [The keeper|1] climbed to [the lamp|8] and covered [it|8] three times, as [they|9] had done with a torch when [they|9] were children. On [[its|4] deck|10], [a man|3] lifted [a lantern|11] and answered [her|1].`;

async function take(desk: Desk, name: string): Promise<void> {
  await desk.page.waitForLoadState("networkidle");
  await desk.page.locator("#desk").screenshot({ path: join(FOLDER, `${name}.png`) });
}

picture("coreference", async ({ newProject, deskOf }) => {
  const { text, work } = chained(STORY);
  const project = newProject([text], { layers: ["coreference"], unit: "document" });
  await send(project, "annotator-1", work, "draft");
  const desk = await deskOf("annotator-1", project, { viewport: { width: 1280, height: 640 } });
  await desk.press("m", "h", "t", "p", "e", "Enter", "v", "v");
  await desk.expectSaved();
  await take(desk, "coreference");
});

picture("zero anaphora", async ({ server, newProject, deskOf }) => {
  const text = "등대지기는 아홉 해 동안 동생을 보지 못했다. 어느 봄날 동생이 편지를 보냈다. 편지를 두 번 읽고 나서 오월에 온다는 날짜를 문에 적었다.";
  const project = newProject([text], { layers: ["zero-anaphora"], unit: "sentence", language: "ko" });
  for (let task = await project.next("annotator-1"); task && !task.text.includes("오월"); task = await project.next("annotator-1")) {
    await server.api("annotator-1", "POST", `/tasks/${task.id}/submit`, { spans: [] });
  }
  const desk = await deskOf("annotator-1", project, { viewport: { width: 1280, height: 420 } });
  const [right, left, shorter] = ["ArrowRight", "ArrowLeft", "Alt+ArrowLeft"];
  await desk.press(right, right, right, "Space", "Home", shorter, "Space");
  await desk.press(right, right, right, "Space", "Control+ArrowLeft", left, left, left, left, shorter, "Space");
  await desk.press(right, right, right, "5");
  await desk.expectSaved();
  await take(desk, "zero-anaphora");
});
