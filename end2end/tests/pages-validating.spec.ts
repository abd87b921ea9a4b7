import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";
import { jsonl } from "../support/importing";
import { span } from "../support/project";

const MARKUP = "<img src=x onerror=alert(1)>";

function document(number: number, label = "LOC", verb = "beat"): object {
  const text = `Oslo ${verb} Rome and Bern in match ${number}. ${MARKUP}`;
  return { id: `d${number}`, text, layers: { entities: { spans: [span(text, "Oslo", "LOC"), span(text, "Rome", "LOC"), span(text, "Bern", label)] } } };
}

function file(name: string, documents: object[]): { name: string; mimeType: string; buffer: Buffer } {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(jsonl(...documents)) };
}

async function expectReport(page: Page): Promise<void> {
  await expect(page.getByText("The delivery fails.")).toBeVisible({ timeout: 30_000 });
  await expect(page.getByRole("list", { name: "Differences" }).getByRole("listitem")).toHaveText([/Bern.*<img src=x.*Gold “Bern” LOC.*Delivered “Bern” ORG.*line 1, document d1/]);
  await expect(page.getByRole("figure")).toContainText("Section 10 departs from the others.");
  await expect(page.getByRole("list", { name: "Integration issues" }).getByRole("listitem")).toHaveText([
    /has "o" \(U\+006F\) where the gold has "e".*document d2, sentence 1, offset 6/,
    /"d 50" does not match/,
  ]);
  await expect(page.locator("main img")).toHaveCount(0);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }
}

test("a manager validates a delivery, and downloads the report for its supplier", async ({ newProject, signedIn, browser }) => {
  const project = newProject([]);
  project.addMember("judge", "manager");
  project.server.run(["import", project.name, project.server.file("gold.jsonl", jsonl(document(1), document(2))), "--as", "gold"]);
  const silver = Array.from({ length: 202 }, (_, index) => document(index + 1));
  const delivered = silver.map((sound, index) => (index === 0 || index >= 182 ? document(index + 1, "ORG") : sound));
  delivered[1] = document(2, "LOC", "boat");
  delivered[49] = { ...document(50), id: "d 50" };

  const page = await signedIn("judge");
  await page.goto(`${project.home}/validate`);
  await expectAccessible(page);
  await page.getByText("Ids, partitions and more").click();
  for (const pattern of ["d(", "d\\d+"]) {
    await page.getByLabel("Delivered files").setInputFiles(file("delivery.jsonl", delivered));
    await page.getByLabel("Silver set").setInputFiles(file("tagger.jsonl", silver));
    await page.getByLabel("Document ids").fill(pattern);
    await page.getByRole("button", { name: "Validate", exact: true }).click();
    if (pattern === "d(") await expect(page.getByRole("alert")).toContainText("not a regular expression");
  }
  await expectReport(page);

  const save = async (name: string): Promise<string> => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
    const path = test.info().outputPath(download.suggestedFilename());
    await download.saveAs(path);
    return path;
  };
  expect(JSON.parse(readFileSync(await save("Download JSON"), "utf8"))).toMatchObject({ verdict: "fail", format: { verdict: "pass" } });
  const report = pathToFileURL(await save("Download the report")).href;
  const supplier = await browser.newContext();
  const opened = await supplier.newPage();
  const requested: string[] = [];
  opened.on("request", (request) => requested.push(request.url()));
  await opened.goto(report);
  await expect(opened.locator("script, link")).toHaveCount(0);
  expect(requested).toEqual([report]);
  await expectReport(opened);
  await supplier.close();

  await page.getByRole("link", { name: "Validate another" }).click();
  await expect(page.getByRole("row", { name: /delivery\.jsonl/ })).toContainText("Fail");
  const annotator = await signedIn("annotator-1");
  expect((await annotator.goto(`${project.home}/validate`))?.status()).toBe(403);
});

test("without a silver set, a model learns one from the gold and finds the section that has drifted", async ({ newProject, signedIn }) => {
  const project = newProject([]);
  project.addMember("judge", "manager");
  const delivered = Array.from({ length: 300 }, (_, index) => document(index + 1, index >= 280 ? "ORG" : "LOC"));
  project.server.run(["import", project.name, project.server.file("sample.jsonl", jsonl(...delivered.slice(0, 100))), "--as", "gold"]);

  const page = await signedIn("judge");
  await page.goto(`${project.home}/validate`);
  await page.getByLabel("Delivered files").setInputFiles(file("delivery.jsonl", delivered));
  await page.getByRole("button", { name: "Validate", exact: true }).click();
  await expect(page.getByRole("figure")).toContainText("Section 10 departs from the others.", { timeout: 30_000 });
  await expect(page.getByText(/by a model that learnt from \d+ words of gold/)).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("link", { name: "Validate another" }).click();
  await page.getByLabel("Delivered files").setInputFiles(file("delivery.jsonl", delivered));
  await page.getByText("Ids, partitions and more").click();
  await page.getByLabel("Skip the consistency stage").check();
  await page.getByRole("button", { name: "Validate", exact: true }).click();
  await expect(page.getByText("The delivery passes the three stages that were run.")).toBeVisible({ timeout: 30_000 });
});
