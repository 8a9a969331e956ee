import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { errorCode } from './problem';
import { makePrivateFolder } from './state-folder';

/** Mode and owner to keep. */
export interface Ownership {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
}

/** New content on the disk beside its file. */
export interface Draft {
  readonly file: string;
  readonly temporary: string;
  readonly content: string | Uint8Array;
  readonly like?: Ownership;
}

/** Virus scanners and other readers hold files for a moment on Windows. */
const retryDelaysMs = [10, 20, 50, 100, 200, 400, 800];
const busyCodes = new Set(['EPERM', 'EBUSY', 'EACCES']);
let writeCount = 0;

/** The caller resolves symbolic links. Without `like`, the file will be for the owner only. */
export async function writeDraft(file: string, content: string | Uint8Array, like?: Ownership): Promise<Draft> {
  const folder = makePrivateFolder(path.dirname(file));
  const temporary = path.join(folder, `.${path.basename(file)}.${process.pid}-${Date.now()}-${writeCount++}.tmp`);
  try {
    const handle = await fs.open(temporary, 'wx', 0o600);
    try {
      await handle.writeFile(content);
      if (like) await handle.chmod(like.mode);
      if (like && process.getuid?.() === 0) await handle.chown(like.uid, like.gid);
      await handle.sync();
    } finally {
      await handle.close();
    }
  } catch (error) {
    await fs.rm(temporary, { force: true });
    throw error;
  }
  return { file, temporary, content, like };
}

/** Puts a draft in its file's place, or removes it. `beforeRename` runs before each try, and may throw to call it off. */
export async function publishDraft({ file, temporary }: Draft, beforeRename?: () => void): Promise<void> {
  try {
    for (const delayMs of [...retryDelaysMs, undefined]) {
      beforeRename?.();
      try {
        return await fs.rename(temporary, file);
      } catch (error) {
        if (delayMs === undefined || !busyCodes.has(errorCode(error) ?? '')) throw error;
        await delay(delayMs);
      }
    }
  } catch (error) {
    await fs.rm(temporary, { force: true });
    throw error;
  }
}

/** Replaces a file whole or not at all, with one for the owner only. */
export async function writeAtomically(file: string, content: string | Uint8Array): Promise<void> {
  await publishDraft(await writeDraft(file, content));
}
