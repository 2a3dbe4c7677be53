import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CITADEL_BIN, scratchDir, spawnCitadel, testWithSandbox } from '@citadel/test-kit';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const ALLOWED = "(Allow once: the demo's own command)";

/** Plays the demo through a pipe, checks what holds on any machine, and gives its output. */
async function play(PATH = process.env.PATH): Promise<string> {
  // Not through `npm run demo`, which would install and build first.
  const demo = spawnCitadel(['tsx', 'tools/demo/demo.ts'], {
    bin: '--import',
    cwd: ROOT,
    env: { PATH, HOME: scratchDir(), CITADEL_TEST_BIN: CITADEL_BIN },
  });
  const [code, output] = [await demo.exited, demo.output()];
  expect({ code, output }).toEqual({ code: 0, output: expect.stringContaining('whole loop') });
  expect(output).toMatch(
    /scripted[^]*Dashboard: http[^]*> \/c [^]*passed before, fails now[^]*hollow[^]*No test fails without[^]*Ready to merge[^]*deliberate faults[^]*Merged[^]*Auditor\n[^]*· done/,
  );
  expect(output).not.toContain('\u001b');
  return output;
}

/** A folder with every program on the PATH but these. */
function pathWithout(...hidden: string[]): string {
  const [bin, taken] = [scratchDir(), new Set(hidden)];
  for (const folder of process.env.PATH!.split(delimiter).filter(existsSync)) {
    for (const name of readdirSync(folder).filter((one) => !taken.has(one))) {
      taken.add(name);
      symlinkSync(join(folder, name), join(bin, name));
    }
  }
  return bin;
}

testWithSandbox('the demo plays the whole loop unasked, and pipes no colour', async () => {
  expect(await play()).not.toContain(ALLOWED);
});

test('with no sandbox, the owner of the demo allows its own commands in plain sight', async () => {
  const output = await play(pathWithout('bwrap', 'socat'));
  // The sandbox of macOS is part of the system.
  expect(output.includes(ALLOWED)).toBe(process.platform !== 'darwin');
  expect(output).not.toContain('(Deny)');
});
