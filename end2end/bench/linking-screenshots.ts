// Takes the picture of the link picker for docs/images. The sample data is model-written and model-labelled.

import { join } from "node:path";
import { test as picture } from "../support/fixtures";
import { addAtlas, readList } from "../support/linking";
import { span } from "../support/project";

const FOLDER = process.env.GOLDLENS_IMAGES ?? join(import.meta.dirname, "../../docs/images");

picture("link picker", async ({ newProject, deskOf }) => {
  const earlier = ["The night train reaches Paris at seven.", "Rents in Paris rose again this spring."];
  const text = "A barge from the upper Seine tied up in Paris on Friday, two days late.";
  const project = newProject(earlier, { language: "en" });
  addAtlas(project);
  for (const user of ["annotator-1", "annotator-2", "judge"]) {
    for (const _ of earlier) {
      const task = await project.next(user);
      if (task) await project.server.api(user, "POST", `/tasks/${task.id}/submit`, { spans: [span(task.text, "Paris", "LOC", "Q90")] });
    }
  }
  const file = project.server.file("barge.jsonl", JSON.stringify({ id: "barge", text, language: "en" }));
  project.server.run(["import", project.name, file, "--as", "text"]);
  const desk = await deskOf("annotator-1", project, { viewport: { width: 1280, height: 660 } });
  for (const words of ["Seine", "Paris"]) {
    await desk.mark(words, "LOC");
    await desk.press("l");
    await readList(desk.page);
    if (words === "Seine") await desk.press("Enter");
  }
  await desk.page.mouse.move(0, 0);
  await desk.expectSaved();
  await desk.page.screenshot({ path: join(FOLDER, "link-picker.png"), clip: { x: 0, y: 48, width: 1280, height: 570 } });
});
