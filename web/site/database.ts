// The library in the browser's storage.
import {type DBSchema, type IDBPDatabase, openDB} from 'idb';
import {nameFor} from './messages';

interface Schema extends DBSchema {
  /** By path. */
  files: {key: string; value: {bytes: Uint8Array; modified: number}};
  /** The name of the one worker that may write. */
  writer: {key: 'writer'; value: string};
}

export type Database = IDBPDatabase<Schema>;

export const openLibrary = () =>
  openDB<Schema>(nameFor('library'), 1, {
    upgrade(created) {
      created.createObjectStore('files');
      created.createObjectStore('writer');
    },
  });

export async function storedFiles(database: Database) {
  const {store} = database.transaction('files');
  const [paths, files] = await Promise.all([store.getAllKeys(), store.getAll()]);
  return files.map((file, index) => ({path: paths[index] ?? '', ...file}));
}
