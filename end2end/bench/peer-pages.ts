// Each tool's annotation page, and how a person marks a word in it with the mouse.

import { expect, type Page } from "@playwright/test";

export interface AnnotationPage {
  path: string;
  /** The elements that hold the unit's text. */
  text: string;
  /** With the text, this shows that work can begin. */
  ready: string;
  /** The button that submits the unit. */
  submit: string;
  /** Gives the selected word the first label. `select` drags across it. */
  mark: (page: Page, select: () => Promise<void>) => Promise<void>;
}

export const PAGES = {
  goldlens: {
    path: "/projects/bench/layers/entities/work",
    text: ".passage .words",
    ready: ".finish .primary:enabled",
    submit: ".finish .primary",
    mark: async (page, select) => {
      await select();
      await page.locator(".menu").getByRole("button", { name: "PER", exact: true }).click();
    },
  },
  ls: {
    path: "/projects/1/data?labeling=1",
    text: ".lsf-htx-richtext",
    ready: "button[name=submit]:enabled",
    submit: "button[name=submit]",
    mark: async (page, select) => {
      await page.keyboard.press("1");
      await select();
    },
  },
  potato: {
    path: "/annotate",
    text: "#text-content",
    ready: "#next-btn:enabled",
    submit: "#next-btn",
    mark: async (page, select) => {
      await page.locator("input[for_span]").first().check();
      await select();
    },
  },
  doccano: {
    path: "/projects/1/sequence-labeling?page=1&isChecked=false",
    text: ".scroller svg text",
    ready: ".v-chip",
    submit: ".toolbar-control button",
    mark: async (page, select) => {
      const label = page.locator(".menuable__content__active .v-list-item", { hasText: "PER" }).last();
      // Its menu does not open after every drag.
      await expect(async () => {
        await select();
        await label.click({ timeout: 1500 });
      }).toPass({ timeout: 20_000 });
    },
  },
} satisfies Record<string, AnnotationPage>;

/** Drags the mouse across `word`, where it first shows in the elements `holders`. */
export async function dragAcross(page: Page, holders: string, word: string): Promise<void> {
  const found = await page.waitForFunction(
    ([selector, wanted]) => {
      for (const holder of document.querySelectorAll(selector)) {
        const nodes = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
        while (nodes.nextNode()) {
          const start = nodes.currentNode.textContent?.indexOf(wanted) ?? -1;
          if (start < 0) continue;
          const range = new Range();
          range.setStart(nodes.currentNode, start);
          range.setEnd(nodes.currentNode, start + wanted.length);
          const { left, right, top, height } = range.getBoundingClientRect();
          if (right > left && top > 0) return { left, right, y: top + height / 2 };
        }
      }
      return undefined;
    },
    [holders, word] as const,
  );
  const box = await found.jsonValue();
  if (!box) throw new Error(`"${word}" is not on the page`);
  await page.mouse.move(box.left + 1, box.y);
  await page.mouse.down();
  await page.mouse.move(box.right - 1, box.y, { steps: 3 });
  await page.mouse.up();
}
