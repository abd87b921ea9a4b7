import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures";
import { choose, jsonl } from "../support/importing";
import { span } from "../support/project";
import { PASSWORD } from "../support/server";

const LEAD = "lead";
test.beforeAll(({ server }) => server.addUser(LEAD, "--admin"));

const labelNames = (page: Page) =>
  page.locator(".label-rows [name=name]").evaluateAll((inputs) => inputs.map((input) => (input as HTMLInputElement).value).filter(Boolean));

test("signing in leads back to the page that was asked for", async ({ newProject, server, page }) => {
  const history = `${server.url}${newProject(["Oslo won."]).home}/history`;
  await page.goto(history);
  await page.getByLabel("Name").fill("judge");
  await page.getByLabel("Password").fill("a wrong password");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText("That name and password do not match.");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(history);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.waitForURL("**/sign-in");
  await page.goto(history);
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
});

test("an annotator reaches no page of a manager or a judge, and an outsider none at all", async ({ newProject, signedIn, server }) => {
  const { home } = newProject(["Oslo won."]);
  const [{ id }] = (await server.api<[{ id: number }]>(LEAD, "GET", `${home}/units?show=all`)) ?? [{ id: 0 }];
  server.addUser("outsider");
  const [annotator, outsider] = [await signedIn("annotator-1"), await signedIn("outsider")];
  for (const path of ["review", "lenses", "people", "settings", "import", "export", `units/${id}`]) {
    expect((await annotator.request.get(`${home}/${path}`)).status(), path).toBe(403);
    expect((await outsider.request.get(`${home}/${path}`)).status(), path).toBe(404);
  }
  for (const path of ["/accounts", "/projects/new"]) expect((await annotator.request.get(path)).status(), path).toBe(403);
});

test("an account is invited, makes a token, changes its password and is disabled", async ({ signedIn, server, page }) => {
  const admin = await signedIn(LEAD);
  await admin.goto("/accounts");
  await admin.getByLabel("Name").fill("guest");
  await admin.getByRole("button", { name: "Add account" }).click();
  await page.goto(await admin.getByLabel("Link for guest").inputValue());
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "guest" }).click();

  await page.getByLabel("What the token is for").fill("scripts");
  await page.keyboard.press("Enter");
  const headers = { authorization: `Bearer ${await page.getByLabel("Your new token").inputValue()}` };
  const statusWithToken = async () => (await fetch(`${server.url}/api/v1/projects`, { headers })).status;
  expect(await statusWithToken()).toBe(200);
  await page.reload();
  await expect(page.getByLabel("Your new token")).toBeHidden();
  await page.getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByRole("status")).toHaveText("The token is revoked.");
  expect(await statusWithToken()).toBe(401);

  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another password");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toContainText("Your password is changed");

  admin.on("dialog", (dialog) => void dialog.accept());
  await admin.getByRole("row", { name: /^guest/ }).getByRole("button", { name: "Disable" }).click();
  await expect(admin.getByRole("row", { name: /^guest/ })).toContainText("disabled");
  await page.reload();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
});

test("markup in names, labels and texts stays text", async ({ signedIn }) => {
  const markup = `"><img src=x class=injected>`;
  const text = `</textarea></title>${markup} saw Lyon, France <!>`;
  const page = await signedIn(LEAD);
  await page.goto("/projects/new");
  await page.getByLabel("Name").fill(markup);
  await page.getByLabel("Labels").fill(`${markup}, LOC`);
  await page.getByLabel("Document").check();
  await page.getByRole("button", { name: "Create project" }).click();
  await page.getByRole("link", { name: "Import texts" }).click();
  const home = page.url().replace(/\/import$/, "");
  await choose(page, "news.jsonl", jsonl({ id: markup, text, layers: { entities: { spans: [span(text, markup, markup), span(text, "Lyon, France", "LOC")] } } }));
  await page.getByLabel("Gold", { exact: true }).check();
  await expect(page.locator(".label-tag").first()).toHaveText(markup);
  await expect(page.locator(".injected")).toHaveCount(0);
  await page.getByRole("button", { name: "Import" }).click();
  await page.getByRole("link", { name: "See the units" }).click();
  await page.getByRole("link", { name: text }).click();
  await page.getByLabel("What is wrong").fill(markup);
  await page.keyboard.press("Enter");
  await expect(page.locator(".said")).toHaveText(markup);
  await expect(page.locator(".unit-gold .label-tag").first()).toHaveText(markup);
  const editor = (await page.getByRole("link", { name: "Edit the parts" }).first().getAttribute("href")) ?? "";

  const below = ["", "/review", "/lenses", "/units", "/settings", "/export", "/work"].map((path) => home + path);
  for (const address of [page.url(), editor, ...below, `${home}/units?document=${encodeURIComponent(markup)}`, "/"]) {
    await page.goto(address);
    await expect(page.getByRole("link", { name: markup }).first(), address).toBeVisible();
    await expect(page.locator(".injected"), address).toHaveCount(0);
  }
});

