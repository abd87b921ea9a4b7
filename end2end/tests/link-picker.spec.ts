import type { Desk } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { addAtlas, readList } from "../support/linking";
import { span } from "../support/project";

const picker = (desk: Desk) => desk.page.locator(".link-picker");
const field = (desk: Desk) => desk.page.getByRole("combobox", { name: "Link" });
const options = (desk: Desk) => picker(desk).getByRole("option");
const tags = (desk: Desk) => desk.passage.locator(".tag bdi");

test("entities are taken by key and by pointer, searched for, pasted, and clustered", async ({ newProject, deskOf }) => {
  const text = "Paris is the capital of France, said Jo Brill in Turicum, and Brill left תל אביב";
  const project = newProject([text], { language: "en" });
  addAtlas(project);
  const desk = await deskOf("annotator-1", project);
  const { page } = desk;

  const prefetched = page.waitForResponse("**/candidates");
  await desk.mark("Paris", "LOC");
  await prefetched;
  await desk.press("l");
  await expect(options(desk).first()).toHaveText(/Paris.*city.*Capital of France.*Q90/);
  await expect(field(desk)).toBeFocused();
  await expectAccessible(page);
  await expect(picker(desk).locator("a").first()).toHaveAttribute("href", "http://www.wikidata.org/entity/Q90");
  await desk.press("ArrowDown");
  await expect(field(desk)).toHaveAttribute("aria-activedescendant", "link-row-1");
  await desk.press("ArrowUp", "Enter");
  await expect(tags(desk)).toHaveText(["Paris"]);

  await desk.mark("Turicum", "LOC");
  await desk.press("l");
  await expect(picker(desk).getByRole("status")).toContainText("Nothing found");
  await page.keyboard.type("zurich");
  await readList(page);
  await options(desk).filter({ hasText: "Zürich" }).click();

  await desk.mark("Jo Brill", "PER");
  await desk.press("Shift+N");
  await expect(picker(desk).getByRole("status")).toContainText("share a cluster");
  await readList(page);
  await desk.press("ArrowUp", "Enter");
  await desk.press("Space", "Space", "1", "l", "Shift+Enter");
  await expect(options(desk)).toHaveText([/^NIL/, /Jo_Brill.*in this unit/, /new cluster/]);
  await readList(page);
  await desk.press("ArrowDown", "Enter");

  await desk.mark("תל אביב", "LOC");
  await desk.press("l");
  await field(desk).fill("Q33935");
  await expect(options(desk).first()).toContainText("הים התיכון");
  await desk.press("Enter");
  await desk.expectSaved();
  await page.reload();
  await expect(tags(desk)).toHaveText(["Paris", "NIL:Jo_Brill", "Zürich", "NIL:Jo_Brill", "תל אביב"]);
  await desk.press("m", "l", "Backspace", "Enter");
  await desk.submit();
  const [task] = await project.submissions("annotator-1");
  expect(task?.submitted?.spans.map(({ link }) => link?.split("/").at(-1))).toEqual([undefined, "NIL:Jo_Brill", "Q72", "NIL:Jo_Brill", "Q33935"]);
});

test("a slow service, and a server out of reach, block nothing", async ({ newProject, deskOf }) => {
  const project = newProject(["Paris lies north of Lyon"], { language: "en" });
  addAtlas(project);
  const desk = await deskOf("annotator-1", project, { colorScheme: "dark", viewport: { width: 375, height: 667 } });
  const { page } = desk;
  const held: (() => void)[] = [];
  const release = async () => {
    await expect.poll(() => held.length).toBe(1);
    held.pop()?.();
  };
  const far = { link: "Q3181341", name: "Paris", description: "City in Kentucky", type: "city", source: "far", uses: 0 };
  await page.route("**/candidates", async (route) => {
    await new Promise<void>((go) => held.push(go));
    const { remote } = route.request().postDataJSON() as { remote: boolean };
    const json = (await (await route.fetch()).json()) as { entities: unknown[] };
    await route.fulfill({ json: remote ? { ...json, entities: [far, ...json.entities], unavailable: ["DBpedia"] } : { ...json, more: true } });
  });
  await desk.press("Space", "3", "l", "Enter");
  await expect(picker(desk).getByRole("alert")).toContainText("Nothing was taken");
  await release();
  await readList(page);
  await expect(picker(desk).getByRole("alert")).toBeEmpty();
  const first = await options(desk).first().innerText();
  await release();
  await expect(options(desk).last()).toContainText("Kentucky");
  await expect(picker(desk).getByRole("status")).toHaveText("DBpedia did not answer.");
  expect(await picker(desk).getByRole("option", { selected: true }).innerText()).toBe(first);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await expectAccessible(page);

  await page.route("**/candidates", (route) => route.abort());
  await desk.press("Enter", "Space", "3", "l");
  await expect(picker(desk).getByRole("status")).toContainText("The server did not answer");
  await field(desk).fill("https://en.wikipedia.org/wiki/Lyon");
  await desk.press("Enter");
  await expect(tags(desk)).toHaveText(["Paris", "Lyon"]);
});

