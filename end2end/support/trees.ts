import type { Desk } from "./desk";
import type { Project, Span } from "./project";

export interface Graph {
  spans: (Span & { id: string; morpheme?: number; features?: Record<string, string> })[];
  arcs: { from: string; to: string; label: string }[];
}

/** A tree over the words of `text`, from heads such as "2 det, 0 root". A full stop is a word of its own. */
export function tree(text: string, heads: string): Graph {
  const spans = [...text.matchAll(/[^ .,]+|[.,]/g)].map((word, index) => ({
    id: `w${index + 1}`,
    start: word.index,
    end: word.index + word[0].length,
    label: "word",
  }));
  const arcs = heads.split(", ").map((given, index) => {
    const [head, label = ""] = given.split(" ");
    return { from: head === "0" ? "root" : `w${head}`, to: `w${index + 1}`, label };
  });
  return { spans, arcs };
}

/** Each document's exported gold in a layer. */
export function goldGraphs(project: Project, layer: string): Graph[] {
  const lines = project.server.run(["export", project.name, "--to", "jsonl", "-o", "-"]).split("\n").filter(Boolean);
  return lines.flatMap((line) => (JSON.parse(line) as { layers: Record<string, Graph> }).layers[layer] ?? []);
}

/** The reverse of `tree`. */
export function headsOf({ spans, arcs }: Graph): string {
  const headOf = (id: string): string => {
    const arc = arcs.find(({ to }) => to === id);
    return `${spans.findIndex((span) => span.id === arc?.from) + 1} ${arc?.label}`;
  };
  return spans.map(({ id }) => headOf(id)).join(", ");
}

/** Imports work on the project's first document. */
export function importGraph(project: Project, as: "gold" | "suggestions", text: string, layer: string, graph: Graph): void {
  const file = project.server.file(`${project.name}-${layer}.jsonl`, JSON.stringify({ id: "d1", text, layers: { [layer]: graph } }));
  project.server.run(["import", project.name, file, "--as", as, "--layer", layer]);
}

/** Takes the user's next task through the API, and submits this. */
export async function submitGraph(project: Project, user: string, graph: Graph): Promise<void> {
  const task = await project.next(user);
  await project.server.api(user, "POST", `/tasks/${task?.id}/submit`, graph);
}

/** Drags from one word to another, by their numbers from 1. */
export async function dragWords(desk: Desk, from: number, to: number): Promise<void> {
  const word = (number: number) => desk.passage.locator(`[data-name=w${number - 1}]`).first();
  await word(from).hover();
  await desk.page.mouse.down();
  await word(to).hover();
  await desk.page.mouse.up();
}
