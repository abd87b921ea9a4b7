import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, span } from "../support/project";

const TEXT = "Oslo met <b>Ada</b>";

function addGold(project: Project, id: string): void {
  const spans = [span(TEXT, "Oslo", "LOC", "dbr:Oslo"), span(TEXT, "Ada", "PER")];
  const file = project.server.file("gold.jsonl", JSON.stringify({ id, text: TEXT, layers: { entities: { spans } } }));
  project.server.run(["import", project.name, file, "--as", "gold"]);
}

async function expectAccessibleInBothSchemes(page: Page): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }
}

test("a manager freezes a release, downloads it, and sees what changed", async ({ newProject, signedIn }) => {
  const project = newProject(["Open"]);
  project.addMember("judge", "manager");
  addGold(project, "first");
  const page = await signedIn("judge");
  await page.goto(`${project.home}/releases`);
  await page.getByLabel("Name", { exact: true }).fill("v1");
  await page.getByRole("button", { name: "Freeze the release" }).click();
  await expect(page.getByText("1 document · 2 mentions")).toBeVisible({ timeout: 15_000 });
  await expectAccessibleInBothSchemes(page);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download v1" }).click()]);
  expect([download.suggestedFilename(), await download.failure()]).toEqual([`${project.name}-v1.zip`, null]);

  addGold(project, "second");
  await page.getByRole("link", { name: "Changes since v1" }).click();
  await expect(page.getByText("1 document added: second")).toBeVisible();
  await expect(page.locator(".release-example").first()).toContainText("<b>Ada</b>");
  await expectAccessibleInBothSchemes(page);
});

test("a lens is previewed as it is typed, and takes a table of links", async ({ newProject, signedIn }) => {
  const project = newProject(["Open"]);
  project.addMember("judge", "manager");
  addGold(project, "first");
  const page = await signedIn("judge");
  await page.goto(`${project.home}/custom-lenses`);
  await page.getByLabel("Name", { exact: true }).fill("places");
  await page.getByRole("checkbox", { name: "PER", exact: true }).uncheck();
  await page.getByLabel("New name for LOC").fill("PLACE");
  const preview = page.locator("[data-preview]");
  await expect(preview).toContainText("PLACE 1");
  await expect(preview).toContainText("Keeps 1 of 2 mentions");
  await page.getByRole("button", { name: "Save the lens" }).click();

  for (const [table, outcome] of [["dbr:Oslo,Oslo", "line 1"], ["dbr:Oslo,Q585", "links mapped through 1 pair"]] as const) {
    await page.getByLabel("CSV or TSV file").setInputFiles({ name: "pairs.csv", mimeType: "text/csv", buffer: Buffer.from(table) });
    await page.getByRole("button", { name: "Upload the table" }).click();
    await expect(page.getByText(outcome)).toBeVisible();
  }
  await expect(preview).toContainText("Q585");
  await expectAccessibleInBothSchemes(page);
});
