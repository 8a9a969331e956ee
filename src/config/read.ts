import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { t } from '../platform/language';
import { attempt, errorCode, errorMessage, fail, type Problem, type Result, succeed } from '../platform/problem';
import { clientById, otherClient } from './clients';
import { chooseServerParts, entriesIn, membersOf, readEntries, serverMaps } from './entries';
import { foldedText, unfoldedPositions } from './json-folds';
import { jsonSyntax } from './json-syntax';
import { lineEnd, lineStart, memberAt, type Node, type ObjectNode, positionFinder, type Syntax } from './syntax';
import { backslashFault, SyntaxFault } from './syntax-fault';
import { tomlSyntax } from './toml-syntax';
import type { ConfigDocument, ConfigFile, Liberty, Position } from './types';

const maxMegabytes = 100;
/** Folding pays from about this size of a file, and of a run of members in it. */
const minFolded = { fileBytes: 64 * 1024, runBytes: 256 };

export interface Stored {
  readonly bytes: Buffer;
  /** With its BOM. That of a large JSON file has folds. */
  readonly text: string;
}

function tooLarge(file: string): Result<never> {
  return fail({
    code: 'config-too-large',
    cause: t('The file is larger than {0} MB, so it was left alone.', maxMegabytes),
    remedy: t('Check that this is the right file, and remove what it no longer needs.'),
    file,
  });
}

export function unknownForm(file: string): Problem {
  return {
    code: 'config-unknown-form',
    cause: t('The file lists its servers in a form that cannot be edited here, so it was left alone.'),
    remedy: t('Pass a new JSON file with --config, then copy the command and arguments from there.'),
    file,
  };
}

function unreadable(file: string, cause: string): Result<never> {
  return fail({ code: 'config-unreadable', cause, remedy: t('Check the path and its permissions.'), file });
}

function readBytes(file: string): Result<Buffer | undefined> {
  try {
    const stats = fs.statSync(file);
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) return unreadable(file, t('This is a folder or a device, not a file.'));
    return stats.size > maxMegabytes << 20 ? tooLarge(file) : succeed(fs.readFileSync(file));
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') return unreadable(file, t('The file cannot be read: {0}', errorMessage(error)));
    const target = attempt(() => fs.readlinkSync(file));
    return target === undefined
      ? succeed(undefined)
      : unreadable(file, t('This is a link to {0}, which is gone.', target));
  }
}

/** Undefined if there is no such file. */
export function readStored({ path: file, format }: ConfigFile): Result<Stored | undefined> {
  const read = readBytes(file);
  if (!read.ok) return read;
  const bytes = read.value;
  if (!bytes) return succeed(undefined);
  // UTF-16 with no BOM passes as UTF-8, with a zero in every other byte.
  if (isUtf8(bytes) && !bytes.subarray(0, 2).includes(0)) {
    const folds = format === 'json' && bytes.length >= minFolded.fileBytes;
    return succeed({ bytes, text: folds ? foldedText(bytes, minFolded.runBytes) : bytes.toString() });
  }
  return fail({
    code: 'config-not-utf8',
    cause: t('The file is not saved as UTF-8 (it may be UTF-16 or GBK), so it was left alone.'),
    remedy: t('Open it in an editor and save it with the encoding UTF-8.'),
    file,
  });
}

/** False only if the file surely has no MATLAB entry. Much cheaper than parsing it. */
export function mentionsMatlab(file: ConfigFile): boolean {
  const read = readBytes(file.path);
  if (!read.ok) return true;
  // Windows PowerShell saves UTF-16, which no client reads.
  const words = ['matlab', 'MATLAB', 'Matlab', 'MatLab', 'imulink', Buffer.from('matlab', 'utf16le')];
  return words.some((word) => read.value?.includes(word));
}

/** A file that does not exist reads as an empty document. */
export function readConfig(file: ConfigFile): Result<ConfigDocument> {
  const stored = readStored(file);
  return stored.ok ? parseConfig(file, stored.value?.text ?? '') : stored;
}

