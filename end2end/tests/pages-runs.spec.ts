import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";
import { choose, jsonl } from "../support/importing";
import { span } from "../support/project";

const LEAD = "runs-lead";
test.beforeAll(({ server }) => server.addUser(LEAD, "--admin"));

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const answer = (id: string, text: string, words: string, label: string) => ({ id, text, layers: { entities: { spans: [span(text, words, label)] } } });
const OUTPUT = jsonl(answer("d1", "Oslo  won.", "Oslo", "city"), answer("d2", "Quite another story about Ada.", "Ada", "person"));

test("a run is uploaded, looked into, offered to annotators and deleted", async ({ newProject, signedIn }) => {
  const project = newProject(["Oslo won.", "Rome lost."]);
  const page = await signedIn(LEAD);
  page.on("dialog", (dialog) => void dialog.accept());
  await page.goto(`${project.home}/runs`);
  await expect(page.getByText("No runs yet")).toBeVisible();
  await expectAccessible(page);
  const upload = page.locator("form.run-upload");
  await upload.getByLabel("Files").setInputFiles({ name: "output.jsonl", mimeType: "text/plain", buffer: Buffer.from(OUTPUT) });
  await upload.getByLabel("Name of the run").fill("tagger");
  await press(page, "Upload");
  await expect(page.getByText("Aligned, since the white space differs: 1 document.")).toBeVisible();
  await expectAccessible(page);
  await press(page, "Import and set aside 1 document");
  await expect(page.getByText("The run tagger is stored in entities.")).toBeVisible();
  await expect(page.getByRole("link", { name: "See its scores" })).toHaveAttribute("href", /scores\?run=tagger$/);

  await page.getByRole("link", { name: "See the runs" }).click();
  await expect(page.getByRole("table", { name: "Runs" })).toContainText("1 of 2");
  await expectAccessible(page);
  const file = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download tagger" }).click();
  expect(readFileSync(await (await file).path(), "utf8")).toContain('"label":"city"');

  await press(page, "Suggest tagger");
  await expect(page.getByRole("alert")).toContainText("None of the run's labels");
  await expect(page.getByRole("table", { name: "Failed documents" })).toContainText(/d2\s*the texts differ/);
  await page.getByLabel("Read city as").selectOption("LOC");
  await press(page, "Use as suggestions");
  await expect(page.getByText("Read: city as LOC (1).")).toBeVisible();
  await expectAccessible(page);

  const judge = await signedIn("judge");
  await judge.goto(`${project.home}/runs`);
  await expect(judge.getByRole("link", { name: "Scores of tagger" })).toBeVisible();
  await expect(judge.getByRole("button", { name: /Delete|Suggest|Upload/ })).toHaveCount(0);
  await press(page, "Delete tagger");
  await expect(page.getByText("No runs yet")).toBeVisible();
});

test("the Import page takes a run, and warns before it replaces one", async ({ newProject, server, signedIn }) => {
  const project = newProject(["Oslo won."]);
  const output = jsonl(answer("d1", "Oslo won.", "Oslo", "city"));
  server.run(["import", project.name, server.file("earlier-run.jsonl", output), "--as", "run:output"]);
  const page = await signedIn(LEAD);
  await page.goto(`${project.home}/import`);
  await choose(page, "output.jsonl", output);
  await press(page, "Take them as a run");
  await expect(page.getByText('There is a run "output" already.')).toBeVisible();
  await page.getByLabel("Name of the run").fill("mapped");
  await page.getByLabel("Read city as").selectOption("LOC");
  await expect(page.getByText('There is a run "output" already.')).toBeHidden();
  await press(page, "Import");
  await expect(page.getByText("The run mapped is stored in entities.")).toBeVisible();
  expect(server.run(["run", "download", project.name, "mapped", "-o", "-"])).toContain('"label":"LOC"');
  expect(server.run(["run", "download", project.name, "output", "-o", "-"])).toContain('"label":"city"');
});
