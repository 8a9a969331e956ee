/**
 * Where a scan stands inside a JSON string. Each state is also a shift: a byte's row, shifted by the present state,
 * has the next state in its low five bits. So a step has no branch, and costs the same for any text.
 */
export const inText = 0;
const afterBackslash = 5;
const hexStates = [10, 15, 20, 25] as const;
/** At the closing quote or a fault. Every row is negative, so this state is never left. */
const stopped = 31;

/** Most strings are keys, which end before a longer stride would pay. */
const shortBytes = 24;
/** After an escape more are likely, so this much is stepped through before plain text is looked for again. */
const stretchBytes = 256;

const rows = new Int32Array(256).fill(-1);
function allow(from: number, bytes: Iterable<number>, to: number): void {
  for (const byte of bytes) rows[byte] = ((rows[byte] as number) & ~(31 << from)) | (to << from);
}
allow(inText, rows.keys(), inText);
allow(inText, [...Array(32).keys(), 0x22], stopped);
allow(inText, Buffer.from('\\'), afterBackslash);
allow(afterBackslash, Buffer.from('"\\/bfnrt'), inText);
allow(afterBackslash, Buffer.from('u'), hexStates[0]);
for (const [index, state] of hexStates.entries()) {
  allow(state, Buffer.from('0123456789abcdefABCDEF'), hexStates[index + 1] ?? inText);
}

/** Not zero if `word` has a quote, a backslash or a control character. */
function specialBytes(word: number): number {
  return (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & -0x7f7f7f80;
}

function afterWord(word: number, state: number): number {
  const first = (rows[word & 255] as number) >> state;
  const second = (rows[(word >> 8) & 255] as number) >> first;
  const third = (rows[(word >> 16) & 255] as number) >> second;
  return (rows[word >>> 24] as number) >> third;
}

function skipPlainText(view: DataView, start: number): number {
  const last = view.byteLength - 16;
  let at = start;
  while (
    at <= last &&
    (specialBytes(view.getInt32(at, true)) |
      specialBytes(view.getInt32(at + 4, true)) |
      specialBytes(view.getInt32(at + 8, true)) |
      specialBytes(view.getInt32(at + 12, true))) ===
      0
  ) {
    at += 16;
  }
  return at;
}

/** Checks the inside of JSON strings, which may span chunks. */
export class StringScanner {
  state = inText;

  /** Moves on to the first byte that cannot be inside the string, or to the end of the chunk. */
  skip(chunk: Buffer, view: DataView, start: number): number {
    let at = this.#stepBytes(chunk, start, start + shortBytes);
    if (at < start + shortBytes) return at;
    for (let end = at; at === end; ) {
      if (this.state === inText) at = skipPlainText(view, at);
      end = at + stretchBytes;
      at = this.#stepWords(view, at, end);
    }
    return this.#stepBytes(chunk, at, chunk.length);
  }

  #stepBytes(chunk: Buffer, start: number, end: number): number {
    let { state } = this;
    let at = start;
    for (const stop = Math.min(end, chunk.length); at < stop; at++) {
      const next = ((rows[chunk[at] as number] as number) >> state) & 31;
      if (next === stopped) break;
      state = next;
    }
    this.state = state;
    return at;
  }

  #stepWords(view: DataView, start: number, end: number): number {
    let { state } = this;
    let at = start;
    for (const last = Math.min(end, view.byteLength) - 8; at <= last; at += 8) {
      const next = afterWord(view.getInt32(at + 4, true), afterWord(view.getInt32(at, true), state)) & 31;
      if (next === stopped) break;
      state = next;
    }
    this.state = state;
    return at;
  }
}
