import { suggest } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, type Span, span } from "../support/project";

const TEXT = "🎉 Ada Lovelace met Charles Babbage in London before the Royal Society did.";
const ADA = span(TEXT, "Ada Lovelace", "PER", "Q7259");
const CHARLES = span(TEXT, "Charles Babbage", "PER");
const LONDON = span(TEXT, "London", "LOC");
const SOCIETY = span(TEXT, "Royal Society", "ORG");

async function suggested(project: Project, spans: Span[] = [ADA, CHARLES, LONDON, SOCIETY]): Promise<Project> {
  await suggest(project, [{ text: TEXT, spans }]);
  return project;
}

test("suggestions that are all right take two keys", async ({ newProject, deskOf }) => {
  const project = await suggested(newProject([TEXT]));
  const desk = await deskOf("annotator-1", project);
  await expect(desk.passage.locator(".tag b")).toHaveText(["PER?", "PER?", "LOC?", "ORG?"]);
  await desk.expectMentions();
  await expectAccessible(desk.page);
  await desk.press("Shift+A");
  await desk.submit();
  expect(await project.submissions("annotator-1")).toMatchObject([{ submitted: { spans: [ADA, CHARLES, LONDON, SOCIETY] } }]);
});

test("keys step, accept, relabel, dismiss and undo, and an open suggestion holds up the submission", async ({ newProject, deskOf }) => {
  const project = await suggested(newProject([TEXT]));
  const desk = await deskOf("annotator-1", project, { colorScheme: "dark" });
  const bar = desk.page.locator(".suggestions");
  await desk.press("a", "j", "2", "x", "Control+z");
  await expect(bar).toContainText("Suggestion 4 of 4");
  await desk.press("x", "Enter");
  await expect(desk.page.locator(".refusal")).toContainText("1 still open");
  await expectAccessible(desk.page);
  await desk.expectSaved();
  expect((await project.next("annotator-1"))?.draft?.spans).toHaveLength(2);

  await desk.page.reload();
  await expect(desk.passage.locator(".suggested")).toHaveText(["PER?"]);
  await desk.press("Shift+ArrowLeft");
  await desk.expectMentions("Ada Lovelace PER", "Charles PER", "London ORG");
  await desk.press("Shift+U");
  await expect(desk.passage.locator(".suggested")).toHaveCount(2);
  await desk.press("Shift+X");
  await desk.submit();
  expect((await project.submissions("annotator-1"))[0]?.submitted?.spans).toHaveLength(3);
});

test("the mouse decides suggestions, and one that crosses a mention stays open", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", await suggested(newProject([TEXT])));
  await desk.passage.getByText("LOC?").click();
  await desk.menu.getByRole("button", { name: "Dismiss" }).click();
  const ada = await desk.pointAt("Lovelace");
  await desk.page.mouse.click(ada.x, ada.y);
  await desk.menu.getByRole("button", { name: "Accept" }).click();
  await desk.mark("met Charles", "EVENT");
  await desk.page.getByRole("button", { name: "Accept all" }).click();
  await expect(desk.page.locator(".refusal")).toContainText("Accepted 1. Left open: 1");
  await desk.expectMentions("Ada Lovelace PER", "met Charles EVENT", "Royal Society ORG");
  await expect(desk.page.getByRole("button", { name: "1 to decide" })).toBeVisible();
});

test("a suggestion inside another is decided on its own, also on a narrow screen", async ({ newProject, deskOf }) => {
  const project = await suggested(newProject([TEXT]), [SOCIETY, span(TEXT, "Royal", "ROLE")]);
  const desk = await deskOf("annotator-1", project, { viewport: { width: 390, height: 800 } });
  await expectAccessible(desk.page);
  expect(await desk.page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await desk.press("x", "a");
  await desk.expectMentions("Royal ROLE");
});
