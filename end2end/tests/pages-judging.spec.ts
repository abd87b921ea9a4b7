import type { Page } from "@playwright/test";
import { Desk } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, span } from "../support/project";

/** Imports one gold document for each place, so that the lenses propose to split it. */
function withGold(project: Project, places: string[]): Project {
  const lines = places.map((place, index) => {
    const text = `Visit ${index + 1} was to ${place} in May`;
    return JSON.stringify({ text, layers: { entities: { spans: [span(text, place, "LOC")] } } });
  });
  project.server.run(["import", project.name, project.server.file("gold.jsonl", lines.join("\n")), "--as", "gold"]);
  return project;
}

/** Each document's mentions under MAX, with verified decompositions only. */
function verifiedMax(project: Project): string[][] {
  const lines = project.server.run(["export", project.name, "--to", "jsonl", "--lens", "max", "--verified-only", "-o", "-"]);
  const documents = lines.trim().split("\n").map((line) => JSON.parse(line) as { layers: { entities: { spans: { text: string; label: string }[] } } });
  return documents.map(({ layers }) => layers.entities.spans.map(({ text, label }) => `${text} ${label}`));
}

const ADA = "Ada left Oslo";
const [PERSON, PLACE] = [span(ADA, "Ada", "PER"), span(ADA, "Oslo", "LOC")];

/** The judge's next review gives `ADA` its two mentions, with a note on the second. */
async function rule(project: Project): Promise<void> {
  const notes = [{ start: PLACE.start, end: PLACE.end, text: "The city, not the club." }];
  await project.server.api("judge", "POST", `/tasks/${(await project.next("judge"))?.id}/submit`, { spans: [PERSON, PLACE], notes });
}

const focusedProposal = (page: Page) => page.locator(".proposals > li:focus h2");

test("the lens queue is worked by keyboard", async ({ newProject, signedIn }) => {
  const [lyon, oslo, turin] = ["Lyon, France", "Oslo, Norway", "Turin, Italy"];
  const project = withGold(newProject(["Nothing"]), [lyon, lyon, lyon, oslo, oslo, turin]);
  const page = await signedIn("judge");
  await page.goto(`${project.home}/lenses`);
  const keyThen = async (key: string, next: string) => {
    await page.keyboard.press(key);
    await expect(focusedProposal(page)).toHaveText(next);
    await page.waitForLoadState();
  };
  await expect(focusedProposal(page)).toHaveText(lyon);
  await keyThen("r", oslo);
  await keyThen("u", lyon);
  await keyThen("j", oslo);
  await keyThen("r", turin);
  await keyThen("k", lyon);
  await keyThen("a", turin);

  await page.keyboard.press("e");
  await page.getByRole("group", { name: "Part 2" }).getByLabel("Label").selectOption("ORG");
  await expect(page.locator("[data-preview]")).toContainText("ItalyORG");
  await page.getByRole("button", { name: "Accept these parts" }).press("Enter");
  await expect(page.getByText("Nothing to verify")).toBeVisible();
  const [split, whole] = [["Lyon LOC", "France LOC"], ["Oslo, Norway LOC"]];
  expect(verifiedMax(project)).toEqual([split, split, split, whole, whole, ["Turin LOC", "Italy ORG"]]);
});

test("one occurrence gets parts of its own, and loses them again", async ({ newProject, signedIn }) => {
  const project = withGold(newProject(["Nothing"]), ["Greater Oslo region", "Greater Oslo region"]);
  const page = await signedIn("judge");
  await page.goto(`${project.home}/units`);
  await page.getByRole("link", { name: "Visit 2" }).click();
  await page.getByRole("link", { name: "Edit the parts" }).click();
  const part = page.getByRole("group", { name: "Part 1" });
  await part.getByLabel("First word").selectOption({ label: "Oslo" });
  await part.getByLabel("Link").fill("Oslo");
  await page.getByLabel("Only this occurrence").check();
  await page.getByRole("button", { name: "Accept these parts" }).click();
  await expect(page.getByRole("alert")).toContainText('Part 1: "Oslo" is not a link');
  await part.getByLabel("Link").fill("dbr:Oslo");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toHaveText("Accepted.");
  const whole = ["Greater Oslo region LOC"];
  expect(verifiedMax(project)).toEqual([whole, ["Oslo LOC"]]);

  await page.getByRole("link", { name: "Edit the parts" }).click();
  await page.getByRole("button", { name: "Withdraw the ruling" }).click();
  await expect(page.getByRole("status")).toHaveText("The ruling is withdrawn.");
  expect(verifiedMax(project)).toEqual([whole, whole]);
});

