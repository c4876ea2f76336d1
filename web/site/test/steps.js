// What several of the site's tests do as a user.
import {
  addFiles,
  button,
  fileOf,
  link,
  point,
  pointsOn,
  shows,
  until,
  vertex,
} from '../../test/browser.js';
import {BLUNDERS} from '../../test/kiai.js';

export async function playFirstMove(page) {
  await button(page, 'Start').click();
  await shows(page, 'Your move');
  await vertex(page, 'E5', 9).click();
  await shows(page, 'Move 2: kiai');
}

export async function playOn(page, number) {
  await point(page, 0).first().click();
  await shows(page, `Move ${number}: kiai`);
}

// Playwright keeps every tab in view, so this tells the page otherwise.
export const setHidden = (page, value) =>
  page.evaluate((hidden) => {
    Object.defineProperty(document, 'hidden', {value: hidden, configurable: true});
    document.dispatchEvent(new globalThis.Event('visibilitychange'));
  }, value);

export async function reviewAGame(page) {
  await addFiles(page, fileOf('game.sgf', BLUNDERS));
  await page.locator('.mistakes button').first().waitFor();
  await until(async () => (await pointsOn(page.getByRole('slider', {name: 'Score'}))) === 13);
}

export async function pickNet(page, file) {
  await link(page, 'Nets').click();
  await page.getByLabel('Net file').setInputFiles(file);
}
