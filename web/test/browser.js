// The system's Chromium, under Playwright.
import assert from 'node:assert/strict';
import {Buffer} from 'node:buffer';
import {existsSync, readFileSync} from 'node:fs';
import {env} from 'node:process';
import {setTimeout as pause} from 'node:timers/promises';
import {URL} from 'node:url';
import {isDeepStrictEqual} from 'node:util';
import {chromium} from 'playwright-core';

const PATIENCE_MILLISECONDS = Number(env.KIAI_TEST_PATIENCE ?? 120) * 1000;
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

/** Runs `use` on a new page at `url`. It fails on an error in any tab, or a request elsewhere. */
export async function visit(url, use, options) {
  browser ??= await launchBrowser();
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE_MILLISECONDS);
  const faults = [];
  context.on('weberror', (fault) => faults.push(fault.error().message));
  context.on(
    'console',
    (message) => /Content Security/.test(message.text()) && faults.push(message.text()),
  );
  context.on(
    'request',
    (request) =>
      new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()),
  );
  try {
    const page = await context.newPage();
    await page.goto(url);
    await use(page);
    assert.deepEqual(faults, []);
  } catch (error) {
    // A timeout says only what was missing.
    for (const tab of context.pages()) {
      const text = await tab.innerText('body', {timeout: 1000}).catch(() => '');
      error.message += `\n${tab.url()} showed: ${text.replace(/\s+/g, ' ').slice(0, 1500)}`;
    }
    throw error;
  } finally {
    await context.close();
  }
}

/** Another tab of the same browser, by default at the same place. */
export async function newTab(page, url = page.url()) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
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
export const TOUCH = {hasTouch: true, isMobile: true};

/** The point with that name, such as D4, on a square board. */
export function vertex(page, name, side) {
  const [x, y] = ['ABCDEFGHJKLMNOPQRST'.indexOf(name[0]), side - Number(name.slice(1))];
  return page.locator(`.shudan-vertex[data-x="${x}"][data-y="${y}"]`);
}

export const link = (page, name) => page.getByRole('link', {name, exact: true});

export async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  return readFileSync(await download.path());
}

export const fileOf = (name, content) => ({
  name,
  mimeType: 'text/plain',
  buffer: Buffer.from(content),
});

export async function addFiles(page, ...files) {
  await link(page, 'Library').click();
  await page.getByLabel('Choose files').setInputFiles(files);
}

export async function expectOnlyText(page) {
  assert.equal(await page.locator('#planted').count(), 0);
  assert.notEqual(await page.title(), 'planted');
}

/** Without any scrolling. */
export async function expectInView(page, locator) {
  const {x, y, width, height} = await locator.boundingBox();
  const window = page.viewportSize();
  assert.ok(
    x >= 0 && y >= 0 && x + width <= window.width && y + height <= window.height,
    `${locator} is out of view`,
  );
}
