import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Page } from "@playwright/test";
import { Desk } from "../support/desk";
import { test as base, expect, expectAccessible } from "../support/fixtures";
import { BINARY, PASSWORD } from "../support/server";

/** `launch` runs the binary until the test ends, and gives the first match of `pattern` in what it prints. */
const test = base.extend<{ launch: (command: string[], pattern: RegExp) => Promise<string> }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  launch: async ({}, use) => {
    let stop = async () => {};
    await use(async (command, pattern) => {
      const child = spawn(BINARY, [...command, "--listen", "127.0.0.1:0"], { stdio: ["ignore", "pipe", "inherit"] });
      stop = async () => void (child.kill() && (await once(child, "exit")));
      for await (const line of createInterface(child.stdout)) {
        const found = pattern.exec(line)?.[0];
        if (found) return found;
      }
      throw new Error(`The server printed nothing like ${pattern}`);
    });
    await stop();
  },
});

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).first().click();

test("from the setup link to an export, all in the browser", async ({ launch, page, browser }, testInfo) => {
  const setup = await launch(["--database", testInfo.outputPath("site.db"), "serve"], /http:\S+\/join\/\S+/);
  await page.goto(new URL("/", setup).href);
  await expect(page.getByText("no administrator yet")).toBeVisible();
  await page.goto(setup);
  await page.getByLabel("Name").fill("lead of all");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Create the administrator");
  await expect(page.getByRole("alert")).toContainText("cannot be a user name");
  await expect(page.getByLabel("Name")).toHaveValue("lead of all");
  await expectAccessible(page);
  await page.getByLabel("Name").fill("lead");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Create the administrator");

  await follow(page, "New project");
  await page.getByLabel("Name").fill("Νέα & news?");
  await page.getByLabel("Labels").fill("PER, LOC");
  await press(page, "Create project");
  await expectAccessible(page);
  await follow(page, "Add people");
  const team: Page[] = [];
  for (const name of ["annotator-1", "annotator-2", "judge"]) {
    const form = page.locator("form", { has: page.getByRole("button", { name: "Add person" }) });
    await form.getByLabel("Name").fill(name);
    await form.getByLabel("Annotator").setChecked(name !== "judge");
    await form.getByLabel("Judge").setChecked(name === "judge");
    await press(page, "Add person");
    const invitation = await page.getByLabel(`Link for ${name}`).inputValue();
    const theirs = await browser.newPage();
    await theirs.goto(invitation);
    await theirs.getByLabel("Password").fill(PASSWORD);
    await press(theirs, "Join");
    await expect(theirs.getByText("No texts yet")).toBeVisible();
    expect((await theirs.request.get(invitation)).status(), "a link works once").toBe(404);
    team.push(theirs);
  }
  await expectAccessible(page);

  await follow(page, "Import");
  await page.getByLabel("Files").setInputFiles({ name: "note.txt", mimeType: "text/plain", buffer: Buffer.from("🎉 Ada left Oslo.") });
  await press(page, "Import");
  await expect(page.getByText("Imported 1 document, in 1 unit.")).toBeVisible();

  for (const [position, theirs] of team.entries()) {
    await theirs.reload();
    await follow(theirs, "Start");
    const desk = new Desk(theirs);
    await desk.text();
    if (position < 2) await desk.mark("Oslo", "LOC");
    await desk.submit();
    await theirs.close();
  }

  await follow(page, "Overview");
  await expect(page.getByText("100% gold")).toBeVisible();
  await follow(page, "Export");
  await press(page, "Export");
  const download = page.waitForEvent("download");
  await follow(page, "Download");
  expect(JSON.parse(readFileSync(await (await download).path(), "utf8"))).toMatchObject({
    text: "🎉 Ada left Oslo.",
    layers: { entities: { spans: [{ start: 11, end: 15, label: "LOC" }] } },
  });
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 390]] as const) {
  test(`every page is accessible and fits, ${colorScheme} at ${width} pixels`, async ({ launch, page }) => {
    test.slow();
    const site = await launch(["demo"], /http:\S+/);
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const check = async (title: string | RegExp) => {
      await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
      await page.waitForLoadState();
      await expectAccessible(page);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), page.url()).toBeLessThanOrEqual(width);
    };
    const visit = (name: string, title: string | RegExp = name) => follow(page, name).then(() => check(title));
    const become = async (name: string) => {
      await page.goto(`${site}/sign-in`);
      await page.getByRole("button", { name: new RegExp(`^${name} `) }).click();
    };

    await page.goto(site);
    await check("Sign in");
    await become("annotator-1");
    await check("Projects");
    await visit("Sample (model-labelled)", "Overview");
    await visit("History", "Your history");
    await visit("annotator-1", "Your account");

    await become("admin");
    await visit("New project");
    await visit("Accounts");
    await follow(page, "Goldlens");
    await visit("Open", "Overview");
    await visit("See the stuck units", "Units");
    await page.locator(".unit-text").click();
    await check(/^Unit \d+$/);
    for (const tab of ["Inbox", "Search", "Agreement", "Guideline", "People", "Export", "Settings", "Lenses"]) await visit(tab);
    await visit("Edit", /./);
    await visit("Open the unit", /^Unit \d+$/);
    await follow(page, "Import");
    await check("Import");
    await page.goto(`${site}/nowhere`);
    await check("Not found");
  });
}
