// An agent with no confinement of its own: it runs each line of its input, and prints the output.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

process.on('SIGTERM', () => {
  writeFileSync(`${process.env.HISTORY}/saved`, '');
  process.exit();
});
// It does not end with its input, and so outlives a host that is killed.
setInterval(() => undefined, 60_000);

console.log('"ready"');
for await (const command of createInterface({ input: process.stdin })) {
  const { stdout } = spawn('bash', ['-c', `exec 2>&1; ${command}`], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  console.log(JSON.stringify(await text(stdout)));
}
