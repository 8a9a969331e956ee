// Turns an entry point into the text of one self-contained file.
import fs from 'node:fs';
import path from 'node:path';
import { build, transform } from 'esbuild';

export const root = path.join(import.meta.dirname, '..');
const language = { platform: 'node', target: 'node18.17', minify: true };

/** As one string, the table costs nothing at start-up. The l10n library parses it if it is needed. */
const translationsAsText = {
  name: 'translations-as-text',
  setup: ({ onLoad }) =>
    onLoad({ filter: /bundle\.l10n\..*\.json$/ }, (file) => ({
      contents: JSON.stringify(JSON.parse(fs.readFileSync(file.path, 'utf8'))),
      loader: 'text',
    })),
};

/** esbuild copies all members of an external module for each file that imports it whole. Through this, all share one. */
const sharedExternals = {
  name: 'shared-externals',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(vscode|node:(fs|fs\/promises|os|path))$/ }, ({ path, kind, namespace }) =>
      kind === 'import-statement' && namespace === 'file' ? { path, namespace: 'shared' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'shared' }, ({ path }) => ({
      contents: path === 'vscode' ? `export * from '${path}'` : `export default require('${path}')`,
    }));
  },
};

/** `inputs` gathers the files that went in. */
async function compile(inputs, { plugins = [], ...options }) {
  const { outputFiles, metafile } = await build({
    ...language,
    absWorkingDir: root,
    bundle: true,
    plugins: [translationsAsText, ...plugins],
    external: ['vscode'],
    // jsonc-parser's default UMD entry bundles, then fails at load.
    mainFields: ['module', 'main'],
    write: false,
    metafile: true,
    ...options,
  });
  inputs.push(...Object.keys(metafile.inputs));
  return outputFiles;
}

/** What the source gets by `import()` or `require()` becomes a part, for src/platform/parts.ts to compile on first use. */
export async function bundle(entry, inputs) {
  const parts = {};
  const requiredParts = {
    name: 'required-parts',
    setup: ({ onResolve }) =>
      onResolve({ filter: /./, namespace: 'file' }, async ({ path: name, kind, importer, resolveDir }) => {
        if (kind !== 'require-call' || !importer.startsWith(path.join(root, 'src'))) return undefined;
        const contents = `module.exports = require(${JSON.stringify(name)})`;
        const [{ text }] = await compile(inputs, { stdin: { contents, resolveDir } });
        parts[name] = text;
        return { path: name, external: true };
      }),
  };
  // esbuild splits only ES modules.
  const split = { format: 'esm', splitting: true, outdir: 'dist', plugins: [sharedExternals, requiredParts] };
  for (const { path: file, text } of await compile(inputs, { entryPoints: [entry], ...split })) {
    const { code } = await transform(text, { ...language, format: 'cjs', supported: { 'dynamic-import': false } });
    parts[`./${path.basename(file)}`] = `"use strict";${code}`;
  }
  const sorted = JSON.stringify(parts, Object.keys(parts).sort());
  const contents = `import { runParts } from './src/platform/parts'; module.exports = runParts(${sorted}, './main.js')`;
  // V8 reads a template at half the speed of a quoted string.
  const supported = { 'template-literal': false };
  const [{ text }] = await compile(inputs, { stdin: { contents, resolveDir: root }, supported });
  return text;
}
