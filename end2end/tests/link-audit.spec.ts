import { readFileSync } from "node:fs";
import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, span } from "../support/project";

/** A text, and the words that are marked in it with their label and link. */
type Gold = [text: string, words: string, label: string, link: string];

const PLACES = `id,label,description,type,redirects
dbr:Oslo,Oslo,capital of <b>Norway</b>,LOC,dbr:Christiania
dbr:Mumbai,Mumbai,city in India,LOC,dbr:Bombay
dbr:Paris_(disambiguation),Paris,,disambiguation,
dbr:Paris,Paris,capital of France,LOC,
`;

function withGold(project: Project, gold: Gold[]): Project {
  const line = ([text, ...mention]: Gold, index: number) => ({ id: `g${index}`, text, layers: { entities: { spans: [span(text, ...mention)] } } });
  const file = project.server.file("linked.jsonl", gold.map((unit, index) => JSON.stringify(line(unit, index))).join("\n"));
  project.server.run(["import", project.name, file, "--as", "gold"]);
  return project;
}

const links = (project: Project) => project.gold().flatMap((spans) => spans.map(({ link }) => link)).join(" ");

test("a judge mends redirects, and replaces links that are ambiguous or missing", async ({ newProject, signedIn, server }) => {
  const project = withGold(newProject([]), [
    ["Ships left Christiania", "Christiania", "LOC", "dbr:Christiania"],
    ["Rain in Bombay", "Bombay", "LOC", "dbr:Bombay"],
    ["Spring in Paris", "Paris", "LOC", "dbr:Paris_(disambiguation)"],
    ["Trams cross Bergen", "Bergen", "LOC", "dbr:Bergn"],
  ]);
  const page = await signedIn("judge");
  const rows = page.locator(".link-rows > li");
  await page.goto(`${project.home}/links/audit`);
  await expect(page.getByText("No knowledge base yet")).toBeVisible();
  server.run(["kb", "add", project.name, "places", server.file("places.csv", PLACES)]);
  expect(server.run(["links", "audit", project.name])).toContain("dead\tdbr:Bergn\t1\tNot in places");
  await page.reload();
  await expect(rows.nth(1)).toContainText("capital of <b>Norway</b>");
  await expectAccessible(page);

  await page.keyboard.press("a");
  await expect(rows).toHaveCount(1);
  await page.waitForLoadState();
  await page.keyboard.press("u");
  await expect(rows).toHaveCount(2);
  await page.getByRole("button", { name: "Mend all 2" }).click();
  await expect(page.getByText("No redirects")).toBeVisible();

  await page.getByRole("link", { name: "Ambiguous 1" }).click();
  await expectAccessible(page);
  await page.keyboard.press("a");
  await expect(page.getByText("Nothing is ambiguous")).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download CSV" }).click()]);
  expect(readFileSync(await download.path(), "utf8")).toContain("dbr:Bergn,dead,Not in places,,Bergen,1");

  await page.getByRole("link", { name: "Not found 1" }).click();
  await page.getByRole("link", { name: "Other link…" }).click();
  await page.getByLabel("New link").fill("Bergen");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("is not a link");
  await expectAccessible(page);
  await page.getByLabel("New link").fill("dbr:Bergen");
  await page.keyboard.press("Enter");
  await expect(page.locator(".last-fix")).toContainText("Replaced dbr:Bergn. 1 mention in 1 unit");
  expect(links(project)).toBe("dbr:Oslo dbr:Mumbai dbr:Paris dbr:Bergen");
  expect((await (await signedIn("annotator-1")).goto(`${project.home}/links/audit`))?.status()).toBe(403);
});

test("a judge accepts proposals, and splits, merges and links NIL clusters", async ({ newProject, signedIn, server }) => {
  const project = withGold(newProject([]), [
    ["Ada Quill wrote", "Ada Quill", "PER", "NIL:1"],
    ["So did Ada Quill", "Ada Quill", "PER", "NIL:1"],
    ["Fernhill Mill shut", "Fernhill Mill", "ORG", "NIL:1"],
    ["Bo Tern sang", "Bo Tern", "PER", "NIL"],
    ["We heard Bo Tern", "Bo Tern", "PER", "NIL"],
  ]);
  const page = await signedIn("judge");
  await page.goto(`${project.home}/links/nil`);
  await expectAccessible(page);
  for (const [list, title] of [["Mixed 1", "Split NIL:1 in 2"], ["Proposals 1", "Make NIL:Bo_Tern"]] as const) {
    await page.getByRole("link", { name: list }).click();
    await expect(page.getByRole("heading", { name: title })).toBeVisible();
    await expectAccessible(page);
    await page.keyboard.press("a");
    await expect(page.getByText("Nothing to look at")).toBeVisible();
  }
  await page.getByRole("link", { name: "Clusters 3" }).click();
  await page.getByLabel("NIL:1").check();
  await page.getByLabel("NIL:Fernhill_Mill").check();
  await page.getByRole("button", { name: "Merge ticked" }).click();
  await page.getByRole("link", { name: "Open", exact: true }).first().click();
  await page.getByLabel("Fernhill Mill 1").check();
  await page.getByLabel("Into the cluster").fill("mill");
  await page.getByRole("button", { name: "Split off ticked" }).click();
  await expect(page.getByText("2 mentions in 2 documents")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Link", { exact: true }).fill("Q7");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: "Clusters 2" })).toBeVisible();

  server.run(["links", "merge", project.name, "mill", "Bo_Tern", "--into", "both"]);
  server.run(["links", "split", project.name, "both", "Bo Tern"]);
  expect(server.run(["links", "clusters", project.name])).toContain("NIL:both\t1\t1\tORG\tFernhill Mill");
  await server.api("judge", "POST", `${project.home}/nil-clusters`, { action: "rename", cluster: "both", name: "mill" });
  expect(links(project)).toBe("Q7 Q7 NIL:mill NIL:Bo_Tern NIL:Bo_Tern");
});
