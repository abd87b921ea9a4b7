import type { CDPSession, Page } from "@playwright/test";

export const DELAY_MS = 300;

/** Milliseconds that one key took. */
export interface Timing {
  /** From the key to the end of the frame that shows its effect. It includes waiting for that frame. */
  shown: number;
  /** The page's processor time, which other load on the machine hardly changes. */
  processor: number;
}

interface Probed {
  lastKey?: Promise<number>;
  wasmMemory?: WebAssembly.Memory;
}

/** Times real key presses in a page. */
export class Stopwatch {
  private constructor(
    private readonly page: Page,
    private readonly devtools: CDPSession,
  ) {}

  /** Call this before the page is opened. */
  static async attach(page: Page): Promise<Stopwatch> {
    await page.addInitScript(() => {
      const probed = window as Probed;
      const time = (event: KeyboardEvent): void => {
        probed.lastKey = new Promise((done) => {
          const { port1, port2 } = new MessageChannel();
          port1.addEventListener("message", () => done(performance.now() - event.timeStamp));
          port1.start();
          requestAnimationFrame(() => port2.postMessage(0));
        });
      };
      addEventListener("keydown", time, { capture: true });
      const instantiate = WebAssembly.instantiateStreaming;
      WebAssembly.instantiateStreaming = async (...given) => {
        const made = await instantiate(...given);
        probed.wasmMemory = made.instance.exports.memory as WebAssembly.Memory;
        return made;
      };
    });
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
    return new Stopwatch(page, devtools);
  }

  async press(chord: string): Promise<Timing> {
    const modifiers = chord.split("+");
    const key = modifiers.pop() ?? "";
    for (const modifier of modifiers) await this.page.keyboard.down(modifier);
    const before = await this.metric("TaskDuration");
    await this.page.keyboard.press(key);
    const shown = await this.page.evaluate(() => (window as Probed).lastKey ?? Number.NaN);
    const processor = 1000 * ((await this.metric("TaskDuration")) - before);
    for (const modifier of modifiers) await this.page.keyboard.up(modifier);
    return { shown, processor };
  }

  /** The script heap with the wasm memory, and the nodes of the page, after garbage collection. */
  async memory(): Promise<{ megabytes: number; nodes: number }> {
    await this.devtools.send("HeapProfiler.collectGarbage");
    const wasm = await this.page.evaluate(() => (window as Probed).wasmMemory?.buffer.byteLength ?? Number.NaN);
    return { megabytes: (wasm + (await this.metric("JSHeapUsedSize"))) / 1e6, nodes: await this.metric("Nodes") };
  }

  slowLink(): Promise<void> {
    return slowLink(this.devtools);
  }

  private async metric(wanted: string): Promise<number> {
    const { metrics } = await this.devtools.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === wanted)?.value ?? Number.NaN;
  }
}

/** Adds `DELAY_MS` to each request. */
export async function slowLink(devtools: CDPSession): Promise<void> {
  await devtools.send("Network.enable");
  await devtools.send("Network.emulateNetworkConditions", { offline: false, latency: DELAY_MS, downloadThroughput: -1, uploadThroughput: -1 });
}

export function percentile(values: number[], percent: number): string {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1]?.toFixed(1) ?? "none";
}

export function summary(timings: Timing[]): string {
  const spread = (values: number[]): string => `p50 ${percentile(values, 50)}, p95 ${percentile(values, 95)}, max ${percentile(values, 100)} ms`;
  return `to the frame ${spread(timings.map(({ shown }) => shown))}; processor ${spread(timings.map(({ processor }) => processor))}`;
}
