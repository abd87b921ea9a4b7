import type { Server } from "./server";

/** The accounts that every project has, with their roles. */
export const TEAM = { "annotator-1": "annotator", "annotator-2": "annotator", judge: "judge" } as const;

export interface Span {
  start: number;
  end: number;
  label: string;
  link?: string;
}

export interface Task {
  id: number;
  stage: string;
  text: string;
  draft?: { revision: number; spans: Span[] };
  submitted?: { revision: number; spans: Span[] };
}

export interface ProjectOptions {
  unit?: "sentence" | "paragraph" | "document";
  labels?: string[];
  /** Presets. The first is the one that `home` names. */
  layers?: string[];
  language?: string;
}

/** The span over the first occurrence of `words`, in code points. */
export function span(text: string, words: string, label: string, link?: string): Span {
  if (!text.includes(words)) throw new Error(`"${words}" is not in "${text}"`);
  const start = Array.from(text.slice(0, text.indexOf(words))).length;
  return { start, end: start + Array.from(words).length, label, ...(link ? { link } : {}) };
}

/** A project with an `entities` layer unless others are named, the team, and one document for each text. */
export class Project {
  private static count = 0;
  readonly name = `project-${++Project.count}`;
  /** The path of the layer's page, and of its API below /api/v1. */
  readonly home: string;

  constructor(
    readonly server: Server,
    texts: string[],
    { unit = "document", labels, layers = ["entities"], language }: ProjectOptions = {},
  ) {
    this.home = `/projects/${this.name}/layers/${layers[0]?.split("=")[0]}`;
    const options = [...(labels ? ["--labels", labels.join()] : []), ...layers.flatMap((layer) => ["--layer", layer])];
    server.run(["project", "create", this.name, "--unit", unit, "--seed", "1", ...options]);
    for (const [user, role] of Object.entries(TEAM)) this.addMember(user, role);
    const lines = texts.map((text, index) => `${JSON.stringify({ id: `d${index + 1}`, text, language })}\n`);
    if (texts.length > 0) server.run(["import", this.name, server.file(`${this.name}.jsonl`, lines.join("")), "--as", "text"]);
  }

  addMember(user: string, role: string): void {
    this.server.run(["project", "member", this.name, user, "--role", role]);
  }

  next(user: string): Promise<Task | undefined> {
    return this.server.api<Task>(user, "POST", `${this.home}/next`);
  }

  /** Takes the user's next task through the API, and submits these spans. */
  async submitNext(user: string, spans: Span[]): Promise<void> {
    const task = await this.next(user);
    if (!task) throw new Error(`There is no task for ${user}`);
    await this.server.api(user, "POST", `/tasks/${task.id}/submit`, { spans });
  }

  /** The user's submitted tasks as the server has them, oldest first. */
  async submissions(user: string): Promise<Task[]> {
    const history = await this.server.api<{ task: number }[]>(user, "GET", `${this.home}/history?limit=100`);
    const tasks = await Promise.all((history ?? []).map(({ task }) => this.server.api<Task>(user, "GET", `/tasks/${task}`)));
    return tasks.filter((task) => task !== undefined).toReversed();
  }

  /** The exported gold spans of each document. */
  gold(): Span[][] {
    const lines = this.server.run(["export", this.name, "--to", "jsonl", "-o", "-"]).split("\n").filter(Boolean);
    return lines.map((line) => (JSON.parse(line) as { layers: { entities: { spans?: Span[] } } }).layers.entities.spans ?? []);
  }
}
