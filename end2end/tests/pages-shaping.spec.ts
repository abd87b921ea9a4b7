import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, span } from "../support/project";

/** Forty gold documents in two partitions, one of whose names is markup. */
function addGold(project: Project): void {
  const lines = Array.from({ length: 40 }, (_, number) => {
    const text = `Lincoln, Nebraska met Ola ${number}`;
    const spans = [span(text, "Lincoln, Nebraska", "LOC"), ...(number % 2 ? [span(text, "Ola", "PER", "NIL")] : [])];
    return JSON.stringify({ id: `g${number}`, text, partition: number < 30 ? "news" : "<b>talk</b>", layers: { entities: { spans } } });
  });
  project.server.run(["import", project.name, project.server.file("gold.jsonl", lines.join("\n")), "--as", "gold"]);
}

test("the statistics follow the gold while the page is open", async ({ newProject, signedIn }) => {
  const project = newProject(["Oslo won"]);
  project.addMember("judge", "manager");
  const page = await signedIn("judge");
  await page.goto(`${project.home}/corpus`);
  await expect(page.getByText("No gold yet")).toBeVisible({ timeout: 15_000 });
  await expectAccessible(page);

  addGold(project);
  const talk = page.getByRole("table", { name: "Partitions" }).getByRole("row", { name: "<b>talk</b>" });
  await expect(talk.locator('[data-heading="Mentions"]')).toHaveText("15", { timeout: 20_000 });
  await page.getByRole("link", { name: "OMAX" }).press("Enter");
  await expect(talk.locator('[data-heading="Nested"]')).toHaveText("40.0%");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }

  await page.getByText("Move documents to another partition").click();
  await page.getByLabel("Document ids").fill("g0\nd1");
  await page.getByLabel("To the partition").fill("<b>talk</b>");
  await page.getByRole("button", { name: "Move" }).click();
  await expect(talk.locator('[data-heading="Documents"]')).toHaveText("12", { timeout: 20_000 });
});

test("a manager splits the corpus, chooses a core set and deletes it", async ({ newProject, signedIn }) => {
  const project = newProject(["Oslo won"]);
  project.addMember("judge", "manager");
  addGold(project);
  const page = await signedIn("judge");
  await page.goto(`${project.home}/corpus`);
  await page.getByRole("link", { name: "Split into train, dev and test" }).click();
  await page.getByLabel("Shares").fill("80/10/20");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText("The shares 80/10/20 do not add up to 100.");
  await expectAccessible(page);
  await page.getByLabel("Shares").fill("80/10/10");
  await page.keyboard.press("Enter");
  const sets = page.getByRole("table", { name: "Sets" });
  await expect(sets.getByRole("row", { name: "train" }).locator('[data-heading="Documents"]')).toHaveText("33");

  await page.getByRole("link", { name: "Choose a core set" }).click();
  await page.getByLabel("Size").fill("8");
  await page.keyboard.press("Enter");
  const distances = page.getByRole("table", { name: "Distance from the whole" });
  await expect(distances.getByRole("row", { name: "Types" }).locator('[data-heading="This set"]')).toHaveText("0.0%");
  await expectAccessible(page);

  await page.getByRole("button", { name: "Annotate it first" }).click();
  await expect(page.getByRole("status")).toHaveText("Saved.");
  await page.getByText("Delete this set").click();
  await page.getByRole("button", { name: "Delete it" }).click();
  await expect(sets.getByRole("link")).toHaveText(["dev", "test", "train"]);
});
