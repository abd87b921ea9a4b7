import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";
import { choose } from "../support/importing";
import { type Project, span } from "../support/project";

const LEAD = "curator";
test.beforeAll(({ server }) => server.addUser(LEAD, "--admin"));

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).first().click();

async function makeGold(project: Project, text: string, words: string, label: string): Promise<void> {
  for (const user of ["annotator-1", "annotator-2", "judge"]) await project.submitNext(user, [span(text, words, label)]);
}

async function upload(page: Page, project: Project, kind: string, text: string, words: string): Promise<void> {
  const line = JSON.stringify({ id: kind, text, layers: { entities: { spans: [span(text, words, "LOC")] } } });
  await page.goto(`${project.home}/import`);
  await choose(page, "more.jsonl", line);
  await page.getByLabel(kind, { exact: true }).check();
  await press(page, "Import");
  await expect(page.getByRole("link", { name: "See the units" })).toBeVisible();
}

test("two labels are merged mid-project, and parted again", async ({ newProject, signedIn }) => {
  const project = newProject(["Oslo won."]);
  await makeGold(project, "Oslo won.", "Oslo", "ORG");
  const page = await signedIn(LEAD);
  await page.goto(`${project.home}/settings`);
  await page.getByText("Merge two labels").click();
  await page.getByLabel("Merge the label").selectOption("ORG");
  await page.getByLabel("Into the label").selectOption("LOC");
  await press(page, "Merge");
  await expect(page.getByText("reads as").last()).toContainText("ORG reads as LOC");
  await expectAccessible(page);
  expect(project.gold()).toMatchObject([[{ label: "LOC" }]]);
  await press(page, "Undo the merge of ORG");
  await expect(page.getByLabel("Name of ORG")).toBeVisible();
  expect(project.gold()).toMatchObject([[{ label: "ORG" }]]);
});

test("a sentence break is mended, and the work on it carries over", async ({ newProject, signedIn }) => {
  const text = "Oslo won but Rome lost";
  const project = newProject([text], { unit: "sentence" });
  await makeGold(project, text, "Rome", "LOC");
  const page = await signedIn(LEAD);
  await page.goto(`${project.home}/units`);
  await follow(page, text);
  await page.getByText("Mend a wrong break").click();
  await page.getByLabel("Split it before these words").fill("o");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("more than once");
  await expectAccessible(page);
  await page.getByLabel("Split it before these words").fill("but");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toContainText("The break is mended");
  await expect(page.getByText("Carried over by")).toBeVisible();

  await page.getByText("Mend a wrong break").click();
  await press(page, "Join with the next");
  await expect(page.getByRole("table", { name: "Gold mentions" })).toContainText("Rome");
  await page.locator(".notice", { hasText: "Its earlier record" }).getByRole("link").first().click();
  await expect(page.getByText("In its place")).toBeVisible();
  await expectAccessible(page);
  expect(project.gold()).toMatchObject([[span(text, "Rome", "LOC")]]);
});

test("a document is withdrawn, restored and purged", async ({ newProject, signedIn }) => {
  const project = newProject(["Oslo won."]);
  await makeGold(project, "Oslo won.", "Oslo", "LOC");
  const page = await signedIn(LEAD);
  await page.goto(`${project.home}/units?document=d1`);
  await follow(page, "Withdraw or restore a document");
  await page.getByLabel("Why", { exact: true }).fill("<b>no licence</b>");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row", { name: /d1/ })).toContainText("<b>no licence</b>");
  await expectAccessible(page);
  expect(project.gold()).toEqual([]);
  await press(page, "Restore");
  await expect(page.getByText("Every document is present")).toBeVisible();
  expect(project.gold()).toHaveLength(1);

  await page.getByLabel("Why it must be deleted").fill("personal data");
  await page.getByLabel("Type its id").fill("d2");
  await press(page, "Purge for good");
  await expect(page.getByRole("alert")).toContainText("nothing was purged");
  await page.getByLabel("Type its id").fill("d1");
  await press(page, "Purge for good");
  await expect(page.getByRole("row", { name: /d1/ })).toContainText("purged");
  expect(project.gold()).toEqual([]);
});

test("test units are imported and go out unmarked, at the rate that is set", async ({ newProject, signedIn }) => {
  const project = newProject(Array.from({ length: 30 }, () => "Oslo won."));
  const page = await signedIn(LEAD);
  await upload(page, project, "Hidden test units", "Rome lost.", "Rome");
  await expect(page.getByText("1 test unit hidden from annotators")).toBeVisible();
  await follow(page, "Settings");
  await expect(page.getByText("The share is 0")).toBeVisible();
  await page.getByLabel("Share of tasks that are tests").fill("50");
  await press(page, "Save tests");
  await expect(page.getByRole("status")).toHaveText("Saved.");
  await expectAccessible(page);

  while ((await project.next("annotator-1"))?.text === "Oslo won.") await project.submitNext("annotator-1", []);
  await project.submitNext("annotator-1", [span("Rome lost.", "Rome", "ORG")]);
  await follow(page, "See the 1 test unit");
  await expectAccessible(page);
  await follow(page, "Rome lost.");
  await expect(page.locator(".byline", { hasText: "annotator-1" }).getByText("test", { exact: true })).toBeVisible();
  const annotator = await signedIn("annotator-1");
  expect((await annotator.request.get(page.url())).status()).toBe(403);
  await press(page, "Stop testing with it");
  await expect(page.getByRole("button", { name: "Use it as a test unit" })).toBeVisible();
  expect((await annotator.request.get(page.url())).status()).toBe(200);
});

test("suggestions are uploaded, and a cap stops the work with its reason", async ({ newProject, signedIn }) => {
  const project = newProject(["Oslo won.", "Rome lost."]);
  const page = await signedIn(LEAD);
  await upload(page, project, "Suggestions", "Bern drew.", "Bern");
  await expect(page.getByText("Suggestions for 1 unit. 10% of units go out without them")).toBeVisible();

  await follow(page, "People");
  await page.getByRole("group", { name: "annotator-1" }).getByLabel("Most units to annotate").fill("1");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toHaveText("Saved.");
  await expectAccessible(page);
  await project.submitNext("annotator-1", []);
  const annotator = await signedIn("annotator-1");
  await annotator.goto(`${project.home}/work`);
  await expect(annotator.getByText("as many units as your cap allows")).toBeVisible();
});

test("a gold mention becomes an example from its unit's page", async ({ newProject, signedIn }) => {
  const project = newProject(["Oslo won."]);
  await makeGold(project, "Oslo won.", "Oslo", "ORG");
  const page = await signedIn("judge");
  await page.goto(`${project.home}/units`);
  await follow(page, "Oslo won.");
  await press(page, "Make an example of Oslo");
  await expect(page.getByRole("status")).toContainText("now an example");
  await follow(page, "Guideline");
  await expect(page.getByRole("main")).toContainText("Oslo");
});
