import fc from 'fast-check';

export const word = fc.oneof(
  fc.constantFrom(
    '--',
    '--matlab-root',
    'D:\\Program Files\\MATLAB',
    '张三',
    'a,b',
    '// no',
    '# no',
    '"]}',
    "it's",
    '',
  ),
  fc.string({ unit: 'grapheme', maxLength: 5 }),
);
export const variables = fc.dictionary(fc.constantFrom('A', 'B', 'WINDIR', 'a b', 'x.y'), word, {
  maxKeys: 3,
  noNullPrototype: true,
});
export const fields = fc.record({ command: word, args: fc.array(word, { maxLength: 5 }), env: variables });

const entry = fc.record(
  { type: fc.constant('stdio'), command: word, args: fc.array(word, { maxLength: 4 }), env: variables, x: fc.nat(9) },
  { requiredKeys: ['command'], noNullPrototype: true },
);
const servers = fc.record(
  { first: entry, matlab: entry, 'a.b': entry },
  { requiredKeys: ['matlab'], noNullPrototype: true },
);
const dice = fc.infiniteStream(fc.nat(1000)).map(
  (stream) =>
    <T>(...options: T[]) =>
      options[stream.next().value % options.length]!,
);
type Pick = <T>(...options: T[]) => T;

function shuffled<T>(items: T[], pick: Pick): T[] {
  const result: T[] = [];
  for (const item of items) result.splice(pick(0, result.length), 0, item);
  return result;
}

/** A list in one of the ways people write them. Every comment is numbered, so that a lost one shows. */
function list(open: string, items: string[], close: string, pick: Pick, style: Style, indent: string): string {
  const remark = (form: string) =>
    style.comments && pick(true, false, false) ? form.replace('N', `note${style.count++};`) : '';
  const [line, block] = style.toml ? [' # N, "]', ''] : [' // N, "]', '/* N, */'];
  const trailing = style.trailing && items.length > 0 ? pick(',', '') : '';
  const comma = (index: number) => (index < items.length - 1 ? ',' : trailing);
  const layout = style.toml && open === '{' ? 'inline' : pick(...style.layouts);
  if (layout === 'inline') {
    const [pad, space] = [pick('', ' '), pick('', ' ')];
    return (
      open + pad + items.map((item, at) => remark(block) + item + remark(block) + comma(at)).join(space) + pad + close
    );
  }
  const lines = items.map((item, at) => {
    const above = remark(`\n${indent}${style.unit}${line.trim()}`);
    const start = layout === 'ragged' && at > 0 && !above && pick(true, false) ? ' ' : `\n${indent}${style.unit}`;
    return above + start + item + comma(at) + (layout === 'lines' ? remark(line) : '');
  });
  const ending = layout === 'ragged' && items.length > 0 ? pick('', `\n${indent}`) : `\n${indent}`;
  return open + (layout === 'lines' ? remark(line) : '') + lines.join('') + ending + close;
}

interface Style {
  toml: boolean;
  /** Otherwise strings have \u escapes in JSON and single quotes in TOML. */
  plain: boolean;
  comments: boolean;
  trailing: boolean;
  layouts: string[];
  unit: string;
  count: number;
}

function styleOf(pick: Pick, toml: boolean, strict: boolean): Style {
  const layouts = pick(['lines'], ['inline'], ['lines', 'inline', 'ragged']);
  return {
    toml,
    plain: pick(true, false),
    comments: !strict && pick(true, false),
    trailing: !strict && pick(true, false),
    layouts,
    unit: pick('  ', '\t', '    '),
    count: 0,
  };
}

function saved(text: string, pick: Pick): string {
  return pick('', '', '\uFEFF') + (text + pick('', '\n')).replaceAll('\n', pick('\n', '\r\n'));
}

