import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Host } from '../platform/host';
import { attempt } from '../platform/problem';
import { settlesWithin } from '../platform/waiting';
import { killWindowsTree } from '../platform/windows-programs';

const signalGraceMs = 2000;

/**
 * Closes the server's input, then asks, then forces. The child must lead its own process group (not on Windows),
 * since behind a shim, `npx` or a `.cmd` file the server is a grandchild.
 */
export async function stopServer(
  host: Host,
  child: ChildProcessWithoutNullStreams,
  closed: Promise<unknown>,
  graceMs: number,
): Promise<void> {
  const { pid } = child;
  child.stdin.end();
  if (pid === undefined) return;
  const signalGroup = (signal: NodeJS.Signals): unknown => attempt(() => process.kill(-pid, signal));
  const ended = await settlesWithin(closed, graceMs);
  if (host.platform !== 'win32') {
    // Also after a good end: a helper that it started may be left.
    signalGroup('SIGTERM');
    if (ended || (await settlesWithin(closed, signalGraceMs))) return;
    signalGroup('SIGKILL');
  } else if (child.exitCode === null) {
    await killWindowsTree(host, pid);
    child.kill();
  }
  // A process outside our reach may hold the pipes for ever.
  for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
  await settlesWithin(closed, signalGraceMs);
}
