import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";
import { choose, jsonl } from "../support/importing";
import { span } from "../support/project";

const LEAD = "transfer-lead";
test.beforeAll(({ server }) => server.addUser(LEAD, "--admin"));

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const layers = (text: string, label: string) => ({ entities: { spans: [span(text, text, label)] } });
const gold = (text: string, label: string) => ({ text, layers: layers(text, label) });

async function download(page: Page, name: string): Promise<string> {
  const file = page.waitForEvent("download");
  await page.getByRole("link", { name }).click();
  return readFileSync(await (await file).path(), "utf8");
}

test("a preview names each fault, and the import sets it aside", async ({ newProject, signedIn }) => {
  const page = await signedIn(LEAD);
  await page.goto(`${newProject(["Oslo won."]).home}/import`);
  await expectAccessible(page);
  await choose(page, "news.jsonl", jsonl({ text: "Bergen lost." }, "{not json"));
  await expect(page.getByRole("table", { name: "cannot be read" })).toContainText(/news\.jsonl\s*2/);
  expect(await download(page, "Download the list")).toContain("news.jsonl,2,");
  await expectAccessible(page);
  await press(page, "Import and set aside 1 document");
  await expect(page.getByText("Imported 1 document, in 1 unit.")).toBeVisible();
  await expect(page.locator(".notice.warning")).toHaveText("1 document left out.");
  expect(await download(page, "Download the list")).toContain("news.jsonl,2,");
  await expectAccessible(page);
});

for (const javaScriptEnabled of [true, false]) {
  test(`unknown labels are mapped or added ${javaScriptEnabled ? "with" : "without"} the script`, async ({ newProject, signedIn }) => {
    const project = newProject(["Oslo won."]);
    const page = await signedIn(LEAD, { javaScriptEnabled });
    await page.goto(`${project.home}/import`);
    const buffer = Buffer.from(jsonl(gold("Ada", "per"), gold("Monday", "DATE"), gold("Rome", "CITY, BIG")));
    await page.getByLabel("Files").setInputFiles({ name: "gold.jsonl", mimeType: "text/plain", buffer });
    if (!javaScriptEnabled) await press(page, "Upload and preview");
    await expect(page.getByText("The files hold annotations (3 mentions)")).toBeVisible();
    await press(page, "Take them as gold");
    await expect(page.getByLabel("Read per as")).toHaveValue("PER");
    await page.waitForLoadState();
    if (javaScriptEnabled) await expectAccessible(page);
    await page.getByLabel("Read CITY, BIG as").selectOption("LOC");
    expect(project.gold()).toEqual([]);
    await press(page, "Import");
    await expect(page.getByText("New labels: DATE.")).toBeVisible();
    expect(project.gold()).toMatchObject([[{ label: "PER" }], [{ label: "DATE" }], [{ label: "LOC" }]]);
  });
}

test("another encoding is previewed without uploading again", async ({ newProject, signedIn }) => {
  const page = await signedIn(LEAD);
  await page.goto(`${newProject(["Oslo won."]).home}/import`);
  await choose(page, "old.txt", Buffer.from("Tromsø won.", "latin1"));
  await expect(page.getByRole("alert")).toContainText("cannot be imported");
  await expect(page.locator(".findings")).not.toContainText("--encoding");
  await page.getByLabel("Encoding").fill("windows-1252");
  await expect(page.locator(".marked")).toHaveText("Tromsø won.");
  await expect(page.getByLabel("Encoding")).toBeFocused();
  await press(page, "Import");
  await expect(page.getByText("Imported 1 document, in 1 unit.")).toBeVisible();
});

test("a folder is imported, but for what is not of the corpus", async ({ newProject, server, signedIn }) => {
  const page = await signedIn(LEAD);
  await page.goto(`${newProject(["Oslo won."]).home}/import`);
  mkdirSync(join(server.folder, "texts/more"), { recursive: true });
  for (const name of ["a.txt", "more/b.txt", "README"]) server.file(`texts/${name}`, "Rome lost.");
  await page.getByLabel("Or a folder").setInputFiles(join(server.folder, "texts"));
  await expect(page.getByText("1 of no known format passed over")).toBeVisible();
  await press(page, "Import");
  await expect(page.getByText("Imported 2 documents, in 2 units.")).toBeVisible();
});

test("people's versions are mapped to members and go to routing", async ({ newProject, signedIn }) => {
  const project = newProject(["Oslo won."]);
  const page = await signedIn(LEAD);
  await page.goto(`${project.home}/import`);
  const version = (name: string, label: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(jsonl({ id: "r", ...gold("Rome", label) })) });
  await page.getByLabel("Files").setInputFiles([version("first.jsonl", "LOC"), version("second.jsonl", "ORG")]);
  await page.getByLabel("People's versions").check();
  await expect(page.getByLabel("Count first as")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Count first as").selectOption("annotator-1");
  await press(page, "Import");
  await expect(page.getByText("2 versions went to routing.")).toBeVisible();
  expect(await project.next("judge")).toMatchObject({ stage: "adjudicate", text: "Rome" });
  expect(await project.submissions("annotator-1")).toMatchObject([{ text: "Rome" }]);
});

