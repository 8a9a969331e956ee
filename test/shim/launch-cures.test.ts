import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { code, shareMatlab } from '../support/matlab';
import { writeFile } from '../support/scratch';
import { installServer } from '../support/server';
import { until } from '../support/until';
import { actions, connect, events, lastState, matlabSetUp, puppet, startShim } from './set-up';

const generic = /Failed to initialize MCP/;
const logFolders = (box) =>
  events(box, 'action').flatMap(({ action, detail }) => (action === 'log-folder' ? detail : []));
const dies = async (client, stderr) => {
  await expect(client.initialize()).rejects.toThrow(stderr);
};

describe.concurrent('at launch', () => {
  test.skipIf(process.platform === 'darwin')('a long Temp path no longer breaks the socket', async () => {
    const { box, direct, shimmed } = matlabSetUp();
    const temp = path.join(box.temp, '很长的名字'.repeat(5));
    fs.mkdirSync(temp);
    Object.assign(box.env, { TMPDIR: temp, TMP: temp, TEMP: temp });
    await dies(direct(), generic);
    await (await connect(shimmed())).close();
    const [folder] = logFolders(box);
    expect(Buffer.byteLength(folder)).toBeLessThanOrEqual(80);
    if (process.platform !== 'win32') expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
  });

  test.skipIf(process.platform === 'darwin')(
    "the user's own folder is replaced only when it fails, unseen",
    async () => {
      const { box, rootArgs, direct, shimmed } = matlabSetUp();
      await (await connect(shimmed([...rootArgs, '--log-folder', box.temp]))).close();
      expect(logFolders(box)).toEqual([]);
      const tooLong = [...rootArgs, '--log-folder', path.join(box.temp, 'x'.repeat(80))];
      await dies(direct(tooLong), generic);
      const client = await connect(shimmed(tooLong));
      expect(logFolders(box)).toHaveLength(1);
      expect(client.stderr).not.toMatch(generic);
    },
  );

  test('a socket that fails in the state folder is tried elsewhere', async () => {
    const { box, rootArgs } = matlabSetUp();
    const server = installServer(box.bin, { socketFailsUnder: [box.folder] });
    const client = await connect(startShim(box, ['--matlab', '--', server.path, ...rootArgs]));
    await client.close();
    const elsewhere = logFolders(box).at(-1);
    fs.rmSync(elsewhere, { recursive: true, force: true });
    expect(elsewhere.startsWith(box.folder)).toBe(false);
  });

  test('where no folder helps, the cause from the log file is in the error, on stderr and in the journal', async () => {
    const socketFailsUnder = [path.parse(process.cwd()).root];
    const { box, direct, shimmed } = matlabSetUp({
      server: { socketFailsUnder, socketError: 'access denied for socket file' },
    });
    const bare = direct();
    await dies(bare, generic);
    expect(bare.stderr).not.toContain('access denied');
    const client = shimmed();
    const { error } = await client.initialize();
    await client.exited;
    for (const folder of logFolders(box)) fs.rmSync(folder, { recursive: true, force: true });
    for (const text of [error.message, client.stderr])
      expect(text).toMatch(/access denied for socket file.*What to do/s);
    expect(lastState(box).fault.code).toBe('socket-blocked');
  });

  test('old log folders are cleared away, but for the last ten and those in use', async () => {
    const { box, shimmed } = matlabSetUp();
    const logs = path.join(box.state, 'logs');
    const names = [...Array(15).keys()].map((index) => `mmf-99999999-old${100 + index}`);
    const kept = [`mmf-${process.pid}-active`, 'notes'];
    for (const name of [...kept, ...names]) fs.mkdirSync(path.join(logs, name), { recursive: true });
    await connect(shimmed());
    await until(() => fs.readdirSync(logs).filter((name) => names.includes(name)).length === 10);
    expect(fs.readdirSync(logs)).toEqual(expect.arrayContaining(kept));
  });

  test.each([
    ['flags', ['--matlab-session-mode=existing', '--matlab-root', '/x', '--matlab-display-mode=desktop'], {}],
    ['an empty variable', ['--matlab-session-mode', 'existing'], { MW_MCP_SERVER_INITIAL_WORKING_FOLDER: '' }],
    ['a mode given by variable', ['--matlab-root=/x'], { MW_MCP_SERVER_MATLAB_SESSION_MODE: 'existing' }],
  ])('a clash with mode "existing" through %s is settled, and the mode kept', async (_, args, env) => {
    const { box, direct, shimmed } = matlabSetUp({ env });
    const shared = await shareMatlab(box);
    await dies(direct(args), /not compatible/);
    const client = await connect(shimmed(args));
    await client.evaluate(code.print('here'));
    expect(shared.evaluated().join()).toContain('here');
    await until(() => lastState(box).matlab?.kind === 'shared');
  });

  test.skipIf(process.platform === 'win32')('a large request reaches the second try of a start whole', async () => {
    const { box } = matlabSetUp();
    const refusal = '[ $# = 0 ] || { head -n 1 >/dev/null; echo "what is $1?" >&2; exit 2; }';
    const script = writeFile(path.join(box.bin, 'start'), `#!/bin/sh\n${refusal}\nexec ${puppet.join(' ')}\n`, 0o755);
    const params = { text: 'x'.repeat(1_000_000) };
    const { result } = await startShim(box, ['--matlab', '--', script]).request('echo', params);
    expect(JSON.parse(result.line).params).toEqual(params);
    await until(() => actions(box).includes('server-retried'));
  });

  test('an old server is not given flags that it lacks, ours or the user’s', async () => {
    const { server, rootArgs, direct, shimmed } = matlabSetUp({ server: { version: '0.1.0' } });
    const args = [...rootArgs, '--matlab-display-mode', 'desktop', '--matlab-session-mode=new'];
    await dies(direct(args), /unknown flag/);
    await connect(shimmed(args));
    expect(server.starts().at(-1).args).toEqual(rootArgs);
  });

  test.each([
    ['mode "existing" on a server without modes', '0.7.0', '--matlab-session-mode=existing', 'flag-unknown'],
    ['a misspelt flag', '0.11.1', '--matlab-rot=/x', 'flag-unknown'],
    ['a wrong value', '0.9.0', '--matlab-session-mode=auto', 'flag-invalid'],
    ['a missing extension file', '0.11.1', '--extension-file=/gone.json', 'extension-file-unreadable'],
  ])('%s is named, not dropped', async (_, version, flag, fault) => {
    const client = matlabSetUp({ server: { version } }).shimmed([flag]);
    expect((await client.initialize()).error.data.fault.code).toBe(fault);
    expect((await client.exited).code).toBe(1);
  });

  test.skipIf(process.platform === 'win32')("a script that takes no options is not given the shim's", async () => {
    const { box, server } = matlabSetUp();
    const refusal = '[ $# = 0 ] || { echo "what is $1?" >&2; exit 2; }';
    const script = writeFile(path.join(box.bin, 'start'), `#!/bin/sh\n${refusal}\nexec ${server.path}\n`, 0o755);
    expect((await startShim(box, ['--matlab', '--', script]).initialize()).result).toBeDefined();
  });

  test.skipIf(process.platform === 'win32')('stripped variables reach MATLAB again', async () => {
    const { box, matlab, direct, shimmed } = matlabSetUp();
    box.env.MATLAB_MCP_FIX_HOME = box.state;
    delete box.env.PATH;
    for (const start of [direct, shimmed]) await (await connect(start())).evaluate('x = 1');
    expect(matlab.launches().map(({ env }) => env.PATH)).toEqual([undefined, expect.stringContaining('/usr/bin')]);
  });
});
