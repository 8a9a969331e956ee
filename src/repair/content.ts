import { createHash } from 'node:crypto';
import { unfoldedBytes } from '../config/json-folds';
import type { ConfigDocument } from '../config/types';
import type { Source } from './source';

export interface Content {
  readonly bytes: Buffer;
  readonly hash: string;
}

const known = new WeakMap<object, Content>();

export function hashOf(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}

/** Made once for each holder, since that takes a while for a large file. */
function remembered(holder: object, makeBytes: () => Buffer): Content {
  const bytes = known.get(holder)?.bytes ?? makeBytes();
  const content = known.get(holder) ?? { bytes, hash: hashOf(bytes) };
  known.set(holder, content);
  return content;
}

/** Undefined stands for no file. */
export function contentBefore({ stored }: Source): Content | undefined {
  return stored && remembered(stored, () => stored.bytes);
}

/** `edited` was composed from `source`. */
export function contentAfter({ stored }: Source, edited: ConfigDocument): Content {
  return remembered(edited, () => (stored ? unfoldedBytes(edited.text, stored.bytes) : Buffer.from(edited.text)));
}
