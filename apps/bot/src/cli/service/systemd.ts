import { homedir } from 'node:os';
import { join } from 'node:path';
import { given } from '../../home/home';
import type { Manager } from './definition';

/** systemd reads C escapes inside double quotes, and `%` as the start of a specifier. */
function quote(word: string): string {
  return (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word)).replaceAll('%', '%%');
}

/** It also fills in `$NAME` in a command's arguments, but not in the program's path. */
const argument = (word: string, index: number) =>
  quote(index === 0 ? word : word.replaceAll('$', () => '$$'));

export const systemd: Manager = {
  render: ({ name, command, env }) => `[Unit]
Description=${name === 'citadel' ? 'Citadel' : 'Citadel runner'}
StartLimitIntervalSec=0

[Service]
ExecStart=${command.map(argument).join(' ')}
WorkingDirectory=/
${Object.entries(env)
  .map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=10
# Citadel ends its own workers, and outlives one that runs out of memory.
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec=15
# Add no options that restrict namespaces or mounts: the workers' sandbox needs both.

[Install]
WantedBy=default.target
`,

  file: ({ name }, env) =>
    join(given(env.XDG_CONFIG_HOME) ?? join(homedir(), '.config'), `systemd/user/${name}.service`),

  enable: ({ name }) => [
    'systemctl --user daemon-reload',
    `systemctl --user enable --now ${name}`,
    'loginctl enable-linger',
  ],
};
