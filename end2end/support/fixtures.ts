import { readFileSync } from "node:fs";
import { test as base, type BrowserContext, type BrowserContextOptions, expect, type Page } from "@playwright/test";
import type * as Axe from "axe-core";
import { Desk } from "./desk";
import { Project, type ProjectOptions, TEAM } from "./project";
import { PASSWORD, Server } from "./server";

export { expect };

interface Fixtures {
  /** A new project, with one document for each text. */
  newProject: (texts: string[], options?: ProjectOptions) => Project;
  /** A page in a browser profile of its own, signed in. Script errors and breaches of the CSP fail the test. */
  signedIn: (user: string, options?: BrowserContextOptions) => Promise<Page>;
  /** That person's desk, with a task on it. */
  deskOf: (user: string, project: Project, options?: BrowserContextOptions) => Promise<Desk>;
}

/** Tests share one server that has the team's accounts, and keep apart by making their own projects. */
export const test = base.extend<Fixtures, { server: Server }>({
  server: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = new Server();
      await server.start();
      for (const user of Object.keys(TEAM)) server.addUser(user);
      await use(server);
      await server.dispose();
    },
    { scope: "worker", timeout: 60_000 },
  ],

  newProject: ({ server }, use) => use((texts, options) => new Project(server, texts, options)),

  signedIn: async ({ browser, server }, use) => {
    const contexts: BrowserContext[] = [];
    const faults: string[] = [];
    await use(async (user, options) => {
      const context = await browser.newContext({ baseURL: server.url, ...options });
      contexts.push(context);
      context.on("weberror", (fault) => faults.push(String(fault.error())));
      context.on("console", (message) => {
        if (message.text().includes("Content Security Policy")) faults.push(message.text());
      });
      await signIn(context, server, user);
      return context.newPage();
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(faults).toEqual([]);
  },

  deskOf: ({ signedIn }, use) => use(async (user, project, options) => Desk.open(await signedIn(user, options), project)),
});

export async function signIn(context: BrowserContext, server: Server, name: string): Promise<void> {
  const form = { name, password: PASSWORD };
  const response = await context.request.post(`${server.url}/sign-in`, { form, headers: { origin: server.url }, maxRedirects: 0 });
  expect(response.status(), `signing in as ${name}`).toBe(303);
}

declare const axe: typeof Axe;
const AXE_SOURCE = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");

/** Runs axe on the page as it stands, with its best practices as well as WCAG 2.2 AA. */
export async function expectAccessible(page: Page): Promise<void> {
  // Axe's own Playwright adapter takes twice as long, for the sake of frames, which no page has.
  if (await page.evaluate(() => typeof axe === "undefined")) await page.evaluate(`${AXE_SOURCE}\n;undefined`);
  const violations = await page.evaluate(async () => {
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];
    return (await axe.run({ runOnly, resultTypes: ["violations"] })).violations;
  });
  expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`))).toEqual([]);
}
