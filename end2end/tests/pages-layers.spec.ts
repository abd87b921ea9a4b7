import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures";

const ADMIN = "definer";
test.beforeAll(({ server }) => server.addUser(ADMIN, "--admin"));

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();

test("a project starts with several presets, and each one's settings fit its kind", async ({ signedIn }) => {
  const page = await signedIn(ADMIN);
  await page.goto("/projects/new");
  await page.getByLabel("Name").fill("treebank");
  await expect(page.getByLabel("Sejong")).toBeHidden();
  await page.getByLabel("Entities", { exact: true }).uncheck();
  await press(page, "Create project");
  await expect(page.getByRole("alert")).toHaveText("Choose at least one layer.");
  for (const layer of ["Morphology", "Dependencies", "Semantic roles", "Coreference"]) await page.getByLabel(layer, { exact: true }).check();
  await page.getByLabel("Sejong").check();
  await expectAccessible(page);
  await press(page, "Create project");
  await expect(page.locator(".layers li")).toContainText(["By sentence", "By document", "builds on morphology", "builds on dependencies"]);
  await expectAccessible(page);

  await page.goto("/");
  const group = page.locator(".projects section", { has: page.getByRole("heading", { name: "treebank", exact: true }) });
  await expect(group.getByRole("heading", { level: 3 })).toHaveCount(4);
  await expectAccessible(page);

  await page.goto("/projects/treebank/layers/morphology/settings");
  await expect(page.getByLabel("Tags of morphemes")).not.toHaveValue(/PROPN/);
  await press(page, "Add the UD tags");
  await expect(page.getByLabel("Tags of morphemes")).toHaveValue(/NNG.*PROPN/);
  await page.getByLabel("Builds on").selectOption("roles");
  await press(page, "Save workflow");
  await expect(page.getByRole("alert")).toContainText("morphology → roles → dependencies → morphology");
  await expectAccessible(page);

  await page.goto("/projects/treebank/layers/dependencies/settings");
  await page.getByLabel("Name of obj", { exact: true }).fill("dobj");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toHaveText("Saved.");
  await expectAccessible(page);
  await follow(page, "Guideline");
  await expect(page.getByLabel("Marked as")).toContainText("dobj");
  await expect(page.getByRole("heading", { name: "Ask for a relation" })).toBeVisible();
});

test("a layer is defined in the form, downloaded, and loaded again as a file", async ({ newProject, server, signedIn }) => {
  const project = newProject(["Aspirin eased the pain. It came back."]);
  const page = await signedIn(ADMIN);
  await page.goto(`${project.home}/settings`);
  await follow(page, "Add a layer");
  await expectAccessible(page);
  await follow(page, "Of your own");
  await page.getByLabel("Name of the layer").fill("drugs");
  await page.getByLabel("Span labels").fill("DRUG = A medicine\nSYMPTOM");
  await page.getByLabel("Called").fill("severity");
  await page.getByLabel("Tags", { exact: true }).fill("mild, severe");
  await page.getByLabel("On the labels").fill("SYMPTOM");
  await page.getByLabel("Required").check();
  await press(page, "Another feature");
  const second = page.getByRole("group", { name: "Feature 2" });
  await second.getByLabel("Called").fill("dose");
  await second.getByLabel("Holds").selectOption("text");
  await page.getByLabel("Arc labels").fill("treats");
  await page.getByText("Referents and rules for arcs").click();
  await page.getByLabel("Run from").fill("PILL");
  await press(page, "Add layer");
  await expect(page.getByRole("alert")).toContainText('constraints.arcs[0].from: "PILL" is not defined');
  await expectAccessible(page);
  await page.getByLabel("Run from").first().fill("DRUG");
  await page.keyboard.press("Enter");
  await expect(page.locator(".layers li").last()).toContainText("0 of 2 units gold");

  const shown = (layer: string) => server.run(["layer", "show", project.name, layer]);
  const file = shown("drugs");
  expect(JSON.parse(file)).toMatchObject({
    labels: [{ name: "DRUG", description: "A medicine" }, "SYMPTOM"],
    features: [{ name: "severity", required: true, labels: ["SYMPTOM"], tags: ["mild", "severe"] }, { name: "dose", kind: "text" }],
    constraints: { arcs: [{ from: ["DRUG"] }] },
  });
  await page.goto(`/projects/${project.name}/layers/drugs/definition`);
  await expectAccessible(page);
  await press(page, "Save definition");
  await expect(page.getByRole("status")).toHaveText("Saved.");
  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "Download")]);
  expect(download.suggestedFilename()).toBe("drugs.json");

  await page.goto(`${project.home}/add-layer?way=file`);
  await page.getByLabel("Or paste it").fill('{"lables": ["</textarea>"]}');
  await press(page, "Add layer");
  await expect(page.getByRole("alert")).toContainText("line 1, column 9: unknown key `lables`");
  await expectAccessible(page);
  await page.getByLabel("Name of the layer").fill("uploaded");
  await page.getByLabel("A definition in JSON").setInputFiles(await download.path());
  await press(page, "Add layer");
  await expect(page.getByRole("status")).toHaveText("Added.");
  expect(shown("uploaded")).toBe(file);

  server.run(["layer", "add", project.name, server.file("by-command.json", file)]);
  await server.api(ADMIN, "POST", `/projects/${project.name}/layers`, { name: "by-api", definition: JSON.parse(file) as unknown });
  expect([shown("by-command"), shown("by-api")]).toEqual([file, file]);
  server.run(["layer", "change", project.name, "drugs", "--rename-arc", "treats=eases", "--add-tags", "severity=fatal", "--requires", "entities"]);
  expect(JSON.parse(shown("drugs"))).toMatchObject({ requires: "entities", arc_labels: ["eases"], features: [{ tags: ["mild", "severe", "fatal"] }, {}] });
});
