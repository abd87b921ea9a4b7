import type { Locator } from "@playwright/test";
import type { Desk } from "./desk";
import type { Project, Span } from "./project";

export interface Work {
  spans: (Span & { id: string })[];
  arcs?: { from: string; to: string; label: string }[];
  chains?: { spans: string[] }[];
}

/** Reads `[Ann|1] lost [[her|1] key|2]`, where equal numbers are a chain. */
export function chained(marked: string): { text: string; work: Work } {
  const spans: Work["spans"] = [];
  const chains = new Map<string, string[]>();
  const open: number[] = [];
  let text = "";
  for (const [piece, chain] of marked.matchAll(/\|(\d+)\]|./gsu)) {
    if (piece === "[") open.push(Array.from(text).length);
    else if (chain === undefined) text += piece;
    else {
      const id = `m${spans.length}`;
      spans.push({ id, start: open.pop() ?? 0, end: Array.from(text).length, label: "mention" });
      chains.set(chain, [...(chains.get(chain) ?? []), id]);
    }
  }
  return { text, work: { spans, chains: [...chains.values()].filter((ids) => ids.length > 1).map((ids) => ({ spans: ids })) } };
}

/** A word in running text; `nth` counts its occurrences from 0. */
export function word(desk: Desk, text: string, nth = 0): Locator {
  return desk.passage.locator('.running [data-name^="w"]').getByText(text, { exact: true }).nth(nth);
}

/** Takes the user's next task through the API, and sends this work as its submission or its draft. */
export async function send(project: Project, user: string, work: Work, as: "submit" | "draft" = "submit"): Promise<void> {
  await project.server.api(user, "POST", `/tasks/${(await project.next(user))?.id}/${as}`, work);
}

/** A layer's gold in the project's one document. */
export function goldWork(project: Project, layer: string): Work | undefined {
  const line = project.server.run(["export", project.name, "--to", "jsonl", "-o", "-"]);
  return (JSON.parse(line) as { layers: Record<string, Work> }).layers[layer];
}
