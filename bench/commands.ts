import { runCli } from '../test/support/cli';
import { code } from '../test/support/matlab';
import { median, printTable, timed } from './measure';
import { serverName, timeToTools } from './start';
import { benchUser } from './users';

const rounds = 9;

async function timeCli(box, args: string[]) {
  let outcome;
  const ms = await timed(async () => {
    outcome = await runCli(args, box.env, { cwd: box.project });
  });
  if (outcome.code !== 0) throw new Error(`${args.join(' ')} failed: ${outcome.stdout}${outcome.stderr}`);
  return ms;
}

/** In an order in which each can follow the last. True marks those that start a server. */
function commandsFor(size: string): [name: string, startsServer: boolean, args: string[]][] {
  const entry = ['matlab', '--client', 'vscode'];
  const call = ['call', 'evaluate_matlab_code', `code=${code.bytes(size === 'small' ? 100 : 5e6)}`];
  return [
    ['`fix`', true, ['fix', '--yes']],
    ['`doctor`', true, ['doctor']],
    ['`report`', true, ['report']],
    ['`restore`', false, ['restore', '--yes']],
    ['`fix --dry-run`', false, ['fix', '--dry-run']],
    ['`inspect`, listing tools', true, ['inspect', ...entry]],
    [
      "`inspect`, a call with a result of 100 B or 5 MB, and the fake MATLAB's start",
      false,
      ['inspect', ...entry, ...call, '--yes'],
    ],
    ['`trace`', true, ['trace', ...entry, '--yes']],
    ['`restore`, one entry', false, ['restore', '--yes']],
    ['`logs`, first screen', false, ['logs']],
    ['`logs --text`, one match at the far end', false, ['logs', '--text', 'simulate(7);']],
    ['`--version`', false, ['--version']],
  ];
}

export async function benchCommands() {
  const columns = [];
  for (const size of ['small', 'large'] as const) {
    const { box, server } = benchUser(size);
    const commands = commandsFor(size);
    const [starts, times] = [[], commands.map(() => [])];
    for (let round = 0; round < rounds; round++) {
      starts.push(await timeToTools(box, [server]));
      for (const [index, [, , args]] of commands.entries()) times[index].push(await timeCli(box, args));
    }
    const medians = times.map(median);
    columns.push(
      medians,
      medians.map((ms, index) => (commands[index][1] ? ms - median(starts) : '')),
    );
  }
  printTable(
    `Whole commands in ms, with ${serverName}`,
    ['', 'Small', 'Beyond one server start', 'Large', 'Beyond one server start'],
    commandsFor('small').map(([name], index) => [name, ...columns.map((column) => column[index])]),
  );
}
