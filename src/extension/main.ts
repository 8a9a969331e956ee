import { setImmediate } from 'node:timers/promises';
import * as vscode from 'vscode';
import { commands } from './commands';
import { section } from './settings';

/** Only registers the commands. The rest is compiled and run once the editor has its thread back. */
export function activate(context: vscode.ExtensionContext): void {
  const started = setImmediate().then(async () => (await import('./start')).start(context));
  for (const [name, command] of Object.entries(commands)) {
    context.subscriptions.push(
      vscode.commands.registerCommand(`${section}.${name}`, async (row) => (await started)(command, row)),
    );
  }
}
