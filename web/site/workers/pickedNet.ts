// The net that the user has picked. It is stored apart from the library, so that a net for which
// there is no room keeps no game from being saved.
import {type DBSchema, type IDBPDatabase, openDB} from 'idb';
import {type Outcome, nameFor} from '../messages';
import type {FileSystem, Site} from './engine';

// A net takes about eight times its file's size, and WebAssembly has 2 GB at most.
const MOST_MEGABYTES = 200;
// A link may offer a net under any name.
const LONGEST_NAME = 60;

interface Schema extends DBSchema {
  net: {key: 'picked'; value: {name: string; bytes: Uint8Array}};
}

export class PickedNet {
  /** In the engine's file system. Empty if there is none. */
  path = '';

  private constructor(
    private readonly database: IDBPDatabase<Schema>,
    private readonly fs: FileSystem,
  ) {}

  static async restore(fs: FileSystem) {
    const database = await openDB<Schema>(nameFor('net'), 1, {
      upgrade: (created) => void created.createObjectStore('net'),
    });
    const net = new PickedNet(database, fs);
    const stored = await database.get('net', 'picked');
    if (stored) net.path = net.write(stored.name, stored.bytes);
    return net;
  }

  /** It is stored only once it has run, so a net that ends the tab is not there to do so again. */
  async replace(file: File, site: Site): Promise<Outcome> {
    if (file.size > MOST_MEGABYTES * 1e6) {
      const text = `that net is too large for a browser; pick one of at most ${MOST_MEGABYTES} MB`;
      return {status: 400, text};
    }
    const bytes = new Uint8Array(await file.arrayBuffer());
    const path = this.write(file.name, bytes);
    const {status, text} = site.pickNet(path);
    if (status !== 200) {
      this.fs.unlink(path);
      return {status, text: text.replaceAll(path, file.name)};
    }
    if (this.path) this.fs.unlink(this.path);
    this.path = path;
    const isStored = await this.database.put('net', {name: file.name, bytes}, 'picked').then(
      () => true,
      () => false,
    );
    return {status, text: JSON.stringify({id: text, isStored})};
  }

  async remove(site: Site): Promise<Outcome> {
    await this.database.delete('net', 'picked');
    site.forgetNet();
    if (this.path) this.fs.unlink(this.path);
    this.path = '';
    return {status: 200, text: 'null'};
  }

  private write(name: string, bytes: Uint8Array) {
    const folder = `/nets/${crypto.randomUUID()}`;
    const short = [...name].slice(0, LONGEST_NAME).join('');
    const path = `${folder}/${short.replace(/^\.*$|\//g, '_')}`;
    this.fs.mkdirTree(folder);
    this.fs.writeFile(path, bytes, {canOwn: true});
    return path;
  }
}
