// The system's Chromium, under Playwright.
import assert from 'node:assert/strict';
import {existsSync} from 'node:fs';
import {env} from 'node:process';
import {setTimeout as pause} from 'node:timers/promises';
import {isDeepStrictEqual} from 'node:util';
import {chromium} from 'playwright-core';

const PATIENCE_MILLISECONDS = 120_000;
const executablePath = env.KIAI_CHROMIUM ?? '/usr/bin/chromium';

export const hasBrowser = existsSync(executablePath);

// It can reach nothing but this machine.
export const launchBrowser = () =>
  chromium.launch({
    executablePath,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });

let browser;

export const closeBrowser = () => browser?.close();

/** Runs `use` on a new page at `url`. It fails on an error in the page, or a request elsewhere. */
export async function visit(url, use, options) {
  browser ??= await launchBrowser();
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content Security/.test(message.text()) && faults.push(message.text()),
  );
  page.on('request', (request) => {
    if (
      !request
        .url()
        .replace(/^blob:/, '')
        .startsWith(url.split('#')[0])
    )
      faults.push(request.url());
  });
  try {
    await page.goto(url);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.context().close();
  }
}

export async function until(holds) {
  for (const start = Date.now(); !(await holds()); await pause(50)) {
    assert.ok(Date.now() - start < PATIENCE_MILLISECONDS, `it never held that ${holds}`);
  }
}

export const becomes = (read, expected) =>
  until(async () => isDeepStrictEqual(await read(), expected));
export const button = (page, name) => page.getByRole('button', {name, exact: true});
export const card = (page, name) => page.getByRole('region', {name, exact: true});
export const shows = (where, text) => where.getByText(text).first().waitFor();
export const point = (page, sign) => page.locator(`.shudan-vertex.shudan-sign_${sign}`);
export const stones = (page) => Promise.all([1, -1].map((sign) => point(page, sign).count()));
export const pointsOn = async (chart) =>
  (await chart.locator('.line').first().getAttribute('d')).split('L').length;

export const expectNoSidewaysScroll = async (page) =>
  assert.equal(
    await page.evaluate(() => document.documentElement.scrollWidth),
    page.viewportSize().width,
  );

export const PHONE = {viewport: {width: 360, height: 740}};
