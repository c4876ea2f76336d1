// How `kiai ui` starts, and the nets that it offers.
import assert from 'node:assert/strict';
import {createHash} from 'node:crypto';
import {once} from 'node:events';
import * as fs from 'node:fs';
import {createServer} from 'node:http';
import {join} from 'node:path';
import {env} from 'node:process';
import {after, describe, it} from 'node:test';
import {URL} from 'node:url';

import {
  PHONE,
  becomes,
  button,
  closeBrowser,
  expectNoSidewaysScroll,
  hasBrowser,
  link,
  newTab,
  shows,
  stones,
  until,
  vertex,
  visit,
} from './browser.js';
import {
  BLUNDERS,
  SAMPLE_NET,
  launch,
  makeRun,
  newUser,
  root,
  sample,
  scratch,
  serve,
  ui,
} from './kiai.js';

const NET = 'kata1-b6c96-s1-d1';

/** Answers as KataGo's server does, with one net. */
async function serveNet(context, file) {
  const server = createServer(({url}, reply) => {
    const entry = {
      name: NET,
      network_size: 'b6c96',
      log_gamma: 1,
      log_gamma_uncertainty: 0.05,
      model_file: `${address}/${NET}.bin.gz`,
      model_file_bytes: file.length,
      model_file_sha256: createHash('sha256').update(file).digest('hex'),
    };
    reply.end(
      url.endsWith('.gz') ? file : JSON.stringify(url.includes('for-elo') ? [entry] : entry),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());
  const address = `http://127.0.0.1:${server.address().port}`;
  return address;
}

describe('kiai ui', {skip: !hasBrowser && 'it needs Chromium'}, () => {
  after(closeBrowser);

  it('opens a game in the browser, with the token in no command line', async (t) => {
    const folder = scratch(t);
    const [file, opened] = [join(folder, 'a game.sgf'), join(folder, 'opened')];
    fs.writeFileSync(file, BLUNDERS);
    fs.writeFileSync(
      join(folder, 'xdg-open'),
      `#!/bin/sh\necho "$@" >'${opened}.part' && mv '${opened}.part' '${opened}'`,
      {mode: 0o755},
    );
    const user = {...newUser(t), DISPLAY: ':none', PATH: `${folder}:${env.PATH}`};
    const app = await serve(t, ['ui', file, '--port', '0', '--threads', '1'], user);
    await until(() => fs.existsSync(opened));
    const start = fs.readFileSync(opened, 'utf8').trim();
    assert.equal(fs.statSync(start).mode & 0o777, 0o600);
    assert.equal(/href='(.*)'/.exec(fs.readFileSync(start, 'utf8'))[1], app.url);
    await visit(app.url, async (page) => {
      await shows(page, 'Move 0 of 12');
      assert.doesNotMatch(page.url(), /token/);
      await visit(page.url(), (stranger) => shows(stranger, 'Open the address that kiai printed'));
    });
    app.child.kill('SIGINT');
    assert.equal((await app.ended).status, 0);
    assert.ok(!fs.existsSync(start));

    await visit((await ui(t, folder)).url, (page) => shows(page, 'Move 0 of 12'));
    const {status, output} = await launch(t, ['ui', join(folder, 'xdg-open'), '--port', '0']).ended;
    assert.equal(status, 1);
    assert.match(output, /xdg-open: it holds no game/);
  });

  it('keeps a game’s opponent when another run takes the port', async (t) => {
    const [first, second] = [makeRun(scratch(t)), makeRun(scratch(t))];
    fs.copyFileSync(sample('net-v2-seed-1.safetensors'), join(second, SAMPLE_NET));
    const app = await ui(t, first);
    await visit(
      app.url,
      async (page) => {
        await link(page, 'Play net 1').click();
        await page.getByLabel('Handicap').selectOption('4');
        await button(page, 'Start').click();
        await shows(page, 'Move 1: kiai');
        await shows(page, /komi 0.5\s*Net: Net 1 of the run/);
        await expectNoSidewaysScroll(page);

        app.child.kill('SIGKILL');
        await app.ended;
        await newTab(
          page,
          (await serve(t, ['ui', second, '--port', new URL(app.url).port], app.user)).url,
        );
        await page.locator('.shudan-sign_0').first().click();
        await shows(page.getByRole('alert'), 'This game was against Net 1 of the run');
        await button(page, 'Go on with this net').click();
        await shows(page, 'Move 3: kiai');
        await shows(page, 'Net: Built-in');
      },
      PHONE,
    );
  });

  it('fetches a net, uses it, and keeps the other net’s analysis until it is told', async (t) => {
    const server = await serveNet(t, fs.readFileSync(join(root, 'nets/9x9.safetensors')));
    const file = join(scratch(t), 'game.sgf');
    fs.writeFileSync(file, BLUNDERS);
    const app = await ui(t, file, '--server', server);
    await visit(app.url, async (page) => {
      await page.locator('.mistakes button').first().waitFor();
      await page.getByRole('progressbar').waitFor({state: 'detached'});
      const tab = await newTab(page);
      await link(tab, 'Nets').click();
      await button(tab, 'Show the published nets').click();
      await shows(tab, 'KataGo Neural Network License');
      await button(tab, 'Get and use').click();
      await button(tab, 'In use').waitFor();
      assert.match(
        fs.readFileSync(join(app.user.XDG_STATE_HOME, 'kiai/default-net.toml'), 'utf8'),
        new RegExp(NET),
      );

      await shows(page.getByRole('note'), `analysis is by Built-in, and your net is ${NET}`);
      await button(page, 'Replace it').click();
      await shows(page, `Analysed by ${NET}`);
      await vertex(page, 'C3', 9).click();
      await becomes(() => stones(page), [1, 0]);
    });
  });
});
