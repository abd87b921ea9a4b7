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
  await expect(desk.menu.getByRole("alert")).toContainText("is not a link");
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

test("keys go by their place on other layouts, and leave an input method alone", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", newProject([TEXT]));
  await desk.press("Space", "1");
  await desk.passage.dispatchEvent("keydown", { key: "ν", code: "KeyN" });
  await expect(desk.passage.locator(".tag")).toHaveText("PERNIL");
  await desk.passage.dispatchEvent("keydown", { key: "ㅣ", code: "KeyL" });
  const field = desk.page.getByRole("textbox", { name: "Link" });
  await field.dispatchEvent("keydown", { key: "Enter", code: "Enter", isComposing: true });
  await expect(field).toBeFocused();
});

for (const [text, words, start, end] of [
  ["🎉 Oslo won", "Oslo", 2, 6],
  ["𠮷田 came", "𠮷田", 0, 2],
  ["Hi.\r\nOslo won", "Oslo", 5, 9],
  ["زار Oslo أمس", "Oslo", 4, 8],
  ["הוא גר בתל אביב מזמן", "בתל אביב", 7, 15],
  ["<b>Oslo</b> & co", "Oslo", 3, 7],
] as const) {
  test(`offsets count code points in ${JSON.stringify(text)}`, async ({ newProject, deskOf }) => {
    const project = newProject([text]);
    const desk = await deskOf("annotator-1", project);
    await desk.mark(words, "LOC");
    const line = await desk.passage.locator(".mark").boundingBox();
    for (const { x } of [await desk.pointAt(words), await desk.pointAt(words, "last")]) {
      expect(Math.abs(x - (line?.x ?? 0) - (line?.width ?? 0) / 2)).toBeLessThan((line?.width ?? 0) / 2);
    }
    await expect(desk.passage.locator(".block").first()).toHaveCSS("direction", /^[\u0590-\u06ff]/.test(text) ? "rtl" : "ltr");
    await desk.submit();
    expect(await project.submissions("annotator-1")).toMatchObject([{ text, submitted: { spans: [{ start, end }] } }]);
  });
}

test("Alt selects characters, as for a name before a Korean particle", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", newProject(["서울에서 만나고 서울로 갔다"]));
  await desk.page.keyboard.down("Alt");
  await desk.select("서울");
  await desk.page.keyboard.up("Alt");
  await desk.press("3", "o");
  await desk.expectMentions("서울 LOC", "서울 LOC");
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
