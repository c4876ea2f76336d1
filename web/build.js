// Usage: node build.js OUT. Writes app.js and app.css, which CMake embeds, and licences.txt.
import {writeFileSync} from 'node:fs';
import {resolve} from 'node:path';
import {argv} from 'node:process';
import {build} from 'esbuild';
import {bundling, notices} from './bundling.js';

await build({
  ...bundling,
  entryPoints: {app: 'src/main.tsx'},
  outdir: resolve(argv[2]),
  footer: {js: `/*\n${notices}*/`},
});
writeFileSync(resolve(argv[2], 'licences.txt'), notices);
