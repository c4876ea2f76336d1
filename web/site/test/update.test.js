// The static site when its host has a new version.
import assert from 'node:assert/strict';
import {createHash} from 'node:crypto';
import * as fs from 'node:fs';
import {join} from 'node:path';
import {after, it} from 'node:test';

import {button, closeBrowser, shows, until, vertex} from '../../test/browser.js';
import {scratch} from '../../test/kiai.js';
import {isReadyForOffline, withSite} from './site.js';
import {playFirstMove, setHidden} from './steps.js';

/** As a build would: a file's name follows its content, and so do the files that name it. */
function replaceText(folder, old, now) {
  const read = (name) => fs.readFileSync(join(folder, name), 'latin1');
  for (let name; (name = fs.readdirSync(folder).find((one) => read(one).includes(old)));) {
    const text = read(name).replaceAll(old, now);
    const hash = createHash('sha256').update(text, 'latin1').digest('hex').slice(0, 12);
    const renamed = name.replace(/-\w{12}\./, `-${hash}.`);
    fs.rmSync(join(folder, name));
    fs.writeFileSync(join(folder, renamed), text, 'latin1');
    if (renamed !== name) replaceText(folder, name, renamed);
  }
}

after(closeBrowser);

it('the static site updates when the user agrees, also offline, and keeps the library', (t) =>
  withSite(t, async (page, host) => {
    await playFirstMove(page);
    await until(() => isReadyForOffline(page));
    const newer = scratch(t);
    fs.cpSync(host.folder, newer, {recursive: true});
    replaceText(newer, 'is a stone there', 'is a piece there');
    replaceText(newer, '={version:"', '={ version:"2');
    const fetched = [];
    host.folder = newer;
    host.alter = (name, content) => (fetched.push(name), content);

    await setHidden(page, false);
    await shows(page, 'A new version of kiai is ready');
    assert.ok(!fetched.some((name) => name.endsWith('.css')), 'unchanged files were fetched again');
    host.stop();
    await Promise.all([page.waitForEvent('load'), button(page, 'Update').click()]);
    await shows(page, 'Move 2: kiai');
    await vertex(page, 'E5', 9).click();
    await shows(page, 'there is a piece there');
    assert.equal((await page.evaluate(() => globalThis.caches.keys())).length, 1);
  }));
