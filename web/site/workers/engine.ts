// Loads the WebAssembly program, whose functions src/browser/main/bindings.cc defines.
import type {Outcome} from '../messages';

/** The build fills these in. */
declare const ENGINE: {script: string; program: string; programBytes: number};

const PAGES_PER_MEGABYTE = 16;
/** INITIAL_MEMORY of cmake/Browser.cmake. */
const INITIAL_MEGABYTES = 64;

/** The part of Emscripten's file system that the site uses. */
export interface FileSystem {
  trackingDelegate: {
    onWriteToFile(path: string): void;
    onDeletePath(path: string): void;
    onMovePath(from: string, to: string): void;
  };
  analyzePath(path: string): {exists: boolean};
  isDir(mode: number): boolean;
  mkdirTree(path: string): void;
  readdir(path: string): string[];
  readFile(path: string): Uint8Array;
  stat(path: string): {mode: number; mtime: Date};
  unlink(path: string): void;
  utime(path: string, accessed: number, modified: number): void;
  writeFile(path: string, bytes: Uint8Array, options: {canOwn: boolean}): void;
}

export interface Site {
  call(name: string, args: string, bytes: Uint8Array): Outcome;
  /** Its text is whether more is left. */
  work(seconds: number): Outcome;
  /** Its text is the net's id. */
  pickNet(path: string): Outcome;
  forgetNet(): void;
}

export interface Engine {
  FS: FileSystem;
  Site: new (folder: string, pickedNet: string) => Site;
  /** Any call to a Site resumes. */
  setPaused(isPaused: boolean): void;
  threads(): number;
}

// Threads share this memory, so its limit is reserved at once, which a phone may refuse. It works
// without threads too.
function reserveMemory(megabytes = 2048): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({
      initial: INITIAL_MEGABYTES * PAGES_PER_MEGABYTE,
      maximum: megabytes * PAGES_PER_MEGABYTE,
      shared: true,
    });
  } catch (error) {
    if (megabytes <= 256) throw error;
    return reserveMemory(megabytes / 2);
  }
}

async function download(onProgress: (share: number) => void) {
  const response = await fetch(ENGINE.program).catch(() => undefined);
  if (!response?.ok || !response.body) throw new Error('it could not be downloaded');
  const program = new Uint8Array(ENGINE.programBytes);
  const reader = response.body.getReader();
  for (let filled = 0; filled < program.length; onProgress(filled / program.length)) {
    const {value} = await reader.read();
    if (!value) throw new Error('its download broke off');
    program.set(value, filled);
    filled += value.length;
  }
  return program;
}

export async function loadEngine(onProgress: (share: number) => void): Promise<Engine> {
  const script = new URL(ENGINE.script, location.href).href;
  const [{default: create}, wasmBinary] = await Promise.all([
    import(script) as Promise<{default: (settings: object) => Promise<Engine>}>,
    download(onProgress),
  ]);
  return create({wasmBinary, wasmMemory: reserveMemory(), mainScriptUrlOrBlob: script});
}
