import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

/** The benchmark and the screenshots borrow the tests' server and browser. */
export default defineConfig(tests, { testDir: ".", testMatch: /(speed|screenshots)\.ts/, timeout: 900_000, expect: { timeout: 60_000 } });
