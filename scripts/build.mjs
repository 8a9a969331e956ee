// Writes the self-contained bundles to dist/. Names on the command line pick some of them.
import fs from 'node:fs';
import path from 'node:path';
import { bundleInParts, root, wholeBundle } from './bundle.mjs';
import { thirdPartyNotices } from './notices.mjs';

const { version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
const bundles = {
  extension: { banner: '', bundle: bundleInParts },
  // The installer reads this line, so that it never replaces a newer shim. Each start uses nearly all of its code.
  shim: { banner: `// matlab-mcp-fix shim ${version}\n`, bundle: wholeBundle },
  cli: { banner: '#!/usr/bin/env node\n', bundle: bundleInParts },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(bundles);
fs.mkdirSync(path.join(root, 'dist'), { recursive: true });
const inputs = [];
for (const name of names) {
  const { banner, bundle } = bundles[name];
  // A running test never sees half a bundle.
  const file = path.join(root, 'dist', `${name}.js`);
  fs.writeFileSync(`${file}.${process.pid}`, banner + (await bundle(`src/${name}/main.ts`, inputs)), { mode: 0o755 });
  fs.renameSync(`${file}.${process.pid}`, file);
}
if (names.length === Object.keys(bundles).length) {
  fs.writeFileSync(path.join(root, 'dist/THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(root, inputs));
}