function json(value: any, pick: Pick, style: Style, indent = ''): string {
  if (typeof value === 'string')
    return style.plain ? JSON.stringify(value) : JSON.stringify(value).replace('张', '\\u5f20');
  if (typeof value !== 'object') return String(value);
  const inner = indent + style.unit;
  if (Array.isArray(value))
    return list(
      '[',
      value.map((item) => json(item, pick, style, inner)),
      ']',
      pick,
      style,
      indent,
    );
  const members = shuffled(Object.entries(value), pick).flatMap(([key, item]) => [
    ...(pick(...Array(9).fill(false), true) ? [`${JSON.stringify(key)}: "an earlier duplicate"`] : []),
    `${JSON.stringify(key)}:${pick(' ', '')}${json(item, pick, style, inner)}`,
  ]);
  return list('{', members, '}', pick, style, indent);
}

export const jsonConfig = (strict = false) =>
  fc.tuple(servers, fc.boolean(), dice).map(([mcpServers, more, pick]) => {
    const others = more ? { theme: 'dark', history: [{ a: [1, 2] }], tips: { seen: true } } : {};
    return saved(json({ ...others, mcpServers }, pick, styleOf(pick, false, strict)), pick);
  });

const bulk = fc.record({ history: fc.array(fc.record({ display: word }), { maxLength: 3 }), 张三: word, n: fc.nat() });
const project = fc.oneof(
  bulk,
  fc.tuple(bulk, servers).map(([rest, mcpServers]) => ({ ...rest, mcpServers })),
);

/** Like ~/.claude.json: servers at the top and in some projects, among much else. */
export const bulkyConfig = fc
  .tuple(bulk, servers, fc.dictionary(fc.constantFrom('/a', '/b', 'D:/项目'), project), fc.boolean(), dice)
  .map(([rest, mcpServers, projects, strict, pick]) =>
    saved(json({ ...rest, mcpServers, projects }, pick, styleOf(pick, false, strict)), pick),
  );

const tomlKey = (keys: string[]) => keys.map((key) => (/^\w+$/.test(key) ? key : `"${key}"`)).join('.');
const isTable = (value: any) => typeof value === 'object' && !Array.isArray(value);

function tomlValue(value: any, pick: Pick, style: Style): string {
  if (typeof value === 'number') return String(value);
  if (typeof value === 'string') return style.plain || value.includes("'") ? JSON.stringify(value) : `'${value}'`;
  if (Array.isArray(value))
    return list(
      '[',
      value.map((item) => tomlValue(item, pick, style)),
      ']',
      pick,
      style,
      '',
    );
  return list('{', tomlPairs(value, [], pick, style), '}', pick, { ...style, trailing: false }, '');
}

function tomlPairs(table: any, prefix: string[], pick: Pick, style: Style): string[] {
  return shuffled(Object.entries<any>(table), pick).flatMap(([key, value]) =>
    isTable(value) && Object.keys(value).length > 0 && pick(true, false)
      ? tomlPairs(value, [...prefix, key], pick, style)
      : [`${tomlKey([...prefix, key])} = ${tomlValue(value, pick, style)}`],
  );
}

function tomlTable(table: any, path: string[], pick: Pick, style: Style): string[] {
  const headed = Object.keys(table).filter((key) => isTable(table[key]) && pick(true, true, false));
  const rest = Object.fromEntries(Object.entries(table).filter(([key]) => !headed.includes(key)));
  const remark = () => (style.comments ? pick('', '', ` # note${style.count++};`, `\n# note${style.count++};`) : '');
  const pairs = tomlPairs(rest, [], pick, style);
  const implied = path.length === 0 || (pairs.length === 0 && headed.length > 0 && pick(true, false));
  return [
    ...[...(implied ? [] : [`${pick('\n', '')}[${tomlKey(path)}]`]), ...pairs].map((line) => line + remark()),
    ...headed.flatMap((key) => tomlTable(table[key], [...path, key], pick, style)),
  ];
}

export const tomlConfig = fc.tuple(servers, fc.boolean(), dice).map(([map, more, pick]) => {
  const config = more ? { model: 'o3', mcp_servers: map, features: { x: 1 } } : { mcp_servers: map };
  return saved(tomlTable(config, [], pick, styleOf(pick, true, false)).join('\n'), pick);
});