test("the gold's NIL cluster is offered, and a list at the foot of the page comes into view", async ({ newProject, deskOf }) => {
  const project = newProject(["Jo Brill spoke"], { language: "en" });
  addAtlas(project);
  for (const user of ["annotator-1", "annotator-2", "judge"]) await project.submitNext(user, [span("Jo Brill", "Jo Brill", "PER", "NIL:c7")]);
  const lookUp = `${project.home}/entities?search=Brill`;
  await expect.poll(() => project.server.api("judge", "GET", lookUp)).toMatchObject({ nil_clusters: [{ link: "NIL:c7" }] });
  const text = `Jo Brill came.\n${"and then more words.\n".repeat(15)}so to Lutetia`;
  project.server.run(["import", project.name, project.server.file("long.jsonl", JSON.stringify({ id: "long", text })), "--as", "text"]);
  const desk = await deskOf("annotator-1", project);
  await desk.press("Space", "1", "n");
  await desk.page.getByRole("button", { name: "Same as Jo Brill?" }).click();
  await desk.press("ArrowDown", "Enter");
  await expect(tags(desk)).toHaveText(["NIL: Jo Brill"]);

  await desk.press("Space", "3", "l");
  await expect(picker(desk).getByRole("status")).toContainText("Nothing found");
  await picker(desk).getByRole("status").hover();
  await desk.page.keyboard.insertText("Paris");
  await expect(options(desk).nth(3)).toBeInViewport({ ratio: 1 });
  await desk.page.getByRole("heading", { name: /^Mentions/ }).click();
  await expect(picker(desk)).toBeHidden();
});

test("a judge sees disputed links by name, and a chain takes one link", async ({ newProject, deskOf }) => {
  const text = "Ada saw Paris before she wrote";
  const project = newProject([text], { language: "en" });
  addAtlas(project);
  await project.submitNext("annotator-1", [span(text, "Ada", "PER", "Q7259"), span(text, "Paris", "LOC", "Q47899")]);
  await project.submitNext("annotator-2", [span(text, "Ada", "PER", "Q7259"), span(text, "Paris", "LOC", "Q167646")]);
  const judge = await deskOf("judge", project);
  await expect(judge.page.locator(".option", { hasText: "Q47899" })).toContainText("Paris Hilton");
  await expect(tags(judge)).toHaveText(["Ada Lovelace"]);
  await judge.press("y");
  await expect(options(judge).filter({ hasText: "in a version" })).toHaveCount(2);
  await readList(judge.page);
  await options(judge).filter({ hasText: "Texas" }).click();
  await judge.submit();
  expect(project.gold()[0]?.[1]?.link).toMatch(/Q830149$/);

  const chains = newProject([text], { layers: ["coreference"], language: "en" });
  addAtlas(chains);
  const desk = await deskOf("annotator-1", chains);
  await desk.press("n", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "Space", "l");
  await readList(desk.page);
  await expectAccessible(desk.page);
  await desk.press("Enter");
  await expect(desk.panel("Chains")).toContainText("↗ Ada Lovelace");
  await desk.press("Enter");
  await expect(desk.page.locator(".refusal")).toContainText("once more");
  await desk.submit();
  const [task] = await chains.submissions("annotator-1");
  expect(task?.submitted?.spans.map(({ link }) => link?.split("/").at(-1))).toEqual(["Q7259", "Q7259"]);
});
