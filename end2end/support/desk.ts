import { expect, type Locator, type Page } from "@playwright/test";
import type { Project, Span } from "./project";
import type { Server } from "./server";

const MANAGER = "desk-manager";
const managed = new WeakSet<Server>();

/** What a person does at the desk. */
export class Desk {
  readonly passage: Locator;
  readonly menu: Locator;
  readonly status: Locator;
  readonly notices: Locator;

  constructor(readonly page: Page) {
    this.passage = page.locator(".passage");
    this.menu = page.locator(".menu");
    this.status = page.getByTestId("save-status");
    this.notices = page.locator(".desk-notices");
  }

  /** Opens the desk in a page that is signed in, and waits for a task. */
  static async open(page: Page, project: Project, query = ""): Promise<Desk> {
    await page.goto(`${project.server.url}${project.home}/work${query}`);
    const desk = new Desk(page);
    await page.locator(".passage .words, .passage.tool > *").first().waitFor();
    return desk;
  }

  /** The unit's text, with a line feed between paragraphs. */
  async text(): Promise<string> {
    const blocks = this.passage.locator(".words");
    await blocks.first().waitFor();
    return (await blocks.allTextContents()).join("\n");
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The middle of the first or the last character of `words`, where they first occur. */
  pointAt(words: string, end: "first" | "last" = "first"): Promise<{ x: number; y: number }> {
    return this.passage.evaluate(
      (passage, [wanted, which]) => {
        const node = [...passage.querySelectorAll(".words")].find((block) => block.textContent?.includes(wanted))?.firstChild;
        if (!node?.textContent) throw new Error(`"${wanted}" is not on the desk`);
        const character = Array.from(wanted).at(which === "first" ? 0 : -1) ?? "";
        const start = node.textContent.indexOf(wanted) + (which === "first" ? 0 : wanted.length - character.length);
        const range = document.createRange();
        range.setStart(node, start);
        range.setEnd(node, start + character.length);
        const box = range.getBoundingClientRect();
        return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      },
      [words, end] as const,
    );
  }

  /** Drags the mouse across `words`. */
  async select(words: string): Promise<void> {
    const [from, to] = [await this.pointAt(words), await this.pointAt(words, "last")];
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, { steps: 2 });
    await this.page.mouse.up();
  }

  /** Selects `words` and takes the label from the menu. */
  async mark(words: string, label: string): Promise<void> {
    await this.select(words);
    await this.menu.getByRole("button", { name: label, exact: true }).click();
  }

  /** Links the current mention. */
  async link(uri: string): Promise<void> {
    await this.press("l");
    await this.page.getByRole("combobox", { name: "Link" }).fill(uri);
    await this.press("Enter");
  }

  /** Checks the list of mentions, each given as "words LABEL". */
  async expectMentions(...mentions: string[]): Promise<void> {
    const listed = () =>
      this.page
        .locator(".mention")
        .evaluateAll((rows) => rows.map((row) => [".surface", ".badge"].map((part) => row.querySelector(part)?.textContent).join(" ")));
    await expect.poll(listed).toEqual(mentions);
  }

  /** Presses the key of the option that shows `text`. Versions come in random order. */
  async take(text: string): Promise<void> {
    await this.press((await this.page.locator(".option", { hasText: text }).locator("kbd").innerText()).toLowerCase());
  }

  /** A box beside the text, by its title. */
  panel(name: string): Locator {
    return this.page.getByRole("region", { name, exact: true });
  }

  async expectSaved(): Promise<void> {
    await expect(this.status).toHaveText("Saved");
  }

  /** Presses Enter, and waits for the server to acknowledge. */
  async submit(): Promise<void> {
    const answer = this.page.waitForResponse("**/submit");
    await this.press("Enter");
    expect((await answer).status()).toBe(200);
    await this.expectSaved();
  }
}

/** Calls the API of a project's layer as its manager, whose account is made on first use. */
export async function manage(project: Project, method: string, path: string, data?: unknown): Promise<unknown> {
  const { server } = project;
  if (!managed.has(server)) server.addUser(MANAGER);
  managed.add(server);
  project.addMember(MANAGER, "manager");
  const response = await fetch(`${server.url}/api/v1${project.home}${path}`, {
    method,
    headers: { authorization: `Bearer ${server.run(["user", "token", MANAGER]).trim()}`, "content-type": "application/json" },
    ...(data === undefined ? {} : { body: JSON.stringify(data) }),
  });
  const body = await response.text();
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${body}`);
  return body ? JSON.parse(body) : undefined;
}

/** Imports suggestions for the project's documents, in their order, and withholds none. */
export async function suggest(project: Project, documents: { text: string; spans: Span[] }[]): Promise<void> {
  await manage(project, "PATCH", "", { withheld_percent: 0 });
  const lines = documents.map(({ text, spans }, index) => JSON.stringify({ id: `d${index + 1}`, text, layers: { entities: { spans } } }));
  project.server.run(["import", project.name, project.server.file("suggestions.jsonl", lines.join("\n")), "--as", "suggestions"]);
}

/** Publishes a version of the guideline. `help` is by label. */
export async function writeGuideline(project: Project, text: string, help: Record<string, string> = {}, summary = ""): Promise<void> {
  await manage(project, "POST", "/guideline", { text, help, summary });
}
