// What the specs and pictures of morphology and senses share. The sample data is model-written and model-labelled.

import type { Project, Span } from "./project";

export interface Segment {
  form: string;
  tag: string;
}

export interface WordSpan extends Span {
  morpheme?: number;
  features: Record<string, string | Segment[]>;
}

/** A `word` span for each token in turn, from its analysis such as `밥/NNG+을/JKO`. */
export function analysed(text: string, tokens: Record<string, string>): WordSpan[] {
  let end = 0;
  return Object.entries(tokens).map(([token, analysis]) => {
    const start = text.indexOf(token, end);
    end = start + token.length;
    const morphemes = analysis.split("+").map((segment) => {
      const [form = "", tag = ""] = segment.split("/");
      return { form, tag };
    });
    return { start, end, label: "word", features: { morphemes } };
  });
}

/** Imports a layer of the project's first document. */
export function importLayer(project: Project, text: string, layer: string, spans: WordSpan[], as: "gold" | "suggestions"): void {
  const file = project.server.file(`${project.name}-${layer}.jsonl`, JSON.stringify({ id: "d1", text, layers: { [layer]: { spans } } }));
  project.server.run(["import", project.name, file, "--as", as, "--layer", layer]);
}

/** Each row is a lemma, its part of speech, a sense's id and its gloss. */
export function loadInventory(project: Project, rows: string[]): void {
  const file = project.server.file(`${project.name}-inventory.csv`, ["lemma,pos,id,gloss", ...rows].join("\n"));
  project.server.run(["inventory", "load", project.name, file, "--layer", "senses"]);
}

/** The exported gold of the project's first document. */
export function goldWords(project: Project, layer: string): WordSpan[] {
  const [line = ""] = project.server.run(["export", project.name, "--to", "jsonl", "--layer", layer, "-o", "-"]).split("\n");
  return (JSON.parse(line) as { layers: Record<string, { spans: WordSpan[] }> }).layers[layer]?.spans ?? [];
}
