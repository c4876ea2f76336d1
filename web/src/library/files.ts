// Finds the files of games among what the reader has picked or dropped.
import {unzipSync} from 'fflate';

export const MOST_GAME_BYTES = 8 << 20;
const MOST_UNPACKED_BYTES = 1 << 30;

/** In a folder, hidden files and kiai's reviews of the other games are left out. */
export const isNamedAsGame = (path: string) =>
  /\.(sgfs?|mgt|gib|ngf|ug[fi])$/i.test(path) && !/(^|\/)(\.|__MACOSX)|\.kiai\.sgf$/i.test(path);

export async function unpacked(file: File): Promise<File[]> {
  if (!/\.zip$/i.test(file.name)) return [file];
  let bytes = 0;
  const files = unzipSync(new Uint8Array(await file.arrayBuffer()), {
    filter({name, originalSize}) {
      if (!isNamedAsGame(name)) return false;
      bytes += originalSize;
      if (bytes > MOST_UNPACKED_BYTES) throw new Error('it unpacks to over 1 GiB; add it in parts');
      return true;
    },
  });
  return Object.entries(files).map(
    ([name, content]) => new File([content as Uint8Array<ArrayBuffer>], name),
  );
}

async function filesBelow(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    if (!isNamedAsGame(entry.fullPath)) return [];
    return [
      await new Promise<File>((resolve, reject) =>
        (entry as FileSystemFileEntry).file(resolve, reject),
      ),
    ];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[][] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (entries.length === 0) return files.flat();
    for (const inner of entries) files.push(await filesBelow(inner));
  }
}

export async function droppedFiles({items}: DataTransfer): Promise<File[]> {
  const lists = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesBelow(entry) : [item.getAsFile() ?? []].flat();
  });
  return (await Promise.all(lists)).flat();
}
