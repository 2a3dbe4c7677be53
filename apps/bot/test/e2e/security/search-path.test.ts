import { chmodSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { finishSpec, scratchDir, testWithSandbox, writeFiles } from '@citadel/test-kit';
import { gitStage } from '../jobs/git-stage';
import { bash, tries, write } from './tries';

testWithSandbox("only commands get a served project's folder on their PATH", async () => {
  const [blog, marks] = [scratchDir(), scratchDir()];
  const bin = join(blog, 'bin');
  const planted = ['git', 'du', 'bwrap', 'codex'].map((name) => [name, `touch ${marks}/${name}`]);
  for (const [name, script] of [...planted, ['greet', 'echo Hello from the blog']]) {
    writeFiles(bin, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, name), 0o755);
  }
  const stage = await gitStage({
    args: ['--project', blog],
    env: { PATH: bin + delimiter + process.env.PATH },
    settings: { checks: ['greet'] },
    specs: [{ id: 's1', proof: 'review' }],
  });

  expect(await tries(stage, '/d', bash('greet'))).toEqual(['Hello from the blog']);
  stage.model.on('Implement spec', write('cache.js'), finishSpec());
  await stage.telegram.ask('/run s1', 'Ready to merge');
  expect(readdirSync(marks)).toEqual([]);
});
