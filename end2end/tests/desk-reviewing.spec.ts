import { Desk, writeGuideline } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { type Project, type Span, span } from "../support/project";

const TEXT = "🎉 Ada met Kim in New York on Monday near Paris";
const ADA = span(TEXT, "Ada", "PER");
const KIM = span(TEXT, "Kim", "PER");

async function annotated(project: Project, first: Span[], second: Span[]): Promise<Project> {
  await project.submitNext("annotator-1", first);
  await project.submitNext("annotator-2", second);
  return project;
}

test("Enter confirms a cross-check", async ({ newProject, deskOf }) => {
  const project = await annotated(newProject([TEXT]), [ADA], [ADA]);
  const desk = await deskOf("judge", project);
  await desk.expectMentions("Ada PER");
  await expect(desk.page.getByRole("button", { name: "Confirm" })).toBeVisible();
  await desk.submit();
  expect(project.gold()).toMatchObject([[ADA]]);
});

test("editing a cross-check turns it into a change", async ({ newProject, deskOf }) => {
  const project = await annotated(newProject([TEXT]), [ADA], [ADA]);
  const desk = await deskOf("judge", project);
  await desk.mark("Kim", "PER");
  await expect(desk.page.getByRole("button", { name: "Submit change" })).toBeVisible();
  await desk.press("Control+z");
  await expect(desk.page.getByRole("button", { name: "Confirm" })).toBeVisible();
  await desk.press("Control+y");
  await desk.submit();
  expect(project.gold()).toMatchObject([[ADA, KIM]]);
});

test("a unit with one dispute takes two keys", async ({ newProject, deskOf }) => {
  const project = await annotated(newProject([TEXT]), [ADA, KIM], [ADA, { ...KIM, label: "ORG" }]);
  const desk = await deskOf("judge", project);
  await desk.expectMentions("Ada PER");
  await expectAccessible(desk.page);
  await desk.take("PER");
  await desk.submit();
  expect(project.gold()).toMatchObject([[ADA, KIM]]);
});

test("a judge walks through typed disputes, and a reload decides none of them", async ({ newProject, deskOf }) => {
  const paris = (link: string) => span(TEXT, "Paris", "LOC", link);
  const project = await annotated(
    newProject([TEXT]),
    [ADA, KIM, span(TEXT, "New York", "LOC"), span(TEXT, "Monday", "EVENT"), paris("Q90")],
    [ADA, { ...KIM, label: "ORG" }, span(TEXT, "York", "LOC"), paris("Q167646")],
  );
  const desk = await deskOf("judge", project, { colorScheme: "dark" });
  const dispute = desk.page.locator(".disputes h2");
  await expect(dispute).toHaveText("Dispute 1 of 4 · Which label?");
  await desk.press("x");
  await expect(dispute).toHaveText("Dispute 2 of 4 · Which words?");
  await desk.mark("in New York", "LOC");
  await desk.expectSaved();

  await desk.page.reload();
  await expect(dispute).toHaveText("Dispute 3 of 4 · Is this a mention?");
  await desk.press("Enter");
  await expect(desk.page.locator(".refusal")).toContainText("2 still open");
  await desk.take("Not a mention");
  await expectAccessible(desk.page);
  await desk.press("y");
  await desk.page.getByRole("combobox", { name: "Link" }).fill("Q830149");
  await desk.press("Enter", "j", "u");
  await expect(desk.page.getByRole("button", { name: "1 to decide" })).toBeVisible();
  await desk.take("PER");
  await desk.submit();
  expect(project.gold()).toMatchObject([[ADA, KIM, span(TEXT, "in New York", "LOC"), paris("Q830149")]]);
});

test("a judge who keeps neither makes the unit gold with no span", async ({ newProject, deskOf }) => {
  const project = await annotated(newProject([TEXT]), [ADA], []);
  const desk = await deskOf("judge", project);
  await desk.take("PER");
  await desk.press("Shift+U");
  await desk.expectMentions();
  await desk.press("x");
  await desk.submit();
  expect(project.gold()).toEqual([[]]);
});