for (const javaScriptEnabled of [true, false]) {
  test(`labels are edited ${javaScriptEnabled ? "with" : "without"} the script`, async ({ newProject, signedIn }) => {
    const { home } = newProject(["Oslo won."], { labels: ["PER", "ORG", "LOC"] });
    const [page, stale] = [await signedIn(LEAD, { javaScriptEnabled }), await signedIn(LEAD)];
    for (const each of [page, stale]) await each.goto(`${home}/settings`);
    await page.getByRole("button", { name: "Move LOC up" }).click();
    await expect.poll(() => labelNames(page).catch(() => [])).toEqual(["PER", "LOC", "ORG"]);
    await page.getByLabel("Name of PER").fill("PERSON");
    await page.getByLabel("Remove ORG").check();
    await page.getByLabel("Name of a new label").fill("loc");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toHaveText("The label loc is there twice.");
    await page.getByLabel("Name of loc", { exact: true }).fill("DATE");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("status")).toHaveText("Saved.");

    await stale.getByRole("button", { name: "Save labels" }).click();
    await expect(stale.getByRole("alert")).toContainText("nothing was saved");
    expect(await labelNames(stale)).toEqual(["PERSON", "LOC", "DATE"]);
  });
}

test("work that a removed judge leaves stuck is decided by a manager", async ({ newProject, signedIn }) => {
  const text = "Ada left Oslo";
  const project = newProject([text]);
  await project.submitNext("annotator-1", [span(text, "Oslo", "LOC")]);
  await project.submitNext("annotator-2", [span(text, "Oslo", "ORG")]);
  const page = await signedIn(LEAD);
  await page.goto(`${project.home}/people`);
  page.on("dialog", (dialog) => void dialog.accept());
  await page.getByRole("group", { name: "judge", exact: true }).getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("add a judge or a third annotator")).toBeVisible();

  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.locator(".stuck")).toContainText("1 unit: Needs adjudicating");
  await page.getByRole("link", { name: "See the stuck units" }).click();
  await page.getByRole("link", { name: text }).click();
  const unit = page.url();
  await page.getByLabel("Give it to").selectOption("annotator-2");
  await page.getByRole("button", { name: "Reassign" }).click();
  await expect(page.getByRole("alert")).toContainText("annotator-2 cannot take this unit");
  await page.getByRole("button", { name: "Decide it yourself" }).click();
  await page.locator(".option", { hasText: "LOC" }).click();
  await page.keyboard.press("Enter");

  await expect(page).toHaveURL(unit);
  await expect(page.getByText(`Decided as a manager by ${LEAD}`)).toBeVisible();
  expect(project.gold()).toMatchObject([[span(text, "Oslo", "LOC")]]);
});

test("a long list of units has pages, and a document can be found", async ({ newProject, signedIn }) => {
  const { home } = newProject(Array.from({ length: 52 }, (_, index) => `Text ${index + 1}`));
  const page = await signedIn(LEAD);
  await page.goto(`${home}/units?show=all`);
  await page.getByRole("link", { name: "Next page" }).click();
  await expect(page.locator(".unit-text")).toHaveText(["Text 51", "Text 52"]);
  await page.getByLabel("Document id").fill("d7");
  await page.keyboard.press("Enter");
  await expect(page.locator(".unit-text")).toHaveText(["Text 7"]);
});
