// The system's Chromium, under Playwright.
import {existsSync} from 'node:fs';
import {env} from 'node:process';
import {chromium} from 'playwright-core';

const executablePath = env.KIAI_CHROMIUM ?? '/usr/bin/chromium';

export const hasBrowser = existsSync(executablePath);

// It can reach nothing but this machine.
export const launchBrowser = () =>
  chromium.launch({
    executablePath,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
