import { manage } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { jsonl } from "../support/importing";
import { type Project, span } from "../support/project";

const FRESH = "🎉 Ada flew to Oslo today.";
const RIGHT = [span(FRESH, "Ada", "PER"), span(FRESH, "Oslo", "LOC")];

/** Model-labelled trips, with two mentions each. */
function addGold({ server, name }: Project): void {
  const [people, places] = [["Ada", "Bao", "Chen", "Dara", "Emil", "Farah", "Gus"], ["Oslo", "Rome", "Lima", "Kyiv", "Pune"]];
  const trips = Array.from({ length: 200 }, (_, number) => {
    const [person = "", place = ""] = [people[number % 7], places[number % 5]];
    const text = `${number % 2 ? "🎉 " : ""}${person} flew to ${place} on day ${number}.`;
    return { id: `trip${number}`, text, layers: { entities: { spans: [span(text, person, "PER"), span(text, place, "LOC")] } } };
  });
  server.run(["import", name, server.file(`${name}-trips.jsonl`, jsonl(...trips)), "--as", "gold"]);
}

test("a manager trains a model, annotators accept its suggestions, and the page counts them", async ({ server, newProject, signedIn, deskOf }) => {
  const project = newProject([FRESH]);
  server.addUser("model-manager");
  project.addMember("model-manager", "manager");
  await manage(project, "PATCH", "", { withheld_percent: 0 });
  const page = await signedIn("model-manager");
  await page.goto(project.home);
  await page.getByRole("link", { name: "Model", exact: true }).click();
  await expect(page.getByText("There is no model yet. It is trained first at 10 gold units")).toBeVisible();
  await page.getByRole("button", { name: "Train now" }).click();
  await expect(page.getByRole("alert")).toContainText("at least two gold units");
  await expectAccessible(page);

  addGold(project);
  await page.getByRole("button", { name: "Train now" }).click();
  await expect(page.getByText("Suggesting", { exact: true })).toBeVisible({ timeout: 20_000 });
  await expect(page.getByRole("figure")).toContainText("Score on held-out gold");
  await expect(page.getByRole("table", { name: "Score by label" })).toContainText("LOC");

  const desk = await deskOf("annotator-1", project);
  await expect(desk.passage.locator(".tag b")).toHaveText(["PER?", "LOC?"]);
  await desk.press("Shift+A");
  await desk.submit();
  await project.submitNext("annotator-2", RIGHT.slice(1));
  await project.submitNext("judge", RIGHT);
  await page.reload();
  await expect(page.getByText("75% kept, in 2 tasks")).toBeVisible();
  await expectAccessible(page);

  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download the model" }).click();
  expect((await downloading).suggestedFilename()).toBe(`${project.name}-entities.model`);
  await page.getByLabel("Threshold", { exact: true }).fill("70");
  await page.getByRole("button", { name: "Save settings" }).click();
  await expect(page.getByRole("alert")).toContainText("from 0 to 1");
  await page.getByLabel("Threshold", { exact: true }).fill("0,9");
  await page.getByLabel("Learn from the gold, and suggest").uncheck();
  await page.getByRole("button", { name: "Save settings" }).click();
  await expect(page.getByText("Models are switched off")).toBeVisible();

  const judge = await signedIn("judge", { colorScheme: "dark", viewport: { width: 360, height: 700 } });
  await judge.goto(`${project.home}/model`);
  await expect(judge.getByRole("heading", { name: "Learning curve" })).toBeVisible();
  await expect(judge.getByRole("button", { name: "Save settings" })).toHaveCount(0);
  await expectAccessible(judge);
});

test("commands train, show and download a model, which predicts on files", ({ server, newProject }) => {
  const project = newProject([]);
  addGold(project);
  expect(server.run(["model", "settings", project.name, "--threshold", "0.8"])).toBe("On, threshold 0.8\n");
  expect(server.run(["model", "train", project.name])).toMatch(/^Suggesting\. Exact span F1 .* threshold of 0\.8\./);
  expect(JSON.parse(server.run(["model", "show", project.name, "--json"]))).toMatchObject({ is_suggesting: true, gold_units: 200, uptake: [] });
  const model = server.file(`${project.name}.model`, "");
  server.run(["model", "download", project.name, "-o", model]);
  const texts = server.file(`${project.name}-fresh.jsonl`, jsonl({ id: "fresh", text: FRESH }));
  const predicted = server.run(["predict", model, texts, "--to", "jsonl", "-o", "-"]);
  expect(JSON.parse(predicted)).toMatchObject({ layers: { entities: { spans: RIGHT } } });
});
