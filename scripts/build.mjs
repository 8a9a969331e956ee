// Writes the self-contained bundles to dist/. Names on the command line pick some of them.
import fs from 'node:fs';
import path from 'node:path';
import { bundle, root } from './bundle.mjs';
import { thirdPartyNotices } from './notices.mjs';

const { version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
const banners = {
  extension: '',
  // The installer reads this line, so that it never replaces a newer shim.
  shim: `// matlab-mcp-fix shim ${version}\n`,
  cli: '#!/usr/bin/env node\n',
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(banners);
fs.mkdirSync(path.join(root, 'dist'), { recursive: true });
const inputs = [];
for (const name of names) {
  const text = banners[name] + (await bundle(`src/${name}/main.ts`, inputs));
  // A running test never sees half a bundle.
  const file = path.join(root, 'dist', `${name}.js`);
  fs.writeFileSync(`${file}.${process.pid}`, text, { mode: 0o755 });
  fs.renameSync(`${file}.${process.pid}`, file);
}
if (names.length === Object.keys(banners).length) {
  fs.writeFileSync(path.join(root, 'dist/THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(root, inputs));
}
