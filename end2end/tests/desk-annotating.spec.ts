import { manage } from "../support/desk";
import { expect, expectAccessible, test } from "../support/fixtures";
import { span } from "../support/project";

const TEXT = "Ada Lovelace met Charles Babbage in London before the Royal Society did.";
const MENTIONS = [
  span(TEXT, "Ada Lovelace", "PER"),
  span(TEXT, "Charles Babbage", "PER"),
  span(TEXT, "London", "LOC"),
  span(TEXT, "Royal Society", "ORG"),
];

test("four mentions take nine keys", async ({ newProject, deskOf }) => {
  const project = newProject([TEXT]);
  const desk = await deskOf("annotator-1", project);
  await desk.press("Space", "1", "Space", "1", "Space", "3", "Space", "2");
  await desk.submit();
  expect(await project.submissions("annotator-1")).toMatchObject([{ submitted: { spans: MENTIONS } }]);
  await expect(desk.page.getByRole("heading", { name: "Nothing for you right now" })).toBeVisible();
  await expectAccessible(desk.page);
});

test("the mouse selects whole words, moves an edge, and relabels", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", newProject([TEXT]));
  const { mouse } = desk.page;
  await desk.mark("da Lov", "PER");
  const london = await desk.pointAt("London");
  await mouse.dblclick(london.x, london.y);
  await desk.press("3");
  await desk.mark("Charles", "ORG");
  await desk.expectMentions("Ada Lovelace PER", "Charles ORG", "London LOC");

  const grip = await desk.page.locator(".grip.end").boundingBox();
  const babbage = await desk.pointAt("Babbage");
  await mouse.move(grip?.x ?? 0, grip?.y ?? 0);
  await mouse.down();
  await mouse.move(babbage.x, babbage.y, { steps: 3 });
  await mouse.up();
  await desk.passage.getByText("ORG").click();
  await desk.menu.getByRole("button", { name: "PER" }).click();
  await desk.page.getByRole("button", { name: "Remove London" }).click();
  await desk.expectMentions("Ada Lovelace PER", "Charles Babbage PER");
});

test("the keyboard nests, resizes, marks occurrences, removes and undoes", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", newProject(["in Lincoln, Nebraska today.\nRural Nebraska is flat."]));
  await desk.press("ArrowRight", "ArrowRight", "Shift+ArrowRight", "3", "Shift+ArrowRight", "ArrowLeft", "3", "o");
  await desk.expectMentions("Lincoln, Nebraska LOC", "Nebraska LOC", "Nebraska LOC");
  await desk.press("Shift+M", "Delete");
  await desk.expectMentions("Nebraska LOC", "Nebraska LOC");
  await desk.press("Control+z", "Control+z");
  await desk.expectMentions("Lincoln, Nebraska LOC", "Nebraska LOC");
  await desk.press("Control+y", "Escape", "ArrowRight", "ArrowDown", "Alt+ArrowLeft", "9");
  await desk.expectMentions("Lincoln, Nebraska LOC", "Nebraska LOC", "Rura OTHER", "Nebraska LOC");
});

test("a crossing mention is refused at once, with the reason", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", newProject([TEXT]));
  await desk.mark("Ada Lovelace", "PER");
  await desk.mark("Lovelace met", "ORG");
  await expect(desk.page.locator(".refusal")).toContainText('crosses "Ada Lovelace"');
  await desk.expectMentions("Ada Lovelace PER");
});

