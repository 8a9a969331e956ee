import { createHash } from 'node:crypto';

/** SHA-256, in hex. */
export function hashOf(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}
