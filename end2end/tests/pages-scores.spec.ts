import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, type Span, span } from "../support/project";

const TEXT = "Kim left Lincoln, Nebraska for Oslo.";
const WHOLE = [span(TEXT, "Lincoln, Nebraska", "LOC", "dbr:Lincoln,_Nebraska"), span(TEXT, "Oslo", "LOC", "dbr:Oslo")];
const SPLIT = [span(TEXT, "Lincoln", "LOC", "dbr:Lincoln,_Nebraska"), span(TEXT, "Nebraska", "LOC", "dbr:Nebraska"), span(TEXT, "Oslo", "LOC", "Q585")];

function add(project: Project, as: string, documents: object[]): void {
  const file = project.server.file("scored.jsonl", documents.map((document) => JSON.stringify(document)).join("\n"));
  project.server.run(["import", project.name, file, "--as", as]);
}

/** Thirty documents in two partitions, one of whose names is markup. */
function markedAlike(spans: Span[]): object[] {
  const partition = (number: number) => (number < 25 ? "news" : "<b>talk</b>");
  return Array.from({ length: 30 }, (_, number) => ({ id: `g${number}`, text: TEXT, partition: partition(number), layers: { entities: { spans } } }));
}

async function expectAccessibleInBothSchemes(page: Page): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }
}

test("a manager goes from the table of systems to an error, and sends it to the judge", async ({ newProject, signedIn }) => {
  test.slow();
  const project = newProject([]);
  project.addMember("judge", "manager");
  const page = await signedIn("judge");
  await page.goto(project.home);
  await page.getByRole("navigation", { name: "Layer" }).getByRole("link", { name: "Scores" }).click();
  await expect(page.getByText("No runs to score yet")).toBeVisible();

  add(project, "gold", markedAlike(WHOLE));
  add(project, "run:whole", markedAlike(WHOLE));
  add(project, "run:split", markedAlike(SPLIT));
  await page.reload();
  const cell = (lens: string) => page.getByRole("table", { name: "Systems by lens" }).getByRole("row", { name: "split" }).locator(`[data-heading="${lens}"] a`);
  await expect(cell("MIN")).toHaveText("0.0", { timeout: 15_000 });
  await expectAccessibleInBothSchemes(page);

  await page.getByText("Links across knowledge bases").click();
  await page.getByLabel("CSV or TSV file").setInputFiles(project.server.file("same-as.csv", "dbr:Oslo,Q585\n"));
  await page.getByRole("button", { name: "Use this table" }).click();
  await expect(cell("MIN")).toHaveText("40.0", { timeout: 15_000 });
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "LaTeX" }).first().click();
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/split +& +0\.4000/);

  await page.getByRole("button", { name: "Compare" }).click();
  await expect(page.getByRole("heading", { name: "whole is better than split" })).toBeVisible();
  await expectAccessibleInBothSchemes(page);
  await page.getByRole("link", { name: "All systems" }).click();
  await page.getByRole("link", { name: "split", exact: true }).first().click();
  await page.getByLabel("Split by").selectOption("partition");
  await page.getByRole("button", { name: "Split" }).click();
  await expect(page.getByRole("heading", { name: "by partition" })).toBeVisible();
  await expectAccessibleInBothSchemes(page);

  await page.getByRole("row", { name: "news" }).getByRole("link").last().press("Enter");
  await page.getByRole("link", { name: "Boundary 25" }).click();
  await page.getByRole("link", { name: "Next page" }).click();
  const errors = page.locator(".score-error");
  await expect(errors).toHaveCount(5);
  await errors.last().getByRole("button", { name: "The gold is wrong here" }).press("Enter");
  await expect(errors.last().getByText("Sent to the judge")).toBeInViewport();
  await expect(errors).toHaveCount(5);
  await expectAccessibleInBothSchemes(page);
  await page.getByRole("link", { name: "Inbox" }).click();
  await expect(page.getByText(/The run split has/)).toBeVisible();
});

test("a parser's errors are drawn as trees, even where its answer is none", async ({ newProject, signedIn }) => {
  const project = newProject([], { layers: ["dependencies"], unit: "sentence" });
  const text = "Ships leave port";
  const spans = text.split(" ").map((word) => ({ id: word, ...span(text, word, "word") }));
  const parsed = (arcs: string[]) => {
    const links = arcs.map((arc) => arc.split(" ")).map(([from, label, to]) => ({ from, label, to }));
    return [{ id: "d", text, tokens: spans.map(({ start, end }) => [start, end]), layers: { dependencies: { spans, arcs: links } } }];
  };
  add(project, "gold", parsed(["root root leave", "leave nsubj Ships", "leave obj port"]));
  add(project, "run:parser", parsed(["port acl leave", "leave nsubj Ships", "leave obl port"]));

  const page = await signedIn("judge", { viewport: { width: 390, height: 800 } });
  await page.goto(`${project.home}/scores`);
  await expect(page.locator('[data-heading="UAS"] a')).toHaveText("66.7", { timeout: 15_000 });
  await expectAccessible(page);
  await page.locator('[data-heading="LAS"] a').click();
  await expect(page.getByRole("navigation", { name: "Kind of error" }).getByRole("link")).toHaveText(["All 2", "Head 1", "Relation 1"]);
  await expect(page.locator(".score-error").last().locator(".picture").last()).toContainText("obl");
  await expectAccessible(page);
});
