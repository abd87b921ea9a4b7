import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, span } from "../support/project";

/** A text, and the words that are marked in it with their label and link. */
type Gold = [text: string, words?: string, label?: string, link?: string];

const GOLD: Gold[] = [
  ["The fleet left Oslo in May", "Oslo", "LOC", "dbr:Oslo"],
  ["Snow fell on Oslo", "Oslo", "LOC", "dbr:Oslo"],
  ["Oslo is dear", "Oslo", "LOC", "dbr:Oslo"],
  ["We flew to Oslo <b>twice</b>", "Oslo", "ORG", "dbr:Oslo"],
  ["Trams cross Oslo"],
  ["Washington crossed the river", "Washington", "PER"],
  ["Rain in Washington", "Washington", "LOC"],
  ["הרכבת אל ירושלים יצאה בבוקר", "ירושלים", "LOC"],
];

function withGold(project: Project): Project {
  const lines = GOLD.map(([text, words, label, link], index) => {
    const spans = words && label ? [span(text, words, label, link)] : [];
    return JSON.stringify({ id: `g${index + 1}`, text, layers: { entities: { spans } } });
  });
  project.server.run(["import", project.name, project.server.file("gold.jsonl", lines.join("\n")), "--as", "gold"]);
  return project;
}

const labels = (project: Project) => project.gold().map((spans) => spans.map(({ label }) => label).join());
const lines = (page: Page) => page.locator(".keyword-lines > li");

test("the concordance lines hits up, and its counts narrow it", async ({ newProject, signedIn }) => {
  const project = withGold(newProject(["Nothing"]));
  const page = await signedIn("judge");
  await page.goto(`${project.home}/search`);
  await expectAccessible(page);
  await page.keyboard.type("OSLÓ");
  await page.keyboard.press("Enter");
  await expect(lines(page)).toHaveCount(5);
  await expect(lines(page).nth(3)).toContainText("We flew to Oslo <b>twice</b>");
  const middles = await page.locator(".keyword-line mark").evaluateAll((marks) => marks.map((mark) => Math.round(mark.getBoundingClientRect().x)));
  expect(new Set(middles).size).toBe(1);
  await expectAccessible(page);

  await page.getByRole("link", { name: "unmarked 1" }).click();
  await expect(lines(page)).toHaveCount(1);
  await page.getByRole("link", { name: "Trams cross Oslo" }).click();
  await expect(page).toHaveURL(/units\/\d+$/);

  await page.goto(`${project.home}/search?words=ירושלים`);
  const [before, after] = await Promise.all([".before", ".after"].map((side) => page.locator(`.keyword-line ${side}`).boundingBox()));
  expect(before?.x).toBeGreaterThan(after?.x ?? Infinity);

  await page.getByLabel("Link", { exact: true }).fill("Oslo");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("is not a link");
  await expect(page.getByLabel("Words")).toHaveValue("ירושלים");
});

test("the audit is worked down to nothing by keyboard", async ({ newProject, signedIn }) => {
  const project = withGold(newProject(["Nothing"]));
  const page = await signedIn("judge");
  const focusedRow = page.locator(".audit > li:focus h2");
  for (const deed of ["Relabel 1 hit", "Mark 1 hit"]) {
    await page.goto(`${project.home}/search/audit`);
    await expect(focusedRow).toHaveText("Oslo");
    await page.keyboard.press("f");
    await page.getByRole("button", { name: "Preview all 5" }).press("Enter");
    await expect(page.getByRole("button", { name: deed })).toBeVisible();
    await page.getByLabel("Note").press("Enter");
    await expect(page.getByRole("status")).toContainText("Changed");
  }
  expect(labels(project).slice(0, 5)).toEqual(["LOC", "LOC", "LOC", "LOC", "LOC"]);

  await page.goto(`${project.home}/search/audit`);
  await expect(focusedRow).toHaveText("Washington");
  await expectAccessible(page);
  await page.keyboard.press("i");
  await expect(page.getByText("Nothing to look at")).toBeVisible();
  await page.getByRole("link", { name: "Intended 1" }).press("Enter");
  await expect(focusedRow).toHaveText("Washington");
  await page.keyboard.press("b");
  await expect(page.getByRole("link", { name: "All 1" })).toBeVisible();
});

test("ticked hits are previewed, fixed and restored", async ({ newProject, signedIn }) => {
  const project = withGold(newProject(["Nothing"]));
  const original = labels(project);
  const page = await signedIn("judge");
  await page.goto(`${project.home}/search?words=oslo`);
  await page.getByLabel("Fix", { exact: true }).selectOption("Unmark");
  await expect(page.getByLabel("New label")).toBeHidden();
  await page.getByRole("button", { name: "Preview ticked" }).click();
  await expect(page.getByRole("alert")).toContainText("Choose at least one hit");

  for (const document of ["g1", "g4", "g5"]) await page.getByRole("checkbox", { name: document }).check();
  await page.getByRole("button", { name: "Preview ticked" }).click();
  await expect(page.getByRole("heading", { name: "1 hit left out" })).toBeVisible();
  await expect(page.getByText("not a mention of their own")).toBeVisible();
  await expectAccessible(page);
  expect(labels(project)).toEqual(original);

  await page.getByLabel("Note").fill("Not <i>names</i>");
  await page.getByRole("button", { name: "Unmark 2 hits" }).click();
  await expect(page.locator(".fixes > li")).toContainText("Not <i>names</i>");
  await expectAccessible(page);
  expect(labels(project).slice(0, 4)).toEqual(["", "LOC", "LOC", ""]);

  const { lines: hits } = (await project.server.api<{ lines: { id: string }[] }>("judge", "GET", `${project.home}/search?words=oslo&standing=unmarked`)) ?? { lines: [] };
  await project.server.api("judge", "POST", `${project.home}/fixes`, { change: { action: "mark", label: "EVENT" }, hits: [hits[1]?.id] });
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.locator(".fixed-units")).toContainText(/g4, unit \d+ Not restored/);
  await expectAccessible(page);
  expect(labels(project).slice(0, 4)).toEqual(["LOC", "LOC", "LOC", "EVENT"]);
});

test("an annotator is kept out", async ({ newProject, signedIn }) => {
  const project = withGold(newProject(["Nothing"]));
  const page = await signedIn("annotator-1");
  for (const path of ["search", "search?words=oslo", "search/audit", "search/fixes"]) {
    expect((await page.goto(`${project.home}/${path}`))?.status()).toBe(403);
  }
});