export function parseConfig(given: ConfigFile, text: string): Result<ConfigDocument> {
  if (/\.ya?ml$/i.test(given.path)) return fail(unknownForm(given.path));
  const positionOf = unfoldedPositions(text, positionFinder(text));
  try {
    const syntax = given.format === 'toml' ? tomlSyntax(text) : jsonSyntax(text, chooseServerParts);
    const file = given.client === otherClient ? byShape(given, syntax.root) : given;
    return succeed({
      file,
      text,
      entries: readEntries(file, text, syntax.root, positionOf),
      names: [...membersOf(memberAt(syntax.root, file.mapPath)?.node).keys()],
      rejections: rejections(file, syntax, positionOf),
      syntax,
    });
  } catch (error) {
    if (!(error instanceof SyntaxFault)) throw error;
    const fault = error.code === 'config-syntax' ? (escapedQuoteBefore(text, error.offset) ?? error) : error;
    const remedy =
      fault.code === 'config-single-backslash'
        ? t('Double each backslash, or run "Fix MATLAB MCP", which does so for Windows paths.')
        : t('Correct the file at that place and try again. It was left alone.');
    return fail({ code: fault.code, cause: fault.message, remedy, file: given.path, ...positionOf(fault.offset) });
  }
}

/** A path such as "D:\tools\" swallows its closing quote, and the parser stumbles only later in the line. */
function escapedQuoteBefore(text: string, offset: number): SyntaxFault | undefined {
  const start = Math.max(lineStart(text, offset), offset - 1000);
  const found = /[A-Za-z]:\\[^"]*(?<!\\)\\"\s*([,\]}]|$)/.exec(
    text.slice(start, Math.min(lineEnd(text, offset), offset + 1000)),
  );
  return found ? backslashFault(start + found.index + 2) : undefined;
}

/** Finds the client of an unknown file by the key that holds its servers. */
function byShape(file: ConfigFile, root: ObjectNode): ConfigFile {
  const nodeAt = ({ path }: (typeof serverMaps)[number]): Node | undefined => memberAt(root, path)?.node;
  const toml = file.format === 'toml';
  const map =
    serverMaps.find((one) => entriesIn(nodeAt(one), one.path).length > 0) ??
    serverMaps.find((one) => (toml ? one.clientId === 'codex' : nodeAt(one)?.kind === 'object'));
  const likely = clientById(map?.clientId ?? '') ?? otherClient;
  // Other programs have OpenCode's key, but not its command in one array.
  const otherShape = likely.commandArray && map && entriesIn(nodeAt(map), map.path).some(({ shape }) => shape.args);
  const client = toml === (likely.id === 'codex') && !otherShape ? likely : otherClient;
  const mapPath = map?.path ?? client.mapPath;
  return { ...file, client, readers: [client], mapPath, perProject: true, variables: client.variables };
}

function rejections(file: ConfigFile, { liberties }: Syntax, positionOf: (offset: number) => Position): Problem[] {
  const texts: Record<Liberty, (client: string) => Pick<Problem, 'cause' | 'remedy'>> = {
    comments: (client) => ({
      cause: t('{0} cannot read a file that has comments.', client),
      remedy: t('Remove the comments.'),
    }),
    'trailing-commas': (client) => ({
      cause: t('{0} cannot read a file that has a comma before a closing bracket.', client),
      remedy: t('Remove that comma.'),
    }),
    bom: (client) => ({
      cause: t('{0} cannot read a file that starts with a byte order mark.', client),
      remedy: t('Save the file as "UTF-8", not "UTF-8 with BOM".'),
    }),
  };
  return (Object.entries(liberties) as [Liberty, number][]).flatMap(([liberty, offset]) => {
    const client = file.readers.find(({ rejects }) => rejects?.includes(liberty));
    if (!client) return [];
    return [
      { code: `config-rejected-${liberty}`, ...texts[liberty](client.name), file: file.path, ...positionOf(offset) },
    ];
  });
}
