import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { Desk } from "../support/desk";
import { expect, test } from "../support/fixtures";
import { TEAM } from "../support/project";

const CORPORA = process.env.GOLDLENS_CORPORA;
const HOME = "/projects/general/layers/entities";
const LYON = "https://en.wikipedia.org/wiki/Lyon";

interface Exported {
  id: string;
  text: string;
  layers: { entities: { spans: { start: number; end: number; label: string; link?: string }[] } };
}

/** Gives the unit of a document to an annotator, as a manager does. */
async function hand(manager: Page, document: string, annotator: string): Promise<void> {
  await manager.goto(`${HOME}/units?show=all&document=${document}`);
  await manager.locator(".unit-text").click();
  await manager.getByLabel("Give it to").selectOption(annotator);
  await manager.getByRole("button", { name: "Reassign" }).click();
  await expect(manager.getByRole("status")).toContainText("Reassigned");
}

async function download(manager: Page, lens: string, isVerifiedOnly = false): Promise<Exported[]> {
  await manager.goto(`${HOME}/export`);
  await manager.getByLabel("Leave out unverified proposals").setChecked(isVerifiedOnly);
  await manager.getByLabel(lens, { exact: true }).check();
  await manager.getByRole("button", { name: "Export" }).click();
  const file = manager.waitForEvent("download");
  await manager.getByRole("link", { name: "Download" }).click();
  return readFileSync(await (await file).path(), "utf8").trim().split("\n").map((line) => JSON.parse(line) as Exported);
}

/** The words are cut from the text, so the offsets are checked too. */
function mentions({ text, layers }: Exported): string[] {
  return layers.entities.spans.map(({ start, end, label, link }) => [Array.from(text).slice(start, end).join(""), label, link].join(" ").trim());
}

if (CORPORA) {
  test("texts of In Media Res go through the desk to three lenses", async ({ server, signedIn }) => {
    const file = join(CORPORA, "in-media-res/corpora/general.csv");
    const texts = new Map(readFileSync(file, "utf8").split(/\r?\n/).map((line) => [line.split("|")[0], line.split("|")[2]]));
    for (const user of ["checker", "manager"]) server.addUser(user);
    server.run(["project", "create", "general", "--unit", "document", "--seed", "1"]);
    for (const [user, role] of Object.entries({ ...TEAM, checker: "annotator", manager: "manager" })) {
      server.run(["project", "member", "general", user, "--role", role]);
    }
    const manager = await signedIn("manager");
    await manager.goto(`${HOME}/import`);
    await manager.getByLabel("Files").setInputFiles(file);
    await manager.getByRole("button", { name: "Import", exact: true }).click();
    await expect(manager.getByText("Imported 100 documents, in 100 units.")).toBeVisible();

    // The two agree on document 35. In document 30, the second stops short of the state.
    for (const [user, place] of [["annotator-1", "Burbank, California"], ["annotator-2", "Burbank"]] as const) {
      for (const document of ["35", "30"]) await hand(manager, document, user);
      const desk = new Desk(await signedIn(user));
      await desk.page.goto(`${HOME}/work`);
      await expect(desk.passage).toContainText("Euronews");
      await desk.mark("Euronews", "ORG");
      await desk.mark("Lyon, France", "LOC");
      await desk.link(LYON);
      await desk.submit();
      await expect(desk.passage).toContainText("Burbank");
      await desk.mark("The Walt Disney Company", "ORG");
      await desk.mark(place, "LOC");
      await desk.submit();
    }

    const checker = new Desk(await signedIn("checker"));
    await checker.page.goto("/");
    await checker.page.getByRole("link", { name: "Start" }).click();
    await checker.expectMentions("Euronews ORG", "Lyon, France LOC");
    await checker.submit();

    const judge = new Desk(await signedIn("judge"));
    await judge.page.goto(`${HOME}/review`);
    await judge.page.getByRole("link", { name: "Adjudicate" }).click();
    await judge.page.locator(".option .taken", { hasText: "Burbank, California" }).click();
    await judge.submit();
    await judge.page.goto(`${HOME}/lenses`);
    await judge.page.getByRole("listitem").filter({ hasText: "Lyon, France" }).getByRole("button", { name: "Accept" }).click();
    await expect(judge.page.getByRole("link", { name: "To verify 1" })).toBeVisible();

    await manager.goto(`${HOME}/export`);
    await expect(manager.locator(".tiles li")).toContainText(["2 gold units", "98 not yet gold", "1 unverified"]);
    const [disney, euronews, burbank, lyon] = ["The Walt Disney Company ORG", "Euronews ORG", "Burbank, California LOC", `Lyon, France LOC ${LYON}`];
    const expected = {
      MIN: [[disney, burbank], [euronews, lyon]],
      MAX: [[disney, "Burbank LOC", "California LOC"], [euronews, `Lyon LOC ${LYON}`, "France LOC"]],
      OMAX: [[disney, burbank, "California LOC"], [euronews, lyon, "France LOC"]],
    };
    for (const [lens, spans] of Object.entries(expected)) {
      const documents = await download(manager, lens);
      expect(documents.map(({ id, text }) => [id, text])).toEqual(["30", "35"].map((id) => [id, texts.get(id)]));
      expect(documents.map(mentions), lens).toEqual(spans);
    }
    expect((await download(manager, "MAX", true)).map(mentions)).toEqual([expected.MIN[0], expected.MAX[1]]);
  });
}
