import { expect, expectAccessible, test } from "../support/fixtures";

const ADMIN = "archivist";
test.beforeAll(({ server }) => server.addUser(ADMIN, "--admin"));

test("a project is downloaded, and opened again under another name", async ({ newProject, signedIn }) => {
  const project = newProject(["Oslo beat Rome."]);
  const page = await signedIn(ADMIN);
  await page.goto("/");
  await page.getByRole("link", { name: "Archives" }).click();
  await expectAccessible(page);
  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: `Download ${project.name}`, exact: true }).click();
  const archive = await (await downloading).path();

  const open = async () => {
    await page.getByLabel("Archive", { exact: true }).setInputFiles(archive);
    await page.getByRole("button", { name: "Open project" }).click();
  };
  await page.getByLabel("The same name means the same person").check();
  await open();
  await expect(page.getByRole("alert")).toContainText("Give this one another name");
  await page.getByLabel("New name").fill("unarchived");
  await open();
  await expect(page.getByRole("row", { name: "annotator-1" })).toContainText("was here already");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Go to the project" }).click();
  await expect(page).toHaveURL(/projects\/unarchived\/layers\/entities/);
});
