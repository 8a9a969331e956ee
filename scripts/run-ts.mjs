// Runs a TypeScript file, which Node 20 cannot do alone. The bundle sits two folders deep, like test/*/ files.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { build } from 'esbuild';
import { scriptOptions } from './script-options.mjs';

const [entry, ...args] = process.argv.slice(2);
const outfile = path.join(import.meta.dirname, '../.cache/run', `${entry.replace(/\W/g, '-')}.mjs`);
await build({ entryPoints: [entry], outfile, ...scriptOptions });
process.exit(spawnSync(process.execPath, [outfile, ...args], { stdio: 'inherit' }).status ?? 1);
