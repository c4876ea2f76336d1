// How the pages are bundled, for `kiai ui` and for the static site alike.
import {readFileSync} from 'node:fs';
import {resolve} from 'node:path';
import {URL, fileURLToPath} from 'node:url';

export const web = fileURLToPath(new URL('.', import.meta.url));

export const noticeOf = (name) =>
  `${name}\n\n${readFileSync(resolve(web, 'node_modules', name, 'LICENSE'), 'utf8')}`;

// Their licences ask to travel with their code.
export const notices = ['preact', '@sabaki/shudan', '@sabaki/go-board', 'classnames', 'fflate']
  .map(noticeOf)
  .join('\n');

export const bundling = {
  absWorkingDir: web,
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome111', 'firefox115', 'safari16.4'],
  // The only PNG is Shudan's wood, which would be twice the rest and hide the marks.
  loader: {'.svg': 'dataurl', '.png': 'empty'},
  logLevel: 'warning',
};
