import type { Page } from "@playwright/test";
import { manage, writeGuideline } from "../support/desk";
import { expect, test } from "../support/fixtures";
import { span } from "../support/project";

const marked = (source: string) => `"'><x-mark>${source}`;
const TEXT = `Oslo met ${marked("text")} there`;
const LABEL = marked("label");

/** Each source's markup is on the page as text, and none of it has become an element. */
async function expectText(page: Page, ...sources: string[]): Promise<void> {
  for (const source of sources) await expect(page.locator("body")).toContainText(marked(source));
  await expect(page.locator("x-mark")).toHaveCount(0);
}

test("markup stays text on the desk, while annotating, linking and reviewing", async ({ server, newProject, deskOf }) => {
  const project = newProject([], { labels: ["LOC", LABEL] });
  const document = { id: marked("id"), text: TEXT, language: "en" };
  server.run(["import", project.name, server.file("marked.jsonl", JSON.stringify(document))]);
  const cells = ["entity", "description", "type"].map((source) => `"${marked(source).replaceAll('"', '""')}"`);
  const entities = `id,aliases,label,description,type\nurn:oslo,Oslo,${cells.join()}\n`;
  server.run(["kb", "add", project.name, "marked", server.file("marked.csv", entities)]);
  await writeGuideline(project, `${marked("guideline")}\n\n<div>${marked("block")}</div>`, { LOC: marked("help") });

  const task = await project.next("annotator-1");
  await server.api("annotator-1", "POST", `/tasks/${task?.id}/park`, { question: marked("question") });
  const [question] = (await manage(project, "GET", "/questions")) as { id: number }[];
  await manage(project, "POST", `/questions/${question?.id}/answer`, { text: marked("answer") });

  const desk = await deskOf("annotator-1", project);
  await expectText(desk.page, "text", "id", "label", "question", "answer");
  await desk.press("Escape");
  await desk.mark("Oslo", "LOC");
  await desk.press("l");
  await expectText(desk.page, "entity", "description", "type");
  await desk.press("Escape", "g");
  await expectText(desk.page, "guideline", "block", "help");

  await server.api("annotator-1", "POST", `/tasks/${task?.id}/submit`, { spans: [span(TEXT, marked("text"), LABEL)] });
  await project.submitNext("annotator-2", [span(TEXT, marked("text"), "LOC")]);
  const review = await deskOf("judge", project);
  await expect(review.page.locator(".option", { hasText: LABEL })).toBeVisible();
  await expectText(review.page, "text");
});

test("markup stays text in the pictures of trees, roles and morphemes", async ({ newProject, deskOf }) => {
  for (const layer of ["dependencies", "roles", "morphology"]) {
    const desk = await deskOf("annotator-1", newProject([TEXT], { layers: [layer], unit: "sentence" }));
    await expect(desk.passage).toContainText("<");
    await expect(desk.page.locator("x-mark")).toHaveCount(0);
  }
});
