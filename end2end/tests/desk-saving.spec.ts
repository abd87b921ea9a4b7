import type { Page, Route } from "@playwright/test";
import { Desk } from "../support/desk";
import { expect, expectAccessible, signIn, test } from "../support/fixtures";
import { PASSWORD } from "../support/server";

const TEXTS = ["Oslo beat Bergen", "Bodø beat Molde", "Hamar beat Skien"];

/** Holds back the next such request, and gives it to the test. */
async function hold(page: Page, action: string): Promise<{ route: Promise<Route> }> {
  let give: ((route: Route) => void) | undefined;
  const route = new Promise<Route>((resolve) => (give = resolve));
  await page.route(`**/${action}`, (held) => give?.(held), { times: 1 });
  return { route };
}

/** Submits the first word as a place after `cut`, once the next unit has been fetched. */
async function submitWhileCutOff(desk: Desk, cut: () => Promise<unknown>): Promise<string> {
  await desk.page.waitForLoadState("networkidle");
  const text = await desk.text();
  await cut();
  await desk.press("Space", "3", "Enter");
  await expect(desk.status).toHaveText("1 submission waiting");
  expect(await desk.text()).not.toBe(text);
  return text;
}

test("a draft is on the server once the desk says so, and in the browser before that", async ({ newProject, deskOf }) => {
  const project = newProject([TEXTS[0] ?? ""]);
  const desk = await deskOf("annotator-1", project);
  await desk.press("Space", "3");
  await desk.expectSaved();
  await (await deskOf("annotator-1", project)).expectMentions("Oslo LOC");

  await desk.page.route("**/draft", (route) => route.abort());
  await desk.press("Space", "2");
  await expect(desk.status).toHaveText("Draft waiting");
  await desk.page.reload();
  await desk.expectMentions("Oslo LOC", "Bergen ORG");
  await desk.page.unrouteAll();
  await desk.expectSaved();
  expect((await project.next("annotator-1"))?.draft?.spans).toHaveLength(2);
});

for (const [choice, kept, other] of [
  ["Keep this tab’s work", "Oslo ORG", "Oslo LOC"],
  ["Use the stored work", "Oslo LOC", "Oslo ORG"],
] as const) {
  test(`of two tabs the second gets a conflict, and can ${choice.toLowerCase()}`, async ({ newProject, deskOf }) => {
    const project = newProject(TEXTS.slice(0, 1));
    const first = await deskOf("annotator-1", project);
    const second = await Desk.open(await first.page.context().newPage(), project);
    await first.press("Space", "3");
    await first.expectSaved();
    await second.press("Space", "2");
    await expect(second.notices).toContainText("Only here: Oslo: ORG. Only there: Oslo: LOC.");
    await expectAccessible(second.page);
    expect((await project.next("annotator-1"))?.draft?.spans).toMatchObject([{ label: "LOC" }]);
    await second.page.getByRole("button", { name: choice }).click();
    await second.expectSaved();
    await second.expectMentions(kept);
    expect((await project.next("annotator-1"))?.draft?.spans).toMatchObject([{ label: kept.slice(-3) }]);
    await second.press("Control+z");
    await second.expectMentions(other);
  });
}

test("a tab that submits second gets its work back, and can replace the first", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS.slice(0, 1));
  const first = await deskOf("annotator-1", project);
  const second = await Desk.open(await first.page.context().newPage(), project);
  await first.press("Space", "3");
  await first.submit();
  await first.page.close();
  await second.press("Space", "2", "Enter");
  await second.page.getByRole("button", { name: "Keep this tab’s work" }).click();
  await second.submit();
  expect(await project.submissions("annotator-1")).toMatchObject([{ submitted: { revision: 2, spans: [{ label: "ORG" }] } }]);
});

test("a delayed save goes to its own unit, and the submission wins", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS);
  const desk = await deskOf("annotator-1", project);
  await desk.page.waitForLoadState("networkidle");
  const text = await desk.text();
  const { route } = await hold(desk.page, "draft");
  await desk.press("Space", "3");
  const draft = await route;
  await desk.press("2", "Enter");
  await expect(desk.passage).not.toHaveText(text);
  await expect(desk.status).toHaveText("Saving…");
  await draft.continue();
  await desk.expectSaved();
  await desk.page.reload();
  await desk.text();
  await desk.expectMentions();
  const [task] = await project.submissions("annotator-1");
  expect(task).toMatchObject({ text, submitted: { spans: [{ label: "ORG" }] } });
  expect(task?.draft).toBeUndefined();
});

test("a submission whose answer is lost is stored once, and is not called saved until answered", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS);
  const desk = await deskOf("annotator-1", project);
  await submitWhileCutOff(desk, () =>
    desk.page.route("**/submit", async (route) => {
      await route.fetch();
      await route.abort();
    }),
  );
  await desk.page.unrouteAll({ behavior: "wait" });
  await desk.expectSaved();
  expect(await project.submissions("annotator-1")).toMatchObject([{ submitted: { revision: 1 } }]);
});

