import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, span } from "../support/project";

const TEXT = "Oslo beat Bergen";
const POLL_MS = 4000;
/** Long enough for the page to ask again. */
const SOON = { timeout: 4 * POLL_MS };

function managerOf(project: Project): string {
  const name = `lead-of-${project.name}`;
  project.server.addUser(name);
  project.addMember(name, "manager");
  return name;
}

async function makeGold(project: Project, units: number): Promise<void> {
  const turns = Array.from({ length: units }, () => ["annotator-1", "annotator-2", "judge"]).flat();
  // oxlint-disable-next-line no-await-in-loop -- Each turn needs the one before it.
  for (const user of turns) await project.submitNext(user, [span(TEXT, "Oslo", "LOC")]);
}

function part(page: Page, title: string) {
  return page.locator("section, figure, .outlook > div").filter({ has: page.getByText(title, { exact: true }) }).last();
}

test("a manager sees progress by stage, partition, person and time, with an estimate", async ({ newProject, signedIn, server }) => {
  test.slow();
  const project = newProject(Array<string>(24).fill(TEXT));
  server.run(["import", project.name, server.file("news.iob2", "Rome\tB-LOC\nwon\tO\n"), "--as", "gold", "--partition", "news"]);
  server.run(["project", "member", project.name, "annotator-1", "--cap", "40"]);
  const page = await signedIn(managerOf(project));
  await page.goto(project.home);
  await expect(part(page, "Finish")).toContainText("an estimate needs 10");
  await expect(part(page, "Over time")).toContainText("Nothing is submitted yet");

  await makeGold(project, 12);
  await page.reload();
  await expect(page.locator(".stage-chart")).toContainText("13 of 25 units");
  await expect(part(page, "Finish")).toContainText("12 units to go, at the pace of the first day so far, when reviews made 12 gold.");
  await expect(part(page, "Working now")).toContainText("annotator-1, annotator-2, judge");
  await expect(part(page, "By partition").getByRole("listitem")).toHaveText([/news100% of 1 gold/, /No partition50% of 24 gold/]);
  await expect(page.getByRole("table", { name: "Progress by person" }).getByRole("row", { name: "annotator-1" })).toContainText("12 of 40");
  await expect(page.getByRole("table", { name: "Time per unit" }).getByRole("row", { name: "Everyone" })).toContainText("(24)");

  await page.getByRole("link", { name: "Weeks" }).click();
  const chart = part(page, "Units made gold, running total");
  await chart.getByText("As a table").press("Enter");
  await expect(chart.getByRole("cell").last()).toHaveText("12");
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 740 });
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  const judge = await signedIn("judge");
  await judge.goto(project.home);
  await expect(part(judge, "Working now")).toContainText("3 people");
  await expect(judge.getByRole("main")).not.toContainText("annotator-1");
  await expectAccessible(judge);
  await expect(server.api("annotator-1", "GET", `${project.home}/activity`)).rejects.toThrow("403");
  expect(await server.api("judge", "GET", `${project.home}/activity?step=day`)).toMatchObject({ step: "day", finish: { days: 1 } });
});

test("updates leave the focus, an open table and a typed value alone", async ({ newProject, signedIn }) => {
  const project = newProject([TEXT, TEXT, TEXT]);
  const page = await signedIn(managerOf(project));
  await makeGold(project, 1);
  await page.goto(project.home);
  await page.getByRole("spinbutton").fill("7");
  const chart = part(page, "Units made gold, running total");
  await chart.getByText("As a table").press("Enter");

  await makeGold(project, 1);
  // Its question puts a notice above everything else.
  const asked = await project.next("annotator-1");
  await project.server.api("annotator-1", "POST", `/tasks/${asked?.id}/park`, { question: "Is a team a place?" });
  await expect(page.getByRole("link", { name: "1 question to answer" })).toBeVisible(SOON);
  await expect(chart.getByRole("cell").last()).toHaveText("2");
  await expect(chart.getByText("As a table")).toBeFocused();
  await expect(page.getByRole("spinbutton")).toHaveValue("7");

  const shown = () => page.locator("#dashboard").evaluate((dashboard) => dashboard.innerHTML.replace(' open=""', ""));
  const updated = await shown();
  await page.reload();
  expect(await shown()).toBe(updated);
});

test("updates can be paused, and say when they fail", async ({ newProject, signedIn, server }) => {
  const project = newProject([TEXT, TEXT]);
  const page = await signedIn(managerOf(project));
  await page.clock.install();
  await page.goto(project.home);
  const control = page.locator(".live-control");
  await page.getByRole("button", { name: "Pause updates" }).press("Enter");
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.clock.runFor(3 * POLL_MS);
  await makeGold(project, 1);
  await expect(control).toContainText("Paused.");
  expect(requests).toEqual([]);
  await page.keyboard.press("Enter");
  await expect(page.locator(".stage-chart")).toContainText("50% gold");

  await server.kill();
  await expect(control).toContainText("The server cannot be reached.", SOON);
  await server.start();
  await expectAccessible(page);
  await expect(control).toContainText("Live", SOON);
  await page.context().clearCookies();
  await expect(control).toContainText("Your sign-in has ended", SOON);
});

test("a project's page compares its layers", async ({ signedIn, server }) => {
  server.run(["project", "create", "layered", "--layer", "entities", "--layer", "places=entities"]);
  server.run(["project", "member", "layered", "judge", "--role", "judge"]);
  server.run(["import", "layered", server.file("rome.txt", "Rome won.")]);
  const page = await signedIn("judge");
  await page.goto("/projects/layered");
  await expectAccessible(page);
  await part(page, "By layer").getByRole("link", { name: "places" }).click();
  await expect(part(page, "By layer").getByRole("listitem")).toHaveText([/entities0% of 1 gold/, /places0% of 1 gold/]);
});
