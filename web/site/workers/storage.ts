// Keeps one folder of the engine's file system, which is in memory, in IndexedDB. Emscripten's own
// IDBFS compares every file at each save, and by times too coarse for two quick moves.
import {type Database, openLibrary, storedFiles} from '../database';
import type {FileSystem} from './engine';

export class FolderStore {
  private readonly changed = new Set<string>();
  /** Where files have gone since the last save. */
  private readonly moves = new Map<string, string>();

  private constructor(
    private database: Database,
    private readonly fs: FileSystem,
    private readonly folder: string,
    private readonly writer: string,
  ) {}

  /** Fills the folder. From now on an earlier worker, as in a frozen tab, can store nothing. */
  static async open(fs: FileSystem, folder: string) {
    const database = await openLibrary();
    const name = crypto.randomUUID();
    const writer = await database.put('writer', name, 'writer').then(
      () => name,
      // With storage full, the library must still open, to be exported or thinned out.
      () => database.get('writer', 'writer'),
    );
    fs.mkdirTree(folder);
    for (const {path, bytes, modified} of await storedFiles(database)) {
      fs.mkdirTree(path.slice(0, path.lastIndexOf('/')));
      fs.writeFile(path, bytes, {canOwn: true});
      fs.utime(path, modified, modified);
    }
    const store = new FolderStore(database, fs, folder, writer ?? name);
    store.track();
    return store;
  }

  get hasChanges() {
    return this.changed.size > 0;
  }

  /** Stores all changes or none. After a failure, the next call tries them again. */
  async save() {
    const paths = [...this.changed];
    try {
      await this.write(paths);
    } catch (error) {
      // Deletions need no room, and make some for the next try.
      await this.write(paths.filter((path) => this.isDeleted(path)));
      throw error;
    }
    this.changed.clear();
    this.moves.clear();
  }

  private async write(paths: string[]) {
    const begin = () =>
      this.database.transaction(['files', 'writer'], 'readwrite', {durability: 'strict'});
    let transaction: ReturnType<typeof begin>;
    try {
      transaction = begin();
    } catch {
      // A browser closes the connection when it clears the storage, and a phone when it likes.
      this.database = await openLibrary();
      transaction = begin();
    }
    const [files, writers] = [transaction.objectStore('files'), transaction.objectStore('writer')];
    const fill = async () => {
      const writer = await writers.get('writer');
      const isCleared = writer === undefined;
      if (!isCleared && writer !== this.writer) throw new Error('another tab has taken over');
      if (isCleared) await writers.put(this.writer, 'writer');
      await Promise.all(
        (isCleared ? this.filesAt(this.folder) : paths).map((path) => {
          const file = this.read(path);
          return file ? files.put(file, path) : files.delete(path);
        }),
      );
    };
    await Promise.all([transaction.done, fill()]);
  }

  private track() {
    const note = (path: string) => {
      if (path.startsWith(`${this.folder}/`)) this.changed.add(path);
    };
    const noteMove = (from: string, to: string) => {
      for (const path of this.filesAt(to)) {
        const old = from + path.slice(to.length);
        this.moves.set(old, path);
        [old, path].forEach(note);
      }
    };
    this.fs.trackingDelegate = {onWriteToFile: note, onDeletePath: note, onMovePath: noteMove};
  }

  /** A file that has only moved must stay in storage until it is stored at its new place. */
  private isDeleted(path: string) {
    for (const seen = new Set<string>(); !seen.has(path); path = this.moves.get(path) ?? path) {
      if (this.fs.analyzePath(path).exists) return false;
      seen.add(path);
    }
    return true;
  }

  private filesAt(path: string): string[] {
    if (!this.fs.isDir(this.fs.stat(path).mode)) return [path];
    const names = this.fs.readdir(path).filter((name) => name !== '.' && name !== '..');
    return names.flatMap((name) => this.filesAt(`${path}/${name}`));
  }

  private read(path: string) {
    if (!this.fs.analyzePath(path).exists) return undefined;
    const {mode, mtime} = this.fs.stat(path);
    if (this.fs.isDir(mode)) return undefined;
    return {bytes: this.fs.readFile(path), modified: mtime.getTime()};
  }
}
