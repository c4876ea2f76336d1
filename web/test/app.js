// The app under test, for the tests that use it only through its pages.
import {env} from 'node:process';
import {URL} from 'node:url';

import {withOfflineSite} from '../site/test/site.js';
import {newTab, visit} from './browser.js';
import {serve, ui} from './kiai.js';

/**
 * Runs `use(page, app)` on an app with an empty library. `app.restart(page)` kills it and starts it
 * again, and the open tabs go on. With KIAI_TEST_SITE set, the app is the static site.
 */
export async function withApp(context, use, options) {
  if (env.KIAI_TEST_SITE) return withOfflineSite(context, use, options);
  let server = await ui(context);
  async function restart(page, whileAway) {
    server.child.kill('SIGKILL');
    await server.ended;
    await whileAway?.();
    server = await serve(
      context,
      ['ui', '--backend', 'cpu', '--port', new URL(server.url).port],
      server.user,
    );
    // As kiai does, where there is a screen.
    await (await newTab(page, server.url)).close();
  }
  await visit(server.url, (page) => use(page, {restart}), options);
}