test("an answer in the inbox brings its task back, and the work is revised from the history", async ({ newProject, signedIn, server }) => {
  const project = newProject([ADA]);
  const [judge, annotator] = [await signedIn("judge"), await signedIn("annotator-1")];
  await judge.goto(`${project.home}/review`);
  await expect(judge.getByText("Nothing is waiting")).toBeVisible();
  await expectAccessible(judge);
  for (const [user, asking] of [
    ["annotator-1", { question: "Is Ada a person?", span: [0, 3] }],
    ["annotator-2", { question: "Is this news?" }],
  ] as const) {
    await server.api(user, "POST", `/tasks/${(await project.next(user))?.id}/park`, asking);
  }
  expect(await project.next("annotator-1")).toBeUndefined();
  await expect(judge.locator("#questions li")).toContainText([/Ada left Oslo.*Is Ada a person\?/, "Is this news?"]);
  await expect(judge.locator("#questions mark")).toHaveText("Ada");
  await expectAccessible(judge);
  await judge.getByLabel("Your answer").first().fill("Yes, mark her.");
  await judge.keyboard.press("Enter");
  await expect(judge.getByRole("status")).toHaveText("Your answer is sent.");
  await expect(judge.getByLabel("Your answer")).toBeFocused();

  const desk = await Desk.open(annotator, project);
  await expect(annotator.getByText("Yes, mark her.")).toBeVisible();
  await desk.mark("Ada", "PER");
  await desk.submit();
  await annotator.goto(`${project.home}/history`);
  await annotator.getByRole("link", { name: "Revise" }).click();
  await desk.expectMentions("Ada PER");
});

test("a reported error reaches the judge, who reopens the unit", async ({ newProject, signedIn }) => {
  const project = withGold(newProject(["Nothing"]), ["Oslo"]);
  const [annotator, judge] = [await signedIn("annotator-1"), await signedIn("judge")];
  await annotator.goto(`${project.home}/units`);
  await annotator.getByRole("link", { name: "Visit 1" }).click();
  await annotator.getByLabel("What is wrong").fill("May is missing.");
  await annotator.keyboard.press("Enter");
  await expect(annotator.getByRole("status")).toContainText("A judge will look at it");

  await judge.goto(`${project.home}/review`);
  await judge.getByRole("link", { name: "Open the unit" }).click();
  judge.on("dialog", (dialog) => void dialog.accept());
  await judge.getByRole("button", { name: "Reopen" }).click();
  await expect(judge.getByText("round 2", { exact: true })).toBeVisible();
  expect(project.gold()).toEqual([]);
});

test("a judge who also annotates sees answers only by giving the unit up", async ({ newProject, signedIn }) => {
  const project = newProject(["Ada left Oslo"]);
  project.addMember("judge", "annotator");
  await project.submitNext("annotator-1", [span("Ada left Oslo", "Oslo", "LOC")]);
  const page = await signedIn("judge");
  await page.goto(`${project.home}/units?show=all`);
  await page.getByRole("link", { name: "Ada left Oslo" }).click();
  await expect(page.getByText("you can never annotate")).toBeVisible();
  await expect(page.locator("mark")).toHaveCount(0);
  await page.getByRole("button", { name: "Show the answers" }).click();
  await expect(page.locator("mark")).toHaveText("OsloLOC");
  expect(await project.next("judge")).toBeUndefined();
});

