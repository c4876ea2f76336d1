// Keeps one folder of the engine's file system, which is in memory, in IndexedDB. Emscripten's own
// IDBFS compares every file at each save, and by times too coarse for two quick moves.
import {type DBSchema, type IDBPDatabase, openDB} from 'idb';
import {nameFor} from '../messages';
import type {FileSystem} from './engine';

interface Schema extends DBSchema {
  /** By path. */
  files: {key: string; value: {bytes: Uint8Array; modified: number}};
  /** The name of the one worker that may write. */
  writer: {key: 'writer'; value: string};
}

export class FolderStore {
  private readonly changed = new Set<string>();

  private constructor(
    private readonly database: IDBPDatabase<Schema>,
    private readonly fs: FileSystem,
    private readonly writer: string,
  ) {}

  /** Fills the folder. From now on an earlier worker, as in a frozen tab, can store nothing. */
  static async open(fs: FileSystem, folder: string) {
    const database = await openDB<Schema>(nameFor('library'), 1, {
      upgrade(created) {
        created.createObjectStore('files');
        created.createObjectStore('writer');
      },
    });
    const name = crypto.randomUUID();
    const writer = await database.put('writer', name, 'writer').then(
      () => name,
      // With storage full, the library must still open, to be exported or thinned out.
      () => database.get('writer', 'writer'),
    );
    const store = new FolderStore(database, fs, writer ?? '');
    fs.mkdirTree(folder);
    await store.load();
    store.track(folder);
    return store;
  }

  get hasChanges() {
    return this.changed.size > 0;
  }

  /** Stores all changes or none. After a failure, the next call tries them again. */
  async save() {
    const paths = [...this.changed];
    this.changed.clear();
    try {
      const transaction = this.database.transaction(['files', 'writer'], 'readwrite', {
        durability: 'strict',
      });
      const write = async () => {
        if (((await transaction.objectStore('writer').get('writer')) ?? '') !== this.writer) {
          throw new Error('another tab has taken over');
        }
        const files = transaction.objectStore('files');
        await Promise.all(
          paths.map((path) => {
            const file = this.read(path);
            return file ? files.put(file, path) : files.delete(path);
          }),
        );
      };
      await Promise.all([transaction.done, write()]);
    } catch (error) {
      for (const path of paths) this.changed.add(path);
      throw error;
    }
  }

  private async load() {
    const {store} = this.database.transaction('files');
    const [paths, files] = await Promise.all([store.getAllKeys(), store.getAll()]);
    files.forEach(({bytes, modified}, index) => {
      const path = paths[index] ?? '';
      this.fs.mkdirTree(path.slice(0, path.lastIndexOf('/')));
      this.fs.writeFile(path, bytes, {canOwn: true});
      this.fs.utime(path, modified, modified);
    });
  }

  private track(folder: string) {
    const note = (path: string) => {
      if (path.startsWith(`${folder}/`)) this.changed.add(path);
    };
    const noteMove = (from: string, to: string) => {
      if (!this.fs.isDir(this.fs.stat(to).mode)) return [from, to].forEach(note);
      for (const name of this.fs.readdir(to)) {
        if (name !== '.' && name !== '..') noteMove(`${from}/${name}`, `${to}/${name}`);
      }
    };
    this.fs.trackingDelegate = {onWriteToFile: note, onDeletePath: note, onMovePath: noteMove};
  }

  private read(path: string) {
    if (!this.fs.analyzePath(path).exists) return undefined;
    const {mode, mtime} = this.fs.stat(path);
    if (this.fs.isDir(mode)) return undefined;
    return {bytes: this.fs.readFile(path), modified: mtime.getTime()};
  }
}
