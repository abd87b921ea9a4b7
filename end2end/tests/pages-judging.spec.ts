import type { Page } from "@playwright/test";
import { Desk } from "../support/desk";
import { expect, test } from "../support/fixtures";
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

test("a question is answered on the dashboard, and the work is revised from the history", async ({ newProject, signedIn, server }) => {
  const project = newProject(["Ada left Oslo"]);
  const task = await project.next("annotator-1");
  await server.api("annotator-1", "POST", `/tasks/${task?.id}/park`, { question: "Is Ada a person?" });
  const [judge, annotator] = [await signedIn("judge"), await signedIn("annotator-1")];
  await judge.goto(`${project.home}/review`);
  await expect(judge.locator("#questions")).toContainText(/Ada left Oslo.*Is Ada a person\?/);
  await judge.getByLabel("Your answer").fill("Yes, mark her.");
  await judge.keyboard.press("Enter");
  await expect(judge.getByRole("status")).toHaveText("Your answer is sent.");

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