test("what only the import can find leads back to the preview", async ({ newProject, signedIn }) => {
  const page = await signedIn(LEAD);
  await page.goto(`${newProject(["Oslo won."]).home}/import`);
  await choose(page, "more.jsonl", jsonl({ id: "d1", text: "Another text." }));
  await press(page, "Import");
  await expect(page.getByRole("alert")).toContainText(/Nothing was imported.*another text has this id/);
  await expectAccessible(page);
  await press(page, "Back to the preview");
  await page.getByText("Options").click();
  await page.getByLabel("Put the file's name before each id").check();
  await press(page, "Import");
  await expect(page.getByText("Imported 1 document, in 1 unit.")).toBeVisible();
});

test("a long import shows its progress, can be cancelled, and ends by itself after a restart", async ({ newProject, server, signedIn }) => {
  test.setTimeout(180_000);
  const page = await signedIn(LEAD);
  await page.goto(`${newProject(["Oslo won."]).home}/import`);
  await choose(page, "many.jsonl", Array.from({ length: 20_000 }, (_, n) => jsonl({ text: `Rome won game ${n}. `.repeat(8) })).join("\n"));
  await press(page, "Import");
  await expect(page.getByText(/\d+% read/)).toBeVisible({ timeout: 30_000 });
  await press(page, "Cancel");
  await expect(page.getByText("Cancelled. Nothing was imported.")).toBeVisible({ timeout: 30_000 });

  await press(page, "Back to the preview");
  await press(page, "Import");
  await expect(page.getByRole("progressbar")).toBeVisible({ timeout: 30_000 });
  await server.kill();
  await expectAccessible(page);
  await server.start();
  await expect(page.getByText("Imported 20,000 documents")).toBeVisible({ timeout: 120_000 });
});

test("an export says what its format loses, and offers a lens that fits", async ({ newProject, server, signedIn }) => {
  const project = newProject(["Oslo won."]);
  const text = "Bank of Spain";
  const nested = { text, layers: { entities: { spans: [span(text, text, "ORG"), span(text, "Spain", "LOC")] } } };
  server.run(["import", project.name, server.file("nested.jsonl", jsonl(nested)), "--as", "gold"]);
  const page = await signedIn(LEAD);
  await page.goto(`${project.home}/export`);
  await page.getByLabel("None", { exact: true }).check();
  await page.getByLabel("IOB2").check();
  await expectAccessible(page);
  await press(page, "Export");
  await expect(page.getByText("its format loses something")).toBeVisible();
  await expectAccessible(page);
  await press(page, "Export under MIN");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Export: IOB2, MIN");
  await expect(page.getByRole("button", { name: "Export under MIN" })).toHaveCount(0);
  expect(await download(page, "Download")).toMatch(/Spain\sI-ORG/);
  await press(page, "Remove it now");
  await expect(page.getByRole("table", { name: "Your exports" }).getByRole("link")).toHaveText(["IOB2"]);
});

test("a treebank goes into several layers, and comes out as one corpus", async ({ newProject, signedIn }) => {
  const project = newProject([], { unit: "sentence", layers: ["syntax=dependencies", "morphology"] });
  const home = `/projects/${project.name}/layers/syntax`;
  const rows = ["1 Ships ship NOUN _ _ 2 actor _ _", "2 leave leave VERB _ _ 0 root _ _"].map((row) => row.replaceAll(" ", "\t"));
  const treebank = `# newdoc id = harbour\n# sent_id = 1\n# text = Ships leave\n${rows.join("\n")}\n\n`;
  const page = await signedIn(LEAD);
  await page.goto(`${home}/import`);
  await choose(page, "harbour.conllu", treebank);
  await press(page, "Take them as gold");
  await expect(page.getByRole("table", { name: "Layers" })).toContainText("2 words, 2 arcs");
  await page.waitForLoadState();
  await expectAccessible(page);
  await page.getByLabel("Read actor in syntax as").selectOption("nsubj");
  await press(page, "Import");
  await expect(page.getByText("2 units became gold.")).toBeVisible();

  await page.goto(`${home}/corpus`);
  await expect(page.getByText("Words by relation", { exact: true }).first()).toBeVisible({ timeout: 15_000 });
  await expectAccessible(page);

  await page.goto(`${home}/export`);
  await expect(page.getByRole("radio").first()).toBeChecked();
  await expect(page.locator(".tiles li").first()).toContainText("2 gold units");
  await page.getByLabel("Layers", { exact: true }).selectOption("");
  await expect(page.locator(".tiles li").first()).toContainText("1 gold unit");
  await page.getByLabel("Layers", { exact: true }).selectOption("all");
  await expect(page.locator(".tiles li").first()).toContainText("2 gold units");
  await expectAccessible(page);
  await press(page, "Export");
  expect(await download(page, "Download")).toBe(treebank.replace("actor", "nsubj"));
});
