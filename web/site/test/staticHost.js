// A host that only hands out files: below a path, without compression, and with no special header.
import {createHash} from 'node:crypto';
import {once} from 'node:events';
import * as fs from 'node:fs';
import {createServer} from 'node:http';
import {basename, extname, join} from 'node:path';
import {env} from 'node:process';
import {URL, fileURLToPath} from 'node:url';

import {scratch} from '../../test/kiai.js';

export const SITE =
  env.KIAI_SITE ?? fileURLToPath(new URL('../../../build-browser/site', import.meta.url));
const PATH = '/some/path/';
const TYPES = {'.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css'};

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

/** A copy of the site, in which each text of `changes` stands in place of its key. */
export function changedSite(context, changes) {
  const folder = scratch(context);
  fs.cpSync(SITE, folder, {recursive: true});
  for (const [old, now] of Object.entries(changes)) replaceText(folder, old, now);
  return folder;
}

/** A test may change `folder` and `alter`, and read `sentBytes`. After `stop`, nothing answers. */
export async function hostSite(context) {
  const server = createServer((request, response) => {
    const {pathname} = new URL(request.url, host.url);
    const file = join(host.folder, pathname === PATH ? 'index.html' : basename(pathname));
    if (!pathname.startsWith(PATH) || !fs.existsSync(file)) return response.writeHead(404).end();
    const content = host.alter(basename(file), fs.readFileSync(file));
    host.sentBytes += content.length;
    response.writeHead(200, {'Content-Type': TYPES[extname(file)] ?? 'application/octet-stream'});
    response.end(content);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = {
    url: `http://127.0.0.1:${server.address().port}${PATH}`,
    folder: SITE,
    alter: (name, content) => content,
    sentBytes: 0,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  context.after(host.stop);
  return host;
}
