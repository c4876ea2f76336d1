// Usage: node site/build.js ENGINE OUT [NOTICE...]. Writes the static site. ENGINE is Emscripten's
// script, with the program beside it. The notices are files with the licences of what that holds.
import {warn} from 'node:console';
import {createHash} from 'node:crypto';
import {existsSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join, parse, resolve} from 'node:path';
import {argv} from 'node:process';
import {build, transform} from 'esbuild';
import {bundling, noticeOf, notices, web} from '../bundling.js';

const [engine, out] = argv.slice(2, 4).map((path) => resolve(path));
const read = (path) => readFileSync(resolve(web, path));
const hashOf = (content) => createHash('sha256').update(content).digest('hex').slice(0, 12);
const files = [];

/** Gives the file a name with its hash, so that no cache can mix two versions. */
function add(file, content) {
  const {name, ext} = parse(file);
  files.push(`${name}-${hashOf(content)}${ext}`);
  writeFileSync(join(out, files.at(-1)), content);
  return files.at(-1);
}

/** The app's two files that differ by host give way to those here. */
const substitution = {
  name: 'site',
  setup: (builder) =>
    builder.onResolve({filter: /\/(transport|host)$/}, ({path, resolveDir, kind}) => {
      const name = parse(path).name;
      if (resolve(resolveDir, path) !== join(web, 'src', name)) return undefined;
      return builder.resolve(`./${name}`, {resolveDir: join(web, 'site'), kind});
    }),
};

/** Returns the script, and then any style sheet. */
async function bundle(entry, constants) {
  const define = Object.fromEntries(
    Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]),
  );
  const options = {entryPoints: [entry], outdir: out, write: false, plugins: [substitution]};
  // A file that a plug-in has found gets no settings from tsconfig.json.
  const jsx = {jsx: 'automatic', jsxImportSource: 'preact'};
  return (await build({...bundling, ...options, ...jsx, define})).outputFiles.map(({text}) => text);
}

function addManifest(icons) {
  const manifest = {
    name: 'kiai',
    description: 'Play and study Go with a strong engine, on your own device.',
    start_url: '.',
    display: 'standalone',
    background_color: '#f5f4f0',
    icons: Object.entries(icons).flatMap(([side, src]) =>
      ['any', 'maskable'].map((purpose) => ({
        src,
        sizes: `${side}x${side}`,
        type: 'image/png',
        purpose,
      })),
    ),
    file_handlers: [{action: '.', accept: {'application/x-go-sgf': ['.sgf']}}],
    launch_handler: {client_mode: 'focus-existing'},
  };
  // An installed app follows its manifest by address, so this name has no hash.
  files.push('manifest.json');
  writeFileSync(join(out, 'manifest.json'), JSON.stringify(manifest));
}

rmSync(out, {recursive: true, force: true});
mkdirSync(out, {recursive: true});

const programBytes = read(engine.replace(/\.js$/, '.wasm'));
const program = add('engine.wasm', programBytes);
const script = add('engine.js', (await transform(read(engine), {minify: true})).code);
const [worker] = await bundle('site/workers/worker.ts', {
  ENGINE: {script, program, programBytes: programBytes.length},
});
const [app, style] = await bundle('src/main.tsx', {WORKER_FILE: add('worker.js', worker)});
const icons = Object.fromEntries(
  [192, 512].map((side) => [side, add(`icon-${side}.png`, read(`site/icons/icon-${side}.png`))]),
);
addManifest(icons);

const names = {
  'app.js': add('app.js', app),
  'app.css': add('app.css', style),
  'icon.png': icons[192],
};
const page = String(read('site/index.html')).replace(
  /app\.js|app\.css|icon\.png/g,
  (name) => names[name],
);
const [serviceWorker] = await bundle('site/workers/serviceWorker.ts', {
  SITE: {
    version: hashOf(page + read(join(out, 'manifest.json'))),
    page,
    smallFiles: files.filter((file) => file !== program),
    largeFiles: [program],
  },
});
writeFileSync(join(out, 'index.html'), page);
writeFileSync(join(out, 'service-worker.js'), serviceWorker);
// Slim systems have no /usr/share/doc.
const licences = argv.slice(4).filter((file) => existsSync(file) || warn(`${file} is missing`));
writeFileSync(
  join(out, 'licences.txt'),
  [...licences.map(read), notices, noticeOf('idb')].join('\n\n'),
);
