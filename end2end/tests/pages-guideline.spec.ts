import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";
import type { Project } from "../support/project";

const MANAGER = "label-manager";

const rules = (page: Page) => page.getByRole("textbox", { name: "Rules" });

function publish(project: Project, edit: { text: string; summary?: string }): Promise<unknown> {
  return project.server.api("judge", "POST", `${project.home}/guideline`, edit);
}

test("a guideline is written with a preview, and what is typed stays text", async ({ newProject, signedIn }) => {
  const project = newProject(["Ada left Oslo"]);
  const page = await signedIn("judge");
  await page.goto(`${project.home}/guideline`);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Write it" }).click();
  const text = "# Names\n\nWrite </textarea><b>so</b> &amp; on.\n\n| Words | Label |\n|---|--:|\n| Ada | PER |";
  await rules(page).fill(text);
  await page.locator("summary", { hasText: "Help for PER" }).click();
  await page.getByRole("textbox", { name: "Help for PER" }).fill("Leave **titles** out.");
  const preview = page.locator("[data-preview]");
  await expect(preview.getByRole("cell", { name: "Ada" })).toBeVisible();
  await expect(preview.locator("strong", { hasText: "titles" })).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("What changed").press("Enter");

  await expect(page.getByRole("status")).toContainText("Published");
  await expect(page.getByRole("heading", { name: "Names", level: 3 })).toBeVisible();
  await expect(page.getByText("Write </textarea><b>so</b> & on.")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(rules(page)).toHaveValue(text);
});

test("two people edit at once, and neither loses a word", async ({ newProject, signedIn }) => {
  const project = newProject(["Ada left Oslo"]);
  await publish(project, { text: "One\n\nTwo\n\nThree" });
  const page = await signedIn("judge");
  await page.goto(`${project.home}/guideline/edit`);
  await publish(project, { text: "First\n\nTwo\n\nThird" });
  await rules(page).fill("One\n\nTwo\n\nLast");
  await page.getByLabel("What changed").fill("A better ending");
  await page.keyboard.press("Enter");

  await expect(page.getByRole("alert")).toContainText("someone else has changed the same passage");
  await expect(rules(page)).toHaveValue(/^First\n\nTwo\n\n<+ .*\nLast\n=+ .*\nThird\n>+ /);
  await expectAccessible(page);
  await rules(page).fill("First\n\nTwo\n\nThird and last");
  await page.getByRole("button", { name: "Publish" }).click();
  await page.getByRole("link", { name: "Versions" }).click();
  await expectAccessible(page);
  await page.getByRole("link", { name: "A better ending" }).click();
  await expect(page.locator("ins")).toHaveText("and last");
  await expectAccessible(page);
});

test("a reader is shown a change once, and can read an older version", async ({ newProject, signedIn }) => {
  const project = newProject(["Ada left Oslo"]);
  await publish(project, { text: "Mark people" });
  const page = await signedIn("annotator-1", { colorScheme: "dark", viewport: { width: 390, height: 800 } });
  await page.goto(`${project.home}/guideline`);
  await expect(page.getByRole("link", { name: "Edit" })).toHaveCount(0);
  await publish(project, { text: "Mark places", summary: "Places, not people" });
  await page.reload();
  await expect(page.locator(".unseen")).toContainText("Places, not people");
  await expect(page.locator("del")).toHaveText("people");
  await expectAccessible(page);
  await page.reload();
  await expect(page.locator(".unseen")).toHaveCount(0);

  await page.goto(`${project.home}/guideline?version=1`);
  await expect(page.getByText("This is an older version")).toBeVisible();
  await expect(page.getByText("Mark people")).toBeVisible();
  await expectAccessible(page);
});

test("an example is written out, and removed", async ({ newProject, signedIn }) => {
  const page = await signedIn("judge");
  await page.goto(`${newProject(["Ada left Oslo"]).home}/guideline`);
  await page.getByLabel("Sentence").fill("She left Oslo.");
  await page.getByLabel("Marked as").selectOption("LOC");
  await page.getByLabel("Note, if any").fill("A city");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("one pair of brackets");
  await page.getByLabel("Sentence").fill("She left [Oslo].");
  await page.keyboard.press("Enter");
  await expect(page.locator(".label-guides > li", { hasText: "LOC" })).toContainText("She left Oslo.A city");
  await expectAccessible(page);

  page.on("dialog", (dialog) => void dialog.accept());
  await page.getByRole("button", { name: "Remove the example “Oslo”" }).click();
  await expect(page.getByRole("status")).toHaveText("The example is removed.");
  await expect(page.locator("mark")).toHaveCount(0);
});

test("a manager grants one label and declines another, and the asker learns of both", async ({ newProject, signedIn, server }) => {
  const project = newProject(["Ada left Oslo"]);
  server.addUser(MANAGER);
  project.addMember(MANAGER, "manager");
  const [asker, manager] = [await signedIn("annotator-1"), await signedIn(MANAGER)];
  await asker.goto(`${project.home}/guideline`);
  await asker.getByLabel("Its name").fill("loc");
  await asker.keyboard.press("Enter");
  await expect(asker.getByRole("alert")).toContainText("already has the label LOC");
  await asker.getByLabel("Its name").fill("prize");
  await asker.keyboard.press("Enter");
  await expect(asker.getByRole("status")).toHaveText("Your request is sent.");
  await server.api("annotator-1", "POST", `${project.home}/label-requests`, { name: "DATE", reason: "For days" });

  await manager.goto(`${project.home}/review`);
  await expectAccessible(manager);
  await manager.getByLabel("Name", { exact: true }).first().fill("AWARD");
  await manager.keyboard.press("Enter");
  await expect(manager.getByRole("status")).toHaveText("The label is added.");
  await manager.getByText("Decline it").click();
  await manager.getByLabel("Why not").fill("Dates are not names.");
  await manager.keyboard.press("Enter");
  await expect(manager.getByText("Nothing is waiting")).toBeVisible();

  await asker.reload();
  await expect(asker.getByRole("heading", { name: "AWARD" })).toBeVisible();
  await asker.goto(`${project.home}/history`);
  await expect(asker.locator(".plain-list li")).toHaveText(["DATEdeclinedDates are not names.", "prizegrantedas AWARD"]);
  await expectAccessible(asker);
});
