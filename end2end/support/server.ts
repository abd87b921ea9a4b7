import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const BINARY = resolve(process.env.GOLDLENS_BIN ?? join(import.meta.dirname, "../../target/debug/goldlens"));
export const PASSWORD = "a password for tests";

/** The real binary, on a database of its own in a temporary folder. */
export class Server {
  readonly folder = mkdtempSync(join(tmpdir(), "goldlens-"));
  url = "";
  private process?: ChildProcess;
  private readonly database = ["--database", join(this.folder, "test.db")];
  private readonly tokens = new Map<string, string>();

  /** Starts on a free port; after `kill`, on the same one again. */
  async start(...options: string[]): Promise<void> {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const child = spawn(BINARY, [...this.database, "serve", "--listen", address, ...options]);
    this.process = child;
    let log = "";
    child.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
    this.url = await new Promise((listening, failed) => {
      child.on("error", failed);
      child.on("exit", () => failed(new Error(`The server stopped:\n${log}`)));
      createInterface(child.stdout).on("line", (line) => {
        const url = /^Listening on (http:\S+)/.exec(line)?.[1];
        if (url) listening(url);
      });
    });
  }

  /** Ends the server with no chance to tidy up. */
  async kill(): Promise<void> {
    const child = this.process;
    this.process = undefined;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  async dispose(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Runs a command on this database, and gives its standard output. */
  run(command: string[], input = ""): string {
    return execFileSync(BINARY, [...this.database, ...command], { input, encoding: "utf8", stdio: "pipe" });
  }

  /** Writes a file into the temporary folder, and gives its path. */
  file(name: string, content: string): string {
    const path = join(this.folder, name);
    writeFileSync(path, content);
    return path;
  }

  /** Adds an account with `PASSWORD`. */
  addUser(name: string, ...flags: string[]): void {
    this.run(["user", "add", name, "--password-stdin", ...flags], `${PASSWORD}\n`);
  }

  /** Calls the REST API as `user`. Gives nothing for 204, and throws on a refusal. */
  async api<T>(user: string, method: "GET" | "POST" | "PUT", path: string, body?: unknown): Promise<T | undefined> {
    const token = this.tokens.get(user) ?? this.run(["user", "token", user]).trim();
    this.tokens.set(user, token);
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      ...(body === undefined ? {} : { body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.status === 204 ? undefined : ((await response.json()) as T);
  }
}
