import { compileFunction } from 'node:vm';

/**
 * Runs a bundle that holds its CommonJS parts as text, and returns the exports of `entry`.
 * V8 reads a string six times faster than code, so a part costs next to nothing until it is required.
 */
export function runParts(parts: Readonly<Record<string, string>>, entry: string): unknown {
  const loaded = new Map<string, { exports: unknown }>();
  function load(name: string): unknown {
    const code = parts[name];
    if (code === undefined) return require(name);
    const known = loaded.get(name);
    if (known) return known.exports;
    const module = { exports: {} };
    const run = compileFunction(code, ['module', 'exports', 'require', '__dirname'], {
      filename: `${__filename}#${name}`,
    });
    run(module, module.exports, load, __dirname);
    loaded.set(name, module);
    return module.exports;
  }
  return load(entry);
}
