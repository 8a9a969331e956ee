import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch';
import { until } from '../support/until';
import { events, journalFiles, journalText, puppet, startShim } from './set-up';

async function exchange(box, params, args = []) {
  const client = startShim(box, ['--client=cursor', '--', ...puppet, ...args]);
  await client.request('echo', params, 'a');
  await client.request('stderr', { text: `${params.text}\n` });
  await client.close();
  return events(box, 'message');
}

describe.concurrent('the journal', () => {
  test('holds each message with direction, id and duration, for the owner only', async () => {
    const box = scratch();
    const [request, answer] = await exchange(box, { text: '你好' });
    expect(events(box, 'start')).toMatchObject([{ format: 1, clientId: 'cursor', command: puppet, cwd: box.project }]);
    expect(request).toMatchObject({ from: 'client', to: 'server', kind: 'request', id: 'a', method: 'echo' });
    expect(JSON.parse(request.body).params).toEqual({ text: '你好' });
    expect(answer).toMatchObject({
      from: 'server',
      to: 'client',
      id: 'a',
      method: 'echo',
      durationMs: answer.at - request.at,
    });
    if (process.platform === 'win32') return;
    expect([box.state, journalFiles(box)[0]].map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  test('holds no secret from a message, stderr, an argument or the environment', async () => {
    const box = scratch({ SERVICE_TOKEN: 'from-the-environment', HARMLESS: 'not-a-secret-but-private' });
    const text = "password = 'hunter2'; disp from-the-environment";
    await exchange(box, { text, apiKey: 'in-a-member', straddles: `${'x'.repeat(3920)} sk-${'q'.repeat(200)}` }, [
      '--token',
      'in-an-argument',
    ]);
    expect(journalText(box)).not.toMatch(/hunter2|from-the-env|in-a-member|in-an-argument|not-a-secret|sk-q/);
    expect(events(box, 'stderr')[0].text).toBe("password = '[masked]'; disp [masked]");
  });

  test('cuts bodies at 4 KB, unless MCP_DEBUG is on', async () => {
    const params = { text: 'x'.repeat(1_000_000) };
    const [cut] = await exchange(scratch(), params);
    expect([cut.body.length, cut.cut, cut.bytes > 1_000_000]).toEqual([4096, true, true]);
    const [whole] = await exchange(scratch({ MCP_DEBUG: 'true' }), params);
    expect([JSON.parse(whole.body).params, whole.cut]).toEqual([params, undefined]);
  });

  test('keeps metadata only when the editor says so', async () => {
    const box = scratch({ MCP_DEBUG: 'true' });
    box.write(path.join(box.state, 'editor.json'), { format: 1, metadataOnly: true });
    expect(await exchange(box, { text: 'private words' })).toHaveLength(4);
    await startShim(box, ['--', ...puppet]).request('exit', { code: 1, stderr: 'private words' });
    await until(() => events(box, 'fault').length > 0);
    expect(journalText(box)).not.toContain('private words');
  });

  test('makes room by deleting the oldest journals, but never that of a live shim', async () => {
    const box = scratch();
    const old = [process.pid, 99999991, 99999992, 99999993].map((pid, index) => {
      const file = box.write(path.join(box.state, 'journals', `${1000 + index}-${pid}.000000.jsonl`), '');
      fs.truncateSync(file, 20_000_000);
      fs.utimesSync(file, 1000 + index, 1000 + index);
      return file;
    });
    await startShim(box, ['--', ...puppet]).initialize();
    await until(() => !fs.existsSync(old[2]));
    expect(old.map((file) => fs.existsSync(file))).toEqual([true, false, false, true]);
  });
});
