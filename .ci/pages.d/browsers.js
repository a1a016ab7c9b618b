// Running a check in each browser.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { Visit } from "./visit.js";

const { CHROMIUM, FIREFOX, BROWSERS = "chromium,firefox" } = process.env;
/** No check depends on how long anything takes. This only ends one that hangs. */
const PATIENCE_MS = 300_000;

// Neither may look up a host, so that their own background traffic stays on the machine.
const LAUNCHES = {
  chromium: {
    executablePath: CHROMIUM,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-component-update",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND",
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ],
  },
  firefox: {
    browser: "firefox",
    executablePath: FIREFOX,
    extraPrefsFirefox: { "network.dns.disabled": true, "network.proxy.type": 0 },
  },
};

const launched = new Map();
after(() => Promise.all([...launched.values()].map(async (browser) => (await browser).close())));

function launch(name) {
  if (!launched.has(name)) {
    launched.set(name, puppeteer.launch({ ...LAUNCHES[name], timeout: PATIENCE_MS, protocolTimeout: PATIENCE_MS }));
  }
  return launched.get(name);
}

export const WIDE = { width: 1440, height: 1100 };
export const NARROW = [{ width: 900, height: 700 }, { width: 400, height: 760 }];

/**
 * `use` is given a function that opens a page's file. The check also fails if a page asks for anything but itself,
 * logs an error, or lets markup in.
 */
export function check(title, use) {
  for (const name of BROWSERS.split(",")) {
    test(`${title} (${name})`, async () => {
      const [page, faults, urls] = [await (await launch(name)).newPage(), [], new Set()];
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("request", (request) => urls.has(request.url()) || request.url().startsWith("data:") || faults.push(request.url()));
      const assertSound = async () => assert.deepEqual([faults, await page.evaluate(() => document.images.length + (window.ran ?? 0))], [[], 0]);
      const open = async (file, size = WIDE) => {
        await assertSound();
        urls.add(pathToFileURL(file).href);
        await page.setViewport(size);
        await page.goto(pathToFileURL(file).href);
        await page.waitForSelector("body[data-ready], body > .warning");
        const visit = new Visit(page, `${file.replace(".html", "")}-${size.width}-${name}.png`);
        await visit.settle();
        await assertSound();
        return visit;
      };
      try {
        await use(open);
        await assertSound();
      } finally {
        await page.close();
      }
    });
  }
}
