import type { Desk } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, type Span, span } from "../support/project";

const TEXT = "🎉 Ada met Kim in New York on Monday near Paris";
const ADA = span(TEXT, "Ada", "PER");
const KIM = span(TEXT, "Kim", "PER");

async function annotated(project: Project, first: Span[], second: Span[]): Promise<Project> {
  await project.submitNext("annotator-1", first);
  await project.submitNext("annotator-2", second);
  return project;
}

/** Presses the key of the option that shows `text`. Versions come in random order. */
async function take(desk: Desk, text: string): Promise<void> {
  await desk.press((await desk.page.locator(".option", { hasText: text }).locator("kbd").innerText()).toLowerCase());
}

test("Enter confirms a cross-check", async ({ newProject, deskOf }) => {
  const project = await annotated(newProject([TEXT]), [ADA], [ADA]);
  const desk = await deskOf("judge", project);
  await desk.expectMentions("Ada PER");
  await expect(desk.page.getByRole("button", { name: "Confirm" })).toBeVisible();
  await desk.submit();
  expect(project.gold()).toMatchObject([[ADA]]);
});

test("editing a cross-check turns it into a change", async ({ newProject, deskOf }) => {
  const project = await annotated(newProject([TEXT]), [ADA], [ADA]);
  const desk = await deskOf("judge", project);
  await desk.mark("Kim", "PER");
  await expect(desk.page.getByRole("button", { name: "Submit change" })).toBeVisible();
  await desk.press("Control+z");
  await expect(desk.page.getByRole("button", { name: "Confirm" })).toBeVisible();
  await desk.press("Control+y");
  await desk.submit();
  expect(project.gold()).toMatchObject([[ADA, KIM]]);
});

test("a unit with one dispute takes two keys", async ({ newProject, deskOf }) => {
  const project = await annotated(newProject([TEXT]), [ADA, KIM], [ADA, { ...KIM, label: "ORG" }]);
  const desk = await deskOf("judge", project);
  await desk.expectMentions("Ada PER");
  await expectAccessible(desk.page);
  await take(desk, "PER");
  await desk.submit();
  expect(project.gold()).toMatchObject([[ADA, KIM]]);
});

test("a judge walks through typed disputes, and a reload decides none of them", async ({ newProject, deskOf }) => {
  const paris = (link: string) => span(TEXT, "Paris", "LOC", link);
  const project = await annotated(
    newProject([TEXT]),
    [ADA, KIM, span(TEXT, "New York", "LOC"), span(TEXT, "Monday", "EVENT"), paris("Q90")],
    [ADA, { ...KIM, label: "ORG" }, span(TEXT, "York", "LOC"), paris("Q167646")],
  );
  const desk = await deskOf("judge", project, { colorScheme: "dark" });
  const dispute = desk.page.locator(".disputes h2");
  await expect(dispute).toHaveText("Dispute 1 of 4 · Which label?");
  await desk.press("x");
  await expect(dispute).toHaveText("Dispute 2 of 4 · Which words?");
  await desk.mark("in New York", "LOC");
  await desk.expectSaved();

  await desk.page.reload();
  await expect(dispute).toHaveText("Dispute 3 of 4 · Is this a mention?");
  await desk.press("Enter");
  await expect(desk.page.locator(".refusal")).toContainText("2 still open");
  await take(desk, "Not a mention");
  await expectAccessible(desk.page);
  await desk.press("y");
  await desk.page.getByRole("textbox", { name: "Link" }).fill("Q830149");
  await desk.press("Enter", "j", "u");
  await expect(desk.page.getByRole("button", { name: "1 to decide" })).toBeVisible();
  await take(desk, "PER");
  await desk.submit();
  expect(project.gold()).toMatchObject([[ADA, KIM, span(TEXT, "in New York", "LOC"), paris("Q830149")]]);
});

test("a judge who keeps neither makes the unit gold with no span", async ({ newProject, deskOf }) => {
  const project = await annotated(newProject([TEXT]), [ADA], []);
  const desk = await deskOf("judge", project);
  await take(desk, "PER");
  await desk.press("Shift+U");
  await desk.expectMentions();
  await desk.press("x");
  await desk.submit();
  expect(project.gold()).toEqual([[]]);
});
