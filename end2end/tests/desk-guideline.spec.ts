import { Desk, manage, writeGuideline } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";

const TEXTS = ["Oslo beat Bergen", "Bodø beat Molde", "Hamar beat Skien", "Moss beat Larvik"];
const CHANGED = "The guideline has changed";

for (const [width, colorScheme] of [
  [1280, "light"],
  [390, "dark"],
] as const) {
  test(`G opens the guideline at ${width} pixels, with the label at hand, and it stays open`, async ({ newProject, deskOf }) => {
    const project = newProject(TEXTS);
    await writeGuideline(project, "# Scope\n\nMark **names** only. <script>alert(1)</script>", { ORG: "A team is an organisation." });
    const quotation = { before: "<b>", words: "Brann", after: " won" };
    await manage(project, "POST", "/guideline/examples", { quotation, label: "ORG", note: "The club" });
    const desk = await deskOf("annotator-1", project, { viewport: { width, height: 800 }, colorScheme });
    await desk.press("g");
    await expect(desk.panel("Guideline").locator("strong")).toHaveText("names");
    await expect(desk.panel("Guideline").getByRole("link", { name: "Full page" })).toHaveAttribute("href", `${project.home}/guideline`);
    await desk.press("Space", "2");
    await expect(desk.panel("This label")).toContainText(/A team is an organisation\.\s*<b>Brann wonThe club/);
    await expect(desk.passage).toBeInViewport();
    await expectAccessible(desk.page);
    expect(await desk.page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await desk.page.reload();
    await expect(desk.panel("Guideline")).toBeVisible();
    await desk.press("g");
    await expect(desk.panel("Guideline")).toHaveCount(0);
  });
}

test("a change is shown once, and takes no keys from the text", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS);
  await writeGuideline(project, "A team is a place.");
  const desk = await deskOf("annotator-1", project);
  await desk.page.waitForLoadState("networkidle");
  await expect(desk.panel("Before you start")).toBeVisible();
  await desk.press("Escape");
  await writeGuideline(project, "A team is an organisation.", {}, "Teams are ORG");
  const seen = desk.page.waitForResponse("**/guideline/seen");
  await desk.submit();
  await expect(desk.panel(CHANGED)).toContainText("Teams are ORG");
  await expect(desk.panel(CHANGED).locator("ins").last()).toContainText("organisation");
  await expectAccessible(desk.page);
  await desk.press("Space", "2");
  await desk.expectMentions(`${(await desk.text()).split(" ")[0]} ORG`);
  await desk.press("Escape");
  await expect(desk.panel(CHANGED)).toHaveCount(0);
  await seen;
  const again = await deskOf("annotator-1", project);
  await again.press("g");
  await expect(again.panel("Guideline")).toContainText("an organisation");
  await expect(again.panel(CHANGED)).toHaveCount(0);
});

test("work does not wait for the guideline", async ({ newProject, signedIn }) => {
  const page = await signedIn("annotator-1");
  await page.route("**/guideline", () => {});
  const desk = await Desk.open(page, newProject(TEXTS));
  await desk.press("g", "Space", "3");
  await desk.submit();
  await expect(desk.panel("Guideline")).toContainText("Loading…");
});

test("open work follows a rename and a merge, with its undo", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS.slice(0, 1));
  const desk = await deskOf("annotator-1", project);
  await manage(project, "PATCH", "", { rename: { LOC: "PLACE" } });
  await manage(project, "PATCH", "", { merge: { ORG: "PER" } });
  await desk.press("Space", "3", "Space", "2");
  await desk.expectMentions("Oslo PLACE", "Bergen PER");
  await expect(desk.panel("Labels")).toContainText("ORG is now PER. LOC is now PLACE.");
  await desk.expectSaved();
  await desk.press("Control+z", "Control+y");
  await desk.submit();
  expect(await project.submissions("annotator-1")).toMatchObject([{ submitted: { spans: [{ label: "PLACE" }, { label: "PER" }] } }]);
});

test("a submission follows a rename, and one that has waited follows even a swap of names", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS);
  const desk = await deskOf("annotator-1", project);
  await desk.page.waitForLoadState("networkidle");
  await manage(project, "PATCH", "", { rename: { LOC: "PLACE" } });
  await desk.press("Space", "3", "Enter");
  await expect.poll(() => project.submissions("annotator-1")).toHaveLength(1);
  await desk.page.context().setOffline(true);
  await desk.press("Space", "1", "Enter");
  await expect(desk.status).toHaveText(/waiting/);
  await manage(project, "PATCH", "", { labels: [{ id: 1, name: "ORG" }, { id: 2, name: "PER" }] });
  await desk.page.context().setOffline(false);
  await desk.expectSaved();
  expect((await project.submissions("annotator-1")).map((task) => task.submitted?.spans[0]?.label)).toEqual(["PLACE", "ORG"]);
});

test("a mention whose label is retired is kept, and asks for another", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS.slice(0, 1), { labels: ["CITY", "TEAM"] });
  const desk = await deskOf("annotator-1", project);
  await manage(project, "PATCH", "", { labels: [{ name: "TEAM" }] });
  await desk.press("Space", "1");
  await expect(desk.panel("Labels")).toContainText("CITY is retired");
  await desk.press("Escape", "Escape", "Enter");
  await expect(desk.page.locator(".refusal")).toContainText("CITY");
  await desk.press("1");
  await desk.submit();
  expect(await project.submissions("annotator-1")).toMatchObject([{ submitted: { spans: [{ label: "TEAM" }] } }]);
});

test("a label that the search does not find is asked for, by keys alone", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS);
  const desk = await deskOf("annotator-1", project);
  await desk.press("Space", "t");
  await desk.page.keyboard.type("CLUB");
  await desk.press("Enter");
  await expect(desk.page.getByRole("textbox", { name: "What it is for" })).toBeFocused();
  await desk.page.keyboard.type("Sports clubs");
  await expectAccessible(desk.page);
  await desk.press("Enter");
  await expect(desk.panel("Labels")).toContainText("You have asked for CLUB");
  await expect(desk.passage).toBeFocused();
  expect(await manage(project, "GET", "/label-requests")).toMatchObject([{ name: "CLUB", reason: "Sports clubs", asked_by: "annotator-1" }]);
});
