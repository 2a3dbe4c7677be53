import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { finishSpec, testWithSandbox, webServer } from '@citadel/test-kit';
import { gitStage, labels, sh, verdict } from './git-stage';

const SETTINGS = 'config/project_roles.json';

testWithSandbox(
  'a check that fails on a closed port offers to open it, and then passes',
  async () => {
    const { url } = await webServer();
    const { port } = new URL(url);
    const settings = (more = '') => `{\n\t// Mine\n\t"checks": "curl -s ${url}"${more}\n}\n`;
    const stage = await gitStage({ files: { [SETTINGS]: settings() } });
    const { telegram } = stage;

    telegram.say('/run s1');
    const card = await telegram.next('Checks failed');
    expect(card.text).toContain(`port ${port} of this machine, which the sandbox keeps closed`);

    telegram.press(card, `Open port ${port}`);
    const opened = await telegram.next('is now in');
    expect(readFileSync(join(stage.dir, SETTINGS), 'utf8')).toBe(
      settings(`,\n\t"localPorts": [${port}]`),
    );

    stage.model.on(/./, finishSpec());
    stage.model.on('Review the result', verdict());
    telegram.press(opened, 'Retry');
    expect(labels(await telegram.next('passed all along'))).toContain('Merge');
  },
);

testWithSandbox('hooks are set up in a work copy, where editor settings can change', async () => {
  const stage = await gitStage({
    files: { '.vscode/tasks.json': '{}\n', '.gitignore': '.vscode\n' },
    settings: { setup: 'git config core.hooksPath .githooks', checks: 'test -n "$CI"' },
    specs: [{ id: 's1', files: ['.vscode/tasks.json'] }],
  });
  stage.git('add', '--force', '.vscode');
  stage.git('commit', '--allow-empty', '-m', 'Share the tasks');
  const change = sh('git config core.hooksPath > .vscode/tasks.json');
  stage.model.on('Implement spec', change, finishSpec());

  stage.telegram.say('/run s1');
  const card = await stage.telegram.next('can run code when you open the project: .vscode/tasks');
  stage.telegram.press(card, 'Merge');
  await stage.telegram.next('Merged');

  expect(readFileSync(join(stage.dir, '.vscode/tasks.json'), 'utf8')).toBe('.githooks\n');
  expect(readFileSync(join(stage.dir, '.git/config'), 'utf8')).not.toContain('githooks');
});
