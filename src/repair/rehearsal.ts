import fs from 'node:fs/promises';
import { isLargeFile } from '../config/stored';
import { type Draft, writeDraft } from '../platform/atomic-write';
import type { Host } from '../platform/host';
import { realPath } from '../platform/locate';
import { type Backup, backupPath, removeBackup, saveBackup } from './backups';
import { compose } from './compose';
import { contentAfter } from './content';
import { writeObstacle } from './file-state';
import type { Step } from './plan';
import type { Source } from './source';

/** Written ahead of a commit and without the lock, so the commit checks that each still fits. */
export interface Rehearsal {
  readonly backup?: Backup;
  readonly draft?: Draft;
}

/** Does the slow part of a commit, and leaves the config as it is. What fails here fails again there, and is told then. */
export async function rehearse(host: Host, source: Source, steps: readonly Step[]): Promise<Rehearsal> {
  const { file } = source.document;
  const composed = compose(source, steps);
  const [before, after] = [source.stored, composed.ok ? contentAfter(source, composed.value) : undefined];
  if (!before || !after || after.hash === before.hash || writeObstacle(file.path)) return {};
  // A kill would leave the draft beside the config, so only a large file has one this early.
  const drafting = async (): Promise<Draft | undefined> =>
    isLargeFile(file) ? writeDraft(await realPath(file.path), after.bytes, await fs.stat(file.path)) : undefined;
  const [backup, draft] = await Promise.all([
    saveBackup(host, file.path, before).catch(() => undefined),
    drafting().catch(() => undefined),
  ]);
  return { backup, draft };
}

/** Removes what the commit has not used. `keptBackup` is the path that it reports. */
export async function clearRehearsal(host: Host, { backup, draft }: Rehearsal, keptBackup?: string): Promise<void> {
  if (backup && backupPath(host, backup) !== keptBackup) await removeBackup(host, backup);
  if (draft) await fs.rm(draft.temporary).catch(() => undefined);
}
