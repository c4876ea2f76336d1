// A host that only hands out files: below a path, without compression, and with no special header.
import {once} from 'node:events';
import {existsSync, readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {basename, extname, join} from 'node:path';
import {env} from 'node:process';
import {URL, fileURLToPath} from 'node:url';

export const SITE =
  env.KIAI_SITE ?? fileURLToPath(new URL('../../../build-browser/site', import.meta.url));
const PATH = '/some/path/';
const TYPES = {'.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css'};

/** A test may change `folder` and `alter`, and read `sentBytes`. After `stop`, nothing answers. */
export async function hostSite(context) {
  const server = createServer((request, response) => {
    const {pathname} = new URL(request.url, host.url);
    const file = join(host.folder, pathname === PATH ? 'index.html' : basename(pathname));
    if (!pathname.startsWith(PATH) || !existsSync(file)) return response.writeHead(404).end();
    const content = host.alter(basename(file), readFileSync(file));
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
