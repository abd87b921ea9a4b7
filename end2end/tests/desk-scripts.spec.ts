import type { CDPSession } from "@playwright/test";
import { expect, test } from "../support/fixtures";

const TEXT = "Ada Lovelace met Charles Babbage in London.";

/** A key as the browser gets it while an input method is on. */
async function pressUnderInputMethod(devtools: CDPSession, ...codes: string[]): Promise<void> {
  for (const code of codes) {
    for (const type of ["rawKeyDown", "keyUp"] as const) await devtools.send("Input.dispatchKeyEvent", { type, key: "Process", code, windowsVirtualKeyCode: 229 });
  }
}

test("with an input method on, keys work in the text, and what is composed in a field is only text", async ({ newProject, deskOf }) => {
  const project = newProject([TEXT], { labels: ["PER", "人名", "장소"] });
  const desk = await deskOf("annotator-1", project);
  const devtools = await desk.page.context().newCDPSession(desk.page);
  const compose = (text: string) => devtools.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  await pressUnderInputMethod(devtools, "Space", "Digit2", "Space", "Space", "KeyT");
  await compose("장");
  await pressUnderInputMethod(devtools, "KeyN", "Digit1", "Escape", "Enter");
  await desk.page.keyboard.insertText("장소");
  await desk.expectMentions("Ada Lovelace 人名");
  await desk.press("Enter");
  await desk.expectMentions("Ada Lovelace 人名", "London 장소");

  await pressUnderInputMethod(devtools, "KeyQ");
  await compose("にほん");
  await pressUnderInputMethod(devtools, "Space", "Enter");
  await desk.page.keyboard.insertText("日本");
  await expect(desk.page.getByRole("textbox", { name: "Question" })).toHaveValue("日本");
  await desk.press("Escape");
  await expect(desk.passage).toBeFocused();
  await pressUnderInputMethod(devtools, "Enter");
  await expect.poll(() => project.submissions("annotator-1")).toMatchObject([{ submitted: { spans: [{ label: "人名" }, { label: "장소" }] } }]);
});

for (const [name, grapheme] of [
  ["a joined emoji", "👩🏽‍🔬"],
  ["a flag", "🇳🇴"],
  ["a letter with a combining accent", "ε\u0301"],
  ["a Korean syllable in jamo", "\u1112\u1161\u11ab"],
] as const) {
  test(`neither keys nor the mouse split ${name}`, async ({ newProject, deskOf }) => {
    const desk = await deskOf("annotator-1", newProject([`a ${grapheme}${grapheme} b`]));
    await desk.press("ArrowRight", "Alt+ArrowRight", "1");
    await desk.expectMentions(`a ${grapheme} PER`);
    await desk.press("Delete", "Escape");
    const { x, y } = await desk.pointAt(grapheme);
    await desk.page.keyboard.down("Alt");
    await desk.page.mouse.click(x, y);
    await desk.page.keyboard.up("Alt");
    await desk.press("2");
    await desk.expectMentions(`${grapheme} ORG`);
  });
}

test("in Hebrew the arrows follow the text, and the start of a mention is dragged to the right", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", newProject(["הוא גר בתל אביב מזמן"]));
  await desk.press("ArrowLeft", "ArrowLeft", "ArrowLeft", "Shift+ArrowLeft", "3");
  await desk.expectMentions("בתל אביב LOC");
  const [grip, to] = [await desk.page.locator(".grip.start").boundingBox(), await desk.pointAt("גר")];
  await desk.page.mouse.move(grip?.x ?? 0, grip?.y ?? 0);
  await desk.page.mouse.down();
  await desk.page.mouse.move(to.x, to.y, { steps: 3 });
  await desk.page.mouse.up();
  await desk.expectMentions("גר בתל אביב LOC");
});

test("keys go by their place on other layouts, and leave an input method alone", async ({ newProject, deskOf }) => {
  const desk = await deskOf("annotator-1", newProject([TEXT]));
  await desk.press("Space", "1");
  await desk.passage.dispatchEvent("keydown", { key: "ν", code: "KeyN" });
  await expect(desk.passage.locator(".tag")).toHaveText("PERNIL");
  await desk.passage.dispatchEvent("keydown", { key: "ㅣ", code: "KeyL" });
  const field = desk.page.getByRole("combobox", { name: "Link" });
  await field.dispatchEvent("keydown", { key: "Enter", code: "Enter", isComposing: true });
  await expect(field).toBeFocused();
});

for (const [text, words, start, end] of [
  ["🎉 Oslo won", "Oslo", 2, 6],
  ["𠮷田 came", "𠮷田", 0, 2],
  ["Hi.\r\nOslo won", "Oslo", 5, 9],
  ["زار Oslo أمس", "Oslo", 4, 8],
  ["הוא גר בתל אביב מזמן", "בתל אביב", 7, 15],
  ["Πήγε στην Αθήνα χθες", "Αθήνα", 10, 15],
  ["어제 서울 갔다", "서울", 3, 5],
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
