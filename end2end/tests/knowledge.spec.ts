import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, expectAccessible, test } from "../support/fixtures";

const PLACES = "id,label,aliases,description,type\nurn:no:oslo,Oslo,Christiania,capital of <b>Norway</b>,LOC\n";
const BROKEN = "id,label\nurn:no:bergen,Bergen\nnot a link,Oslo\n";

function file(name: string, buffer: Buffer) {
  return { name, mimeType: "application/octet-stream", buffer };
}

test("a manager adds, tries, orders and removes knowledge bases, and sets the linker", async ({ server, newProject, signedIn }) => {
  const project = newProject(["Oslo won."]);
  server.addUser("knowledge-manager");
  project.addMember("knowledge-manager", "manager");
  const page = await signedIn("knowledge-manager");
  await page.goto(project.home);
  await page.getByRole("link", { name: "Links", exact: true }).click();
  await expect(page.getByText("No local knowledge base yet")).toBeVisible();

  await page.getByLabel("Name", { exact: true }).fill("my places");
  await page.getByLabel("Files", { exact: true }).setInputFiles(file("broken.csv", Buffer.from(BROKEN)));
  await page.getByRole("button", { name: "Build" }).click();
  await expect(page.getByRole("alert")).toContainText("broken.csv");
  await expectAccessible(page);
  await page.goto(`${project.home}/links`);
  await page.getByLabel("Name", { exact: true }).fill("my places");
  await page.getByLabel("Files", { exact: true }).setInputFiles(file("places.csv.gz", gzipSync(PLACES)));
  await page.getByRole("button", { name: "Build" }).click();
  await expect(page.getByText(/^Added\.$|^The knowledge base is built\.$/)).toBeVisible();

  const download = await page.request.get(`/api/v1/projects/${project.name}/knowledge-bases/my%20places/file`);
  expect(download.status()).toBe(200);
  server.run(["kb", "add", project.name, "ours", server.file("ours.csv", "id,label,same_as\nurn:ours:1,Oslo,urn:no:oslo\n")]);
  await page.goto(`${project.home}/links`);
  const saved = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download" }).first().click();
  expect(readFileSync(await (await saved).path())).toEqual(await download.body());
  await page.getByRole("searchbox").fill("christiania");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("table", { name: "Candidates" })).toContainText("capital of <b>Norway</b>");
  await expectAccessible(page);

  await page.getByRole("button", { name: "Move up" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();
  expect(server.run(["kb", "list", project.name])).toMatch(/^ours\t1\t.*\nmy places\t1\t/);
  page.once("dialog", (dialog) => void dialog.accept());
  await page.getByRole("row", { name: /my places/ }).getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("No source knows this name")).toBeVisible();

  await page.getByLabel("Acronyms").uncheck();
  await page.getByLabel("NIL threshold").fill("30");
  await page.getByRole("button", { name: "Save settings" }).click();
  await expect(page.getByRole("alert")).toContainText("from 0 to 1");
  await page.getByLabel("NIL threshold").fill("0.45");
  await page.getByRole("button", { name: "Save settings" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();
  const settings = { off: ["acronyms", "cohesion"], nil_threshold: 0.45 };
  expect(JSON.parse(server.run(["kb", "settings", project.name, "--off", "cohesion"]))).toEqual(settings);
  expect(await server.api("judge", "GET", `${project.home}/linker-settings`)).toEqual(settings);

  const judge = await signedIn("judge");
  await judge.goto(`${project.home}/links`);
  await expect(judge.getByText("Switched off: Acronyms, Cohesion")).toBeVisible();
  await expect(judge.getByRole("button", { name: /Build|Remove/ })).toHaveCount(0);
  expect((await page.goto("/knowledge"))?.status()).toBe(403);
});

test("an administrator is told why a model cannot be loaded", async ({ server, signedIn }) => {
  server.addUser("knowledge-admin", "--admin");
  expect(() => server.run(["kb", "embeddings", server.folder])).toThrow("nothing has changed");
  const page = await signedIn("knowledge-admin");
  await page.goto("/services");
  await page.getByRole("link", { name: "Embedding model" }).click();
  await page.getByLabel("Hugging Face name or folder").fill(server.folder);
  await page.getByRole("button", { name: "Load the model" }).click();
  await expect(page.getByText("Failed", { exact: true })).toBeVisible({ timeout: 10_000 });
  await expectAccessible(page);
  await page.getByRole("button", { name: "Go without a model" }).click();
  await expect(page.getByText("No model is set")).toBeVisible();
});