test("labels of nested mentions cover neither the text nor each other, across wraps", async ({ newProject, deskOf }) => {
  const text = "the Bank of the Kingdom of Spain and its many branches a b";
  const desk = await deskOf("annotator-1", newProject([text]), { viewport: { width: 390, height: 800 } });
  for (const words of ["Bank of the Kingdom of Spain and its many", "Kingdom of Spain", "Spain"]) await desk.mark(words, "EVENT");
  await desk.press("Escape", "ArrowLeft", "7", "ArrowLeft", "7");
  const overlaps = await desk.passage.evaluate((passage) => {
    const lines = document.createRange();
    lines.selectNodeContents(passage.querySelector(".words") ?? passage);
    const tags = [...passage.querySelectorAll(".tag")].map((tag) => tag.getBoundingClientRect());
    const boxes = [...tags, ...lines.getClientRects()];
    return tags.map((a) => boxes.filter((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom).length);
  });
  expect(overlaps.length).toBeGreaterThan(5);
  expect(overlaps.filter(Boolean)).toEqual([]);
  expect(await desk.page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("links are typed, pasted, set to NIL, and offered again", async ({ newProject, deskOf }) => {
  const project = newProject([`${TEXT} One`, `${TEXT} Two`]);
  const desk = await deskOf("annotator-1", project, { permissions: ["clipboard-read", "clipboard-write"] });
  const ada = "https://en.wikipedia.org/wiki/Ada_Lovelace";
  await desk.press("Space", "1");
  await desk.link("not a link");
  await expect(desk.page.locator(".link-picker").getByRole("status")).toContainText("Nothing found");
  await expectAccessible(desk.page);
  await desk.press("Escape");
  await desk.link(ada);
  await expect(desk.passage.locator(".tag")).toHaveText("PERAda Lovelace");
  await desk.page.evaluate(() => navigator.clipboard.writeText("Q84"));
  await desk.press("Space", "1", "n", "Space", "3", "Control+v");
  await desk.submit();
  await desk.text();
  await desk.press("Space", "1", "v");
  await desk.submit();
  const links = (await project.submissions("annotator-1")).map((task) => task.submitted?.spans.map(({ link }) => link));
  expect(links).toEqual([[ada, "NIL", "Q84"], [ada]]);
});

test("any of thirty labels can be reached by keys", async ({ newProject, deskOf }) => {
  const labels = Array.from({ length: 30 }, (_, index) => `L${index + 1}`);
  const desk = await deskOf("annotator-1", newProject([TEXT], { labels }));
  await desk.press("Space", "0", "Space", "Shift+Digit2", "Space", "t", "l", "2", "7", "Enter");
  await desk.expectMentions("Ada Lovelace L10", "Charles Babbage L12", "London L27");
});

test("a finger marks a word and submits", async ({ newProject, deskOf }) => {
  const project = newProject([TEXT]);
  const desk = await deskOf("annotator-1", project, { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });
  const { x, y } = await desk.pointAt("London");
  await desk.page.touchscreen.tap(x, y);
  await desk.menu.getByRole("button", { name: "LOC" }).tap();
  await expectAccessible(desk.page);
  await desk.page.getByRole("button", { name: "Submit" }).tap();
  await expect.poll(() => project.submissions("annotator-1")).toMatchObject([{ submitted: { spans: [MENTIONS[2]] } }]);
});

test("a skipped unit and one that waits for an answer give way to other work", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", newProject(["First text", "Second text"]));
  const first = await desk.text();
  await desk.press("Shift+S");
  await expect(desk.passage).toContainText(first === "First text" ? "Second" : "First");
  await desk.press("q");
  await desk.page.getByRole("textbox", { name: "Question" }).fill("Is this a name?");
  await expectAccessible(desk.page);
  const parked = desk.page.waitForRequest("**/park");
  await desk.press("Enter");
  expect((await parked).postDataJSON()).toEqual({ question: "Is this a name?" });
  await expect(desk.page.locator(".idle.empty")).toBeVisible();
});

test("a question about some words comes back with the answer, and points them out", async ({ server, newProject, deskOf }) => {
  const project = newProject([TEXT]);
  const desk = await deskOf("annotator-1", project);
  await desk.press("Space", "1", "Space", "Space", "q");
  await desk.page.keyboard.type("The city or its government?");
  await expectAccessible(desk.page);
  await desk.press("Enter");
  await expect(desk.page.locator(".idle.empty")).toBeVisible();
  const questions = await server.api<{ id: number }[]>("judge", "GET", `${project.home}/questions`);
  await server.api("judge", "POST", `${project.home}/questions/${questions?.[0]?.id}/answer`, { text: "The city." });
  await expect(desk.notices).toContainText(/AboutLondon.*The city\./);
  await expect(desk.passage.locator(".asked")).toBeVisible();
  await expectAccessible(desk.page);
  await desk.press("3");
  await desk.expectMentions("Ada Lovelace PER", "London LOC");
});

test("in a long unit, marks are drawn wherever one scrolls or steps, and an edit outlasts a reload at once", async ({ server, newProject, deskOf }) => {
  const sentence = "Then they went to Oslo. ";
  const project = newProject([`${sentence.repeat(400)}Last came Bergen`]);
  const spans = Array.from({ length: 400 }, (_, index) => ({ start: index * sentence.length + 18, end: index * sentence.length + 22, label: "LOC" }));
  await server.api("annotator-1", "POST", `/tasks/${(await project.next("annotator-1"))?.id}/draft`, { spans });
  const desk = await deskOf("annotator-1", project);
  const fifth = desk.passage.locator(".block").nth(4);
  await fifth.scrollIntoViewIfNeeded();
  await expect(fifth.locator(".mark")).toHaveCount((await fifth.locator(".words").innerText()).split("Oslo").length - 1);
  await desk.page.route("**/draft", (route) => route.abort());
  await desk.press("ArrowLeft", "2");
  await expect(desk.passage.getByText("ORG")).toBeInViewport();
  await desk.page.reload();
  await expect(desk.page.getByRole("heading", { name: "Mentions · 401" })).toBeVisible();
});

test("someone who reaches their cap is told so", async ({ newProject, deskOf }) => {
  const project = newProject(["Oslo won", "Bergen lost"]);
  await manage(project, "PUT", "/members/annotator-1", { roles: { annotator: true }, cap: 1 });
  const desk = await deskOf("annotator-1", project);
  await desk.submit();
  await expect(desk.page.getByRole("heading", { name: "You have done your share" })).toBeVisible();
});

test("R revises the last submission, and then the stream goes on where it was", async ({ newProject, deskOf }) => {
  const project = newProject(["Oslo won", "Bergen lost", "Bodø drew"]);
  const desk = await deskOf("annotator-1", project);
  const first = await desk.text();
  await desk.press("Space", "3");
  await desk.submit();
  const second = await desk.text();
  await desk.press("Space", "1", "r");
  await expect(desk.page.getByRole("heading", { name: "Revise" })).toBeVisible();
  await desk.press("m", "2");
  await expect(desk.status).toHaveText("Changes not submitted");
  await desk.page.reload();
  await desk.expectMentions(`${first.split(" ")[0]} ORG`);
  await desk.submit();
  await desk.expectMentions(`${second.split(" ")[0]} PER`);
  const revised = { text: first, submitted: { revision: 2, spans: [{ label: "ORG" }] } };
  expect(await project.submissions("annotator-1")).toMatchObject([revised]);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`the desk with its context, menu and keys is accessible in ${colorScheme}`, async ({ newProject, deskOf }) => {
    const project = newProject([`${TEXT} ${TEXT}`], { unit: "sentence" });
    const desk = await deskOf("annotator-1", project, { colorScheme });
    await expect(desk.page.locator(".context")).toHaveText(TEXT);
    await desk.press("Space", "1", "n", "Space", "2");
    await desk.passage.getByText("PER").click();
    await expectAccessible(desk.page);
    await desk.press("?");
    await expect(desk.page.getByRole("dialog", { name: "Keys" })).toBeVisible();
    await expectAccessible(desk.page);
    await desk.press("Escape");
    await expect(desk.passage).toBeFocused();
  });
}
