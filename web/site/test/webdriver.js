// Debian's Firefox and WebKit, which Playwright cannot drive, through the WebDriver protocol.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {createServer} from 'node:net';
import {env, kill} from 'node:process';
import {until} from '../../test/browser.js';
import {scratch} from '../../test/kiai.js';

const WEBKIT = {driver: ['xvfb-run', '--auto-servernum', 'WebKitWebDriver'], capabilities: {}};

export const BROWSERS = {
  Firefox: {
    driver: ['geckodriver'],
    hasThreads: true,
    capabilities: {'moz:firefoxOptions': {binary: '/usr/bin/firefox-esr', args: ['-headless']}},
  },
  WebKit: WEBKIT,
  // Safari gives threads to an isolated page, but WebKitGTK does so only with this setting.
  'WebKit with threads': {...WEBKIT, hasThreads: true, settings: {JSC_useSharedArrayBuffer: '1'}},
};

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const {port} = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Returns the browser's version, and what sends a command to its one window. */
export async function drive(context, {driver: [program, ...words], capabilities, settings}) {
  const port = await freePort();
  const send = async (path, body, method = body ? 'POST' : 'GET') => {
    const url = `http://127.0.0.1:${port}/${path}`;
    const response = await globalThis.fetch(url, {
      method,
      headers: {'Content-Type': 'application/json'},
      body: JSON.stringify(body),
    });
    const {value} = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };
  // It leads a process group, so that its browser ends with it.
  context.after(() => kill(-child.pid));
  const home = scratch(context);
  const child = spawn(program, [...words, `--port=${port}`], {
    stdio: 'ignore',
    detached: true,
    env: {...env, ...settings, HOME: home, TMPDIR: home},
  });
  await until(() => send('status').catch(() => false));
  const session = await send('session', {capabilities: {alwaysMatch: capabilities}});
  return {
    version: session.capabilities.browserVersion,
    command: (path, body) => send(`session/${session.sessionId}/${path}`, body),
  };
}