test("the inbox narrows to one kind, and each item has its action", async ({ newProject, signedIn }) => {
  const project = withGold(newProject([ADA, ADA]), ["Lyon, France"]);
  for (const spans of [[PLACE], [PLACE]]) await project.submitNext("annotator-1", spans);
  for (const spans of [[PLACE], [PERSON]]) await project.submitNext("annotator-2", spans);
  const page = await signedIn("judge", { colorScheme: "dark", viewport: { width: 390, height: 800 } });
  await page.goto(`${project.home}/review`);
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["Disputes", "Cross-checks", "Lens proposals"]);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Accept" }).click();
  await expect(page.getByRole("link", { name: "All 2" })).toBeVisible();
  expect(verifiedMax(project)).toEqual([["Lyon LOC", "France LOC"]]);

  await page.getByRole("link", { name: "Cross-checks 1" }).click();
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["Cross-checks"]);
  await page.getByRole("button", { name: "Review it" }).click();
  await new Desk(page).expectMentions("Oslo LOC");
});

test("the history sets one's own version beside the gold, and takes a report", async ({ newProject, signedIn }) => {
  const project = newProject([ADA, ADA]);
  for (const spans of [[PERSON, PLACE], [{ ...PLACE, label: "ORG" }]]) {
    await project.submitNext("annotator-1", spans);
    await project.submitNext("annotator-2", [PERSON]);
    await rule(project);
  }
  const [page, judge] = [await signedIn("annotator-1"), await signedIn("judge")];
  await page.goto(`${project.home}/history`);
  await expect(page.locator(".item-list .badge")).toHaveText(["changed: 2 differences", "as you marked it"]);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Decided otherwise" }).click();
  await expect(page.locator(".item-list > li")).toHaveCount(1);
  await expect(page.locator(".side-by-side mark.stands-out")).toHaveText(["OsloORG", "AdaPER", "OsloLOC"]);
  await expect(page.locator(".differences li")).toHaveText(["AddedAdaPER", "Other labelOsloORG became OsloLOC"]);
  await expect(page.getByText("The city, not the club.")).toBeVisible();
  await page.getByText("Report an error").click();
  await page.getByLabel("What is wrong").fill("It is the club.");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toContainText("A judge will look at it");

  await judge.goto(`${project.home}/review?kind=report`);
  await expect(judge.getByText("It is the club.")).toBeVisible();
  await expectAccessible(judge);
  await judge.getByRole("button", { name: "Correct the gold" }).click();
  await new Desk(judge).expectMentions("Ada PER", "Oslo LOC");
});

test("a pilot's rulings are shown to the team, and one becomes an example", async ({ newProject, signedIn, server }) => {
  const project = newProject(["Nothing"]);
  const pilot = server.file("pilot.jsonl", JSON.stringify({ id: "p1", text: ADA }));
  server.run(["import", project.name, pilot, "--as", "text", "--pilot", "--batch", "Trial", "--priority", "9"]);
  await project.submitNext("annotator-1", [PERSON, { ...PLACE, label: "ORG" }]);
  await project.submitNext("annotator-2", [PERSON, PLACE]);
  await rule(project);
  const [page, judge] = [await signedIn("annotator-1"), await signedIn("judge")];
  await page.goto(`${project.home}/history`);
  await page.getByRole("link", { name: "Trial" }).click();
  await expect(page.locator(".votes li")).toHaveText(["1 of 2OsloLOCgold", "1 of 2OsloORGyours"]);
  await expect(page.getByRole("main")).not.toContainText("annotator-2");
  await expect(page.getByRole("button", { name: "Make it an example" })).toHaveCount(0);
  await expectAccessible(page);

  await judge.goto(`${project.home}/pilots`);
  await judge.getByRole("button", { name: "Make it an example" }).click();
  await expect(judge.locator(".votes")).toContainText("in the guideline");
  await expectAccessible(judge);
  await page.goto(`${project.home}/guideline`);
  await expect(page.locator(".guide-examples")).toHaveText("Ada left OsloThe city, not the club.");
});
