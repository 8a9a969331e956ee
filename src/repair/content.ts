import { unfoldedBytes } from '../config/json-folds';
import type { Stored } from '../config/stored';
import type { ConfigDocument } from '../config/types';
import { hashOf } from '../platform/hash';
import type { Source } from './source';

export type Content = Pick<Stored, 'bytes' | 'hash'>;

const known = new WeakMap<ConfigDocument, Content>();

/** Of a document that was composed from `source`. It is made once, since that takes a while for a large file. */
export function contentAfter({ stored }: Source, edited: ConfigDocument): Content {
  let content = known.get(edited);
  if (!content) {
    const bytes = unfoldedBytes(edited.text, stored?.bytes ?? Buffer.alloc(0));
    content = { bytes, hash: hashOf(bytes) };
    known.set(edited, content);
  }
  return content;
}
