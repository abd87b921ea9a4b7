import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, span } from "../support/project";

const TEXT = "Oslo beat <b>Rome</b> in May";
const [OSLO, CLUB, ROME] = [span(TEXT, "Oslo", "LOC"), span(TEXT, "Oslo", "ORG"), span(TEXT, "Rome", "LOC")];

/** The annotators agree on Rome in every unit, and differ on Oslo. */
async function annotate(project: Project, units: number): Promise<void> {
  for (let unit = 0; unit < units; unit++) {
    await project.submitNext("annotator-1", [OSLO, ROME]);
    await project.submitNext("annotator-2", [CLUB, ROME]);
  }
}

test("the figures appear while the page is open", async ({ newProject, signedIn }) => {
  const project = newProject([TEXT]);
  const page = await signedIn("judge");
  await page.goto(`${project.home}/agreement`);
  await expect(page.getByText("No shared units")).toBeVisible();
  await expectAccessible(page);

  await annotate(project, 1);
  const card = (name: string) => page.getByRole("listitem").filter({ has: page.getByRole("heading", { name }) });
  await expect(card("Span F1, exact")).toContainText("0.50 Too few for an interval", { timeout: 15_000 });
  await expect(card("Link agreement")).toContainText("No shared mention has a link");
});

test("a cell of the matrix opens its units by keyboard", async ({ newProject, signedIn }) => {
  const project = newProject(Array.from({ length: 6 }, () => TEXT));
  await annotate(project, 6);
  await project.submitNext("judge", [OSLO, ROME]);
  const page = await signedIn("judge");
  await page.goto(`${project.home}/agreement`);
  await expect(page.getByRole("table", { name: "Agreement by pair" })).toContainText("annotator-1 and annotator-2");
  const gold = page.getByRole("table", { name: "Each person against the gold" });
  await expect(gold.getByRole("row", { name: "annotator-2" })).toContainText("0.50");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }

  await page.getByRole("link", { name: "6 mentions: LOC against ORG" }).press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("LOC against ORG");
  const cases = page.locator(".agreement-case");
  await expect(cases).toHaveCount(6);
  await expect(cases.first().locator("mark")).toHaveText(["OsloLOC", "OsloORG"]);
  await expect(cases.first()).toContainText("<b>Rome</b>");
  await expectAccessible(page);
  await cases.first().getByRole("link", { name: "Open the unit" }).press("Enter");
  await expect(page).toHaveURL(/\/units\/\d+$/);
});

test("a batch has figures of its own", async ({ newProject, signedIn, server }) => {
  const project = newProject([TEXT]);
  await annotate(project, 1);
  server.run(["import", project.name, server.file("later.jsonl", JSON.stringify({ id: "later", text: TEXT }))]);
  for (const user of ["annotator-1", "annotator-2"]) await project.submitNext(user, [ROME]);
  const page = await signedIn("judge", { viewport: { width: 375, height: 700 } });
  await page.goto(`${project.home}/agreement`);
  await expect(page.getByText("From 2 units")).toBeVisible();

  await page.getByLabel("Batch").selectOption({ index: 1 });
  await page.getByRole("button", { name: "Show" }).click();
  await expect(page.getByText("From 1 unit ")).toBeVisible();
  await expect(page.locator(".measures strong").first()).toHaveText("1.00");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await expectAccessible(page);
});

test("a judge who also annotates is shown no open unit", async ({ newProject, signedIn }) => {
  const project = newProject([TEXT]);
  await annotate(project, 1);
  project.addMember("annotator-2", "judge");
  const page = await signedIn("annotator-2");
  await page.goto(`${project.home}/agreement`);
  await expect(page.getByText("units that are still open are left out")).toBeVisible();
  await expect(page.getByText("No shared units")).toBeVisible();
  await page.goto(`${project.home}/agreement/units?kind=label&label=LOC&other=ORG`);
  await expect(page.getByText("No units here")).toBeVisible();
});

test("a layer of trees leads with attachment, and its relations open their units", async ({ newProject, signedIn, server }) => {
  const text = "Oslo beat Rome";
  const project = newProject([text], { unit: "sentence", layers: ["dependencies"] });
  const spans = text.split(" ").map((word) => ({ id: word, ...span(text, word, "word") }));
  for (const [user, label] of Object.entries({ "annotator-1": "obj", "annotator-2": "obl", judge: "obj" })) {
    const arcs = [
      { from: "root", to: "beat", label: "root" },
      { from: "beat", to: "Oslo", label: "nsubj" },
      { from: "beat", to: "Rome", label },
    ];
    const task = await project.next(user);
    await server.api(user, "POST", `/tasks/${task?.id}/submit`, { spans, arcs });
  }
  const page = await signedIn("judge");
  await page.goto(`${project.home}/agreement`);
  await expect(page.locator(".measures li").first()).toContainText("LAS0.67");
  await expect(page.getByText("Cohen’s κ")).toHaveCount(0);
  const gold = page.getByRole("table", { name: "Each person against the gold" });
  await expect(gold.getByRole("row", { name: "annotator-2" })).toContainText("0.67");
  await expectAccessible(page);

  await page.getByRole("link", { name: "1 time: obl against obj" }).press("Enter");
  await expect(page.locator(".agreement-case mark")).toHaveText(["Romeobj ← beat", "Romeobl ← beat"]);
  await expectAccessible(page);
});