test("beside a dispute stand earlier rulings on each side's words, with their notes, and the guideline", async ({ newProject, deskOf }) => {
  const project = newProject([`${TEXT} once`, `${TEXT} again`]);
  await writeGuideline(project, "Mark names.", { LOC: "Take the **whole** name.", PER: "People only." });
  const sides = [[span(TEXT, "New York", "LOC")], [span(TEXT, "York", "LOC")]] as const;
  for (let unit = 0; unit < 2; unit++) await annotated(project, [...sides[0]], [...sides[1]]);
  const desk = await deskOf("judge", project);
  const precedents = desk.panel("Decided before");
  await expect(precedents.getByText("Not in the gold yet.")).toHaveCount(2);
  await expect(precedents).toContainText("Take the whole name.");
  await expect(precedents).not.toContainText("People only.");
  await expect(desk.page.getByRole("button", { name: "Ask the judge" })).toHaveCount(0);

  await desk.page.locator(".option", { has: desk.page.locator(".taken", { hasText: "New York" }) }).click();
  await desk.press("f");
  await desk.page.keyboard.type("New is part of the name");
  await expectAccessible(desk.page);
  await desk.press("Enter", "e");
  await desk.submit();
  await expect(precedents.locator(".precedent", { hasText: /^New York/ })).toContainText(/1×LOC.*New is part of the name/);
  await expect(precedents.locator(".precedent", { hasText: /^York/ })).toContainText("1×in a longerLOC");
  await expectAccessible(desk.page);
  await expect(precedents.locator(".example .taken")).toHaveText("New York");
});

test("a note on the dispute just decided outlasts a reload and the outbox, and no key waits for precedents", async ({ newProject, signedIn }) => {
  const project = await annotated(newProject([TEXT]), [ADA, KIM], [{ ...ADA, label: "ORG" }]);
  const page = await signedIn("judge");
  await page.route("**/precedents?*", () => {});
  const desk = await Desk.open(page, project);
  await desk.take("PER");
  await desk.press("f");
  await page.keyboard.type("A first name");
  await desk.press("Enter", "x", "e");
  await expect(desk.status).toHaveText("Notes not submitted");
  await page.reload();
  await desk.text();
  await page.route("**/submit", (route) => route.abort());
  await desk.press("Enter");
  await expect(desk.status).toHaveText("1 submission waiting");
  await page.reload();
  await expect(desk.status).toHaveText("1 submission waiting");
  const sent = page.waitForResponse("**/submit");
  await page.unroute("**/submit");
  expect((await sent).status()).toBe(200);
  expect((await sent).request().postDataJSON().notes).toEqual([
    { start: ADA.start, end: ADA.end, text: "A first name" },
    { start: KIM.start, end: KIM.end, text: "", example: true },
  ]);
});

test("a cross-checker who is no judge sees precedents for the selected mention, and can add a note but no example", async ({ server, newProject, deskOf }) => {
  const project = newProject([`${TEXT} once`, `${TEXT} again`]);
  server.addUser("third-annotator");
  project.addMember("third-annotator", "annotator");
  await annotated(project, [ADA], [ADA]);
  await project.submitNext("judge", [ADA]);
  await annotated(project, [ADA], [ADA]);
  const desk = await deskOf("third-annotator", project, { colorScheme: "dark", viewport: { width: 390, height: 800 } });
  await desk.press("m");
  await expect(desk.panel("Decided before")).toContainText("1×PER");
  await desk.press("e", "f");
  await desk.page.keyboard.type("As before");
  await desk.press("Enter");
  await expectAccessible(desk.page);
  const sent = desk.page.waitForRequest("**/submit");
  await desk.submit();
  expect((await sent).postDataJSON().notes).toEqual([{ start: ADA.start, end: ADA.end, text: "As before" }]);
});