test("a waiting submission survives a reload, and its unit is not shown again", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS);
  const desk = await deskOf("annotator-1", project);
  const text = await submitWhileCutOff(desk, () => desk.page.route("**/submit", (route) => route.fulfill({ status: 503 })));
  await desk.page.reload();
  await expect(desk.status).toHaveText("1 submission waiting");
  await expect(desk.passage).not.toContainText(text);
  await desk.page.unrouteAll();
  expect(await desk.text()).not.toBe(text);
  expect(await project.submissions("annotator-1")).toMatchObject([{ text, submitted: { spans: [{ label: "LOC" }] } }]);
});

test("work done while the server is down is sent in order when it is back", async ({ server, newProject, deskOf }) => {
  const project = newProject(TEXTS);
  const desk = await deskOf("annotator-1", project);
  const texts = [await desk.text()];
  await desk.submit();
  await expect.poll(() => desk.page.evaluate(() => performance.getEntriesByType("resource").filter(({ name }) => name.includes("/next")).length)).toBe(3);
  try {
    texts.push(await submitWhileCutOff(desk, () => server.kill()), await desk.text());
    await desk.press("Enter");
    await expect(desk.status).toHaveText("2 submissions waiting");
  } finally {
    await server.start();
  }
  await desk.expectSaved();
  expect((await project.submissions("annotator-1")).map(({ text }) => text)).toEqual(texts);
});

test("work waits for its own author to sign in again", async ({ server, newProject, deskOf }) => {
  const project = newProject(TEXTS);
  const desk = await deskOf("annotator-1", project);
  const context = desk.page.context();
  const text = await submitWhileCutOff(desk, () => signIn(context, server, "annotator-2"));
  const next = encodeURIComponent(`${project.home}/work`);
  await expect(desk.page.getByRole("link", { name: "Sign in again" })).toHaveAttribute("href", `/sign-in?next=${next}`);
  await desk.page.reload();
  await desk.text();
  expect(await project.submissions("annotator-2")).toEqual([]);
  await signIn(context, server, "annotator-1");
  await desk.page.reload();
  await desk.expectSaved();
  expect(await project.submissions("annotator-1")).toMatchObject([{ text }]);
});

test("after a sign-in has ended, signing in again leads back to the desk and sends the work", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS);
  const desk = await deskOf("annotator-1", project);
  const text = await submitWhileCutOff(desk, () => desk.page.context().clearCookies());
  await expectAccessible(desk.page);
  await desk.page.getByRole("link", { name: "Sign in again" }).press("Enter");
  await desk.page.locator("[name=name]").fill("annotator-1");
  await desk.page.locator("[name=password]").fill(PASSWORD);
  await desk.press("Enter");
  await desk.expectSaved();
  expect(await project.submissions("annotator-1")).toMatchObject([{ text, submitted: { spans: [{ label: "LOC" }] } }]);
});

test("a refused submission comes back with the reason and the work", async ({ newProject, deskOf }) => {
  const project = newProject(TEXTS);
  const desk = await deskOf("annotator-1", project);
  await desk.page.waitForLoadState("networkidle");
  const text = await desk.text();
  const { route } = await hold(desk.page, "submit");
  await desk.press("Space", "3", "Enter");
  await (await route).continue({ postData: { spans: [{ start: 1, end: 5, label: "LOC", text: "Oslo" }] } });
  await expect(desk.notices).toContainText("offsets count Unicode code points");
  await expect(desk.status).toHaveText("Not accepted");
  await desk.page.getByRole("link", { name: "Open it" }).click();
  await desk.expectMentions(`${text.split(" ")[0]} LOC`);
  await desk.submit();
  await expect(desk.notices).toHaveText("");
  expect(await project.submissions("annotator-1")).toMatchObject([{ text }]);
});

test("work that no longer counts is kept, and its author is told why", async ({ server, newProject, deskOf }) => {
  const project = newProject(TEXTS.slice(0, 1));
  server.addUser("stand-in");
  project.addMember("stand-in", "annotator");
  const desk = await deskOf("annotator-1", project);
  await server.api("annotator-1", "POST", `/tasks/${(await project.next("annotator-1"))?.id}/release`);
  for (const user of ["annotator-2", "stand-in"]) await project.submitNext(user, []);
  await desk.press("Space", "3");
  await expect(desk.notices).toContainText("You no longer hold this unit");
  await desk.submit();
  await desk.page.reload();
  await expect(desk.notices).toContainText("is kept, but does not count");
});

test("on a slow network the next unit is fetched while a submission is still unanswered", async ({ newProject, signedIn }) => {
  const project = newProject(TEXTS);
  const page = await signedIn("annotator-1");
  await page.route("**/api/**", async (route) => {
    if (route.request().url().endsWith("/submit")) return void (await route.fetch());
    await page.waitForTimeout(300);
    return route.continue();
  });
  const prefetched = page.waitForResponse("**/next?*");
  const desk = await Desk.open(page, project);
  await prefetched;
  await page.waitForLoadState("networkidle");
  const texts = [await desk.text()];
  await Promise.all([page.waitForRequest("**/submit"), desk.press("Enter")]);
  texts.push(await desk.text());
  await desk.press("Enter");
  texts.push(await desk.text());
  expect(texts.toSorted()).toEqual(TEXTS.toSorted());
  await expect(desk.status).toHaveText("Saving…");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
