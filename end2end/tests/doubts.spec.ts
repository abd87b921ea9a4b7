import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, span } from "../support/project";

/** Who flew where, and the label that the gold gives the place. */
type Flight = [person: string, place: string, label: string];

function addGold(project: Project, name: string, flights: Flight[]): void {
  const line = ([person, place, label]: Flight, index: number) => {
    const text = `${person} flew to ${place}.`;
    return JSON.stringify({ id: `${name}${index}`, text, layers: { entities: { spans: [span(text, person, "PER"), span(text, place, label)] } } });
  };
  project.server.run(["import", project.name, project.server.file(`${name}.jsonl`, flights.map(line).join("\n")), "--as", "gold"]);
}

function withModel(project: Project): Project {
  const flights = ["Anna", "Omar", "Mei"].flatMap((person) => ["Oslo", "Rome", "Bern", "Lima"].map((place): Flight => [person, place, "LOC"]));
  // A tagger that has learnt from few words is never 0.9 sure.
  addGold(project, "flight", Array.from({ length: 100 }, () => flights).flat());
  project.server.run(["model", "train", project.name]);
  return project;
}

test("a judge corrects one unit that the model contradicts, and upholds another", async ({ newProject, signedIn, server }) => {
  const project = withModel(newProject([]));
  addGold(project, "<b>slip", [["Omar", "Rome", "ORG"], ["Mei", "Bern", "PER"]]);
  expect(server.run(["model", "contradictions", project.name])).toContain("gold: “Rome”: ORG\tmodel: “Rome”: LOC");

  const page = await signedIn("judge");
  const cards = page.locator(".contradicted > li");
  await page.goto(`${project.home}/search/audit`);
  await page.getByRole("link", { name: "Contradicted 2" }).click();
  await expect(cards.first()).toContainText(/<b>slip\d · \d+% sure/);
  await expectAccessible(page);
  await page.keyboard.press("g");
  await expect(cards).toHaveCount(1);
  await page.getByRole("link", { name: "Upheld 1" }).click();
  await expect(cards).toContainText("upheld by judge");

  await page.getByRole("link", { name: "Contradicted 1" }).click();
  await page.getByRole("button", { name: "Correct" }).click();
  await page.waitForURL(/work\?task=/);
  const id = new URL(page.url()).searchParams.get("task");
  await page.goto(`${project.home}/search/audit/contradicted`);
  const { text } = (await server.api<{ text: string }>("judge", "GET", `/tasks/${id}`)) ?? { text: "" };
  const [person = "", , , place = ""] = text.split(/[ .]/);
  await server.api("judge", "POST", `/tasks/${id}/submit`, { spans: [span(text, person, "PER"), span(text, place, "LOC")] });
  await page.reload();
  await expect(page.getByText("Nothing is contradicted")).toBeVisible();

  const upheld = await server.api<{ units: { id: string }[] }>("judge", "GET", `${project.home}/contradictions?upheld=true`);
  server.run(["model", "uphold", project.name, upheld?.units[0]?.id ?? "", "--undo"]);
  await page.reload();
  await expect(cards).toHaveCount(1);
});

test("a manager puts the least certain units first", async ({ newProject, signedIn, server }) => {
  const strange = "Zorbek Quill of Vantry met Xandria";
  const project = withModel(newProject([...Array.from({ length: 50 }, () => "Anna flew to Oslo."), strange]));
  project.addMember("judge", "manager");
  const page = await signedIn("judge");
  await page.goto(`${project.home}/model`);
  await expect(page.getByRole("radio", { name: "Random" })).toBeChecked();
  await page.getByRole("radio", { name: "Least certain first" }).check();
  await page.getByRole("button", { name: "Set the order" }).click();
  await expect(async () => {
    await page.reload();
    await expect(page.getByText("of 51 units that the model has scored")).toBeVisible({ timeout: 500 });
  }).toPass();
  await expectAccessible(page);
  expect((await project.next("annotator-1"))?.text).toBe(strange);

  expect(server.run(["model", "order", project.name])).toBe("least-certain\n");
  await server.api("judge", "PUT", `${project.home}/model/order`, { order: "random" });
  expect(server.run(["model", "order", project.name])).toBe("random\n");
});
