// Usage: node build.js OUT. Writes app.js and app.css, which CMake embeds, and licences.txt.
import {readFileSync, writeFileSync} from 'node:fs';
import {resolve} from 'node:path';
import {argv} from 'node:process';
import {URL, fileURLToPath} from 'node:url';
import {build} from 'esbuild';

const here = fileURLToPath(new URL('.', import.meta.url));

// Their licences ask to travel with their code.
const notices = ['preact', '@sabaki/shudan', '@sabaki/go-board', 'classnames', 'fflate']
  .map(
    (name) => `${name}\n\n${readFileSync(resolve(here, 'node_modules', name, 'LICENSE'), 'utf8')}`,
  )
  .join('\n');

await build({
  absWorkingDir: here,
  entryPoints: {app: 'src/main.tsx'},
  outdir: resolve(argv[2]),
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome111', 'firefox115', 'safari16.4'],
  // The only PNG is Shudan's wood, which would be twice the rest and hide the marks.
  loader: {'.svg': 'dataurl', '.png': 'empty'},
  footer: {js: `/*\n${notices}*/`},
  logLevel: 'warning',
});
writeFileSync(resolve(argv[2], 'licences.txt'), notices);
