import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test as base, expect, expectAccessible } from "../support/fixtures";
import { BINARY } from "../support/server";

/** The address of the layers of the demo's second project, whose administrator is signed in. */
const test = base.extend<{ layers: string }>({
  layers: async ({ page }, use) => {
    const child = spawn(BINARY, ["demo", "--listen", "127.0.0.1:0"], { stdio: ["ignore", "pipe", "inherit"] });
    for await (const line of createInterface(child.stdout)) {
      const site = /http:\S+/.exec(line)?.[0];
      if (!site) continue;
      await page.goto(`${site}/sign-in`);
      await page.getByRole("button", { name: /^admin / }).click();
      await page.getByRole("heading", { name: "Projects" }).waitFor();
      await use(`${site}/projects/${encodeURIComponent("Seven layers (model-labelled)")}/layers`);
      break;
    }
    if (child.kill()) await once(child, "exit");
  },
});

test("a document is read in all its layers, and each layer is searched and fixed", async ({ layers, page }) => {
  test.slow();
  const follow = (name: string) => page.getByRole("link", { name, exact: true }).first().click();
  await page.goto(`${layers}/morphology/units`);
  await follow("market");
  const sentences = page.locator(".read-sentences > li");
  await expect(sentences.first().locator("dt")).toHaveCount(7);
  await expect(sentences.first().getByText("Nothing to mark")).toHaveCount(1);
  await expect(sentences.nth(3).locator(".coreference")).toContainText("그녀1");
  await expectAccessible(page);

  await follow("Hide senses");
  await follow("Next document");
  await expect(sentences.first().locator("dt")).toHaveCount(6);
  await expect(sentences.first().getByText("Not gold yet")).toHaveCount(4);
  await follow("Previous document");
  await follow("dependencies");
  await expect(page.locator(".told").first()).toContainText("“서울” is nmod of “시장에”");
  await expectAccessible(page);

  await page.goto(`${layers}/morphology/search`);
  await page.getByLabel("Lemma or morpheme").fill("배");
  await page.keyboard.press("Enter");
  await expect(page.locator(".keyword-line mark")).toHaveText(["배를", "배를", "배를"]);
  await expectAccessible(page);
  await page.getByRole("list", { name: "Treatments" }).getByRole("link").click();
  await page.getByRole("link", { name: "Show every treatment" }).waitFor();
  await page.getByLabel("New analysis").fill("배/NNP+를/JKO");
  await page.getByRole("button", { name: "Preview all 3" }).click();
  await page.getByRole("button", { name: "Relabel 3 hits" }).click();
  await expect(page.getByRole("heading", { name: "Relabelled 3 hits as 배/NNP+를/JKO" })).toBeVisible();

  await page.goto(`${layers}/roles/search/audit`);
  await expect(page.getByText("No model is good enough yet")).toBeVisible();
  await expect(page.getByRole("link", { name: "Lenses" })).toHaveCount(0);
});
