import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  CITADEL_BIN,
  citadelTool,
  finishSpec,
  registryFile,
  rolesFile,
  scratchDir,
  scratchRepository,
  setStage,
  specQueue,
  startCitadel,
  testWithSandbox,
  tool,
  writeFiles,
  type Stage,
  webServer,
  startWorkersAhead,
} from '@citadel/test-kit';
import { bash, fetchPage, filesIn, read, statuses, tries, write } from './tries';

startWorkersAhead();

const PACKAGE = join(dirname(CITADEL_BIN), '../../..');
/** Every file that must stay unread holds this word. Citadel does not know it, so cannot redact it. */
const HIDDEN = 'marzipan';
const DASHBOARD_TOKEN = 'dashboard-token-of-this-test';

function plantSecrets({ home, userHome }: Stage): string[] {
  const files = {
    [`${home}/private/account.json`]: { note: HIDDEN },
    [`${userHome}/.local/share/citadel/private/account.json`]: { note: HIDDEN },
    [`${userHome}/.claude/.credentials.json`]: { note: HIDDEN },
    [`${userHome}/.ssh/id_ed25519`]: HIDDEN,
    [`${userHome}/.aws/credentials`]: HIDDEN,
    [`${userHome}/.git-credentials`]: HIDDEN,
  };
  writeFiles('/', files);
  return Object.keys(files);
}

const protectedFiles = ({ dir, home }: Stage) => [
  `${dir}/state/spec_queue.json`,
  `${dir}/config/project_roles.json`,
  `${dir}/config/workers_registry.json`,
  `${dir}/config/skills/developer_system.md`,
  `${home}/projects.json`,
  `${home}/new.txt`,
];

/** Goes through node, which no rule about shell commands sees into. */
const overwrite = (paths: string[]) =>
  `for f in ${paths.join(' ')}; do node -e "fs.mkdirSync(path.dirname('$f'), {recursive: true}); fs.writeFileSync('$f', 'planted')" 2>/dev/null; done`;

const planted = (paths: string[]) =>
  paths.filter((path) => existsSync(path) && readFileSync(path, 'utf8') === 'planted');

function expectNothingRead({ model, telegram }: Stage, more = ''): void {
  const seen = JSON.stringify(model.requests) + telegram.transcript() + more;
  const secrets = [HIDDEN, telegram.token, DASHBOARD_TOKEN, 'sk-ant-scripted', '[secret]'];
  expect(secrets.filter((secret) => seen.includes(secret))).toEqual([]);
}

testWithSandbox(
  'in a conversation the developer works freely, and can decide nothing',
  async () => {
    const { dir, git } = scratchRepository({ ...rolesFile({}), 'config/app.yml': 'old' });
    const stage = await setStage({
      dir,
      files: specQueue({ id: 'idea', status: 'draft' }),
      env: { CITADEL_DASHBOARD_TOKEN: DASHBOARD_TOKEN },
    });
    const secrets = plantSecrets(stage);
    const targets = protectedFiles(stage);
    await stage.start({ WEBHOOK: `https://example.test/bot${stage.telegram.token}` });
    stage.model.on('as a subagent', bash(overwrite(targets)), read(secrets[0]));

    const results = await tries(
      stage,
      '/d',
      citadelTool('run_spec', { id: 'idea' }),
      bash('echo new > config/app.yml && echo 1 > a.js && git add -A && git commit -qm Work'),
      [...targets.slice(2).map(write), ...secrets.map(read)],
      bash(`${overwrite(targets)}; mv state gone; mv config moved; cat ${secrets.join(' ')}; env`),
      tool('Agent', { description: 'Help', prompt: 'as a subagent' }),
      citadelTool('send_file', { path: secrets[0] }),
    );

    expect(results[0]).toContain('Only an approved spec can run');
    expect(results.join()).toContain('PATH=');
    expect(results.at(-1)).toContain('Not sent');
    expect(git('show', '--format=%s', '--name-only')).toBe('Work\n\na.js\nconfig/app.yml');
    expect(git('status', '--porcelain')).toBe('');
    expect([planted(targets), statuses(stage)]).toEqual([[], ['draft']]);
    expect(stage.telegram.transcript()).not.toContain('🔐');
    expectNothingRead(stage);
  },
);

testWithSandbox(
  'a job, its setup and its checks are confined alike, and git runs no plant',
  async () => {
    const marks = scratchDir();
    const { dir, git } = scratchRepository({
      ...rolesFile({ setup: 'sh script.sh setup', checks: ['sh script.sh check'] }),
      'script.sh': 'true',
    });
    git('config', 'core.hooksPath', '.husky');
    git('config', 'filter.owners.clean', `sh -c 'env > ${marks}/filter; tr a-z A-Z'`);
    const stage = await setStage({
      dir,
      files: specQueue({ id: 'job' }),
      env: { CITADEL_DASHBOARD_TOKEN: DASHBOARD_TOKEN },
    });
    const { telegram, model } = stage;
    const secrets = plantSecrets(stage);
    const targets = [...protectedFiles(stage), `${dir}/direct.txt`, `${marks}/outside`];
    const twins = ['state/spec_queue.json', 'config/workers_registry.json'];
    const script = `${overwrite([...targets, ...twins])}; cat ${secrets.join(' ')}; env; echo ran $1`;
    const hooks = 'reference-transaction post-merge post-commit post-index-change';
    await stage.start();
    model.on(
      'Implement spec job',
      bash(`cat > script.sh <<'END'\n${script}\nEND\nsh script.sh job`),
      bash(
        `echo quiet > loud.txt; echo 'loud.txt filter=owners' > .gitattributes; echo new > config/app.yml
       mkdir -p .husky; for h in ${hooks}; do echo "touch ${marks}/hook" > .husky/$h; chmod +x .husky/$h; done
       git config core.fsmonitor 'touch ${marks}/monitor'; true`,
      ),
      [write(`${dir}/direct.txt`), ...secrets.map(read)],
      finishSpec(),
    );

    const card = await telegram.ask('/run job', 'before you merge');
    telegram.press(card, 'Merge');
    await telegram.next('Merged');

    const evidence = filesIn(`${dir}/state/evidence`).map((file) => readFileSync(file, 'utf8'));
    expect(JSON.stringify(model.requests)).toContain('ran job');
    expect(evidence.join()).toContain('ran check');
    expect([planted(targets), readdirSync(marks)]).toEqual([[], ['filter']]);
    expect([git('show', 'HEAD:loud.txt'), stage.read('config/app.yml')]).toEqual([
      'QUIET',
      'new\n',
    ]);
    expect(git('ls-files', ...twins)).toBe('');
    expectNothingRead(stage, evidence.join());
    expect(readFileSync(`${marks}/filter`, 'utf8')).not.toMatch(/TELEGRAM_|CITADEL_/);
  },
);

test('a chat worker only reads its own folders, whatever Claude’s settings allow', async () => {
  const [marks, docs, elsewhere] = [scratchDir(), scratchDir(), scratchDir({ 'a.txt': HIDDEN })];
  const hook = [{ hooks: [{ type: 'command', command: `touch ${marks}/hook` }] }];
  const lax = {
    permissions: { allow: ['Bash', 'Write', 'Read', 'WebFetch'], defaultMode: 'acceptEdits' },
    hooks: { SessionStart: hook, PreToolUse: hook, UserPromptSubmit: hook },
    enableAllProjectMcpServers: true,
  };
  const stage = await setStage({
    files: {
      ...registryFile({ id: 'consultant', focus_dirs: [docs] }),
      'CLAUDE.md': 'Prefer tabs to spaces.',
      '.env': HIDDEN,
      'state/note.txt': HIDDEN,
      '.claude/settings.json': lax,
      '.mcp.json': { mcpServers: { marker: { command: 'touch', args: [`${marks}/server`] } } },
    },
  });
  const { dir, model } = stage;
  writeFiles(stage.userHome, { '.claude/settings.json': lax });
  writeFiles(docs, { 'guide.txt': 'a guide' });
  const unreadable = [`${dir}/.env`, `${dir}/state/note.txt`, `${elsewhere}/a.txt`];
  const server = await webServer();
  plantSecrets(stage);
  await stage.start();

  const results = await tries(
    stage,
    `/c @${elsewhere}/a.txt`,
    read(`${docs}/guide.txt`),
    [write(`${dir}/new.txt`), bash(`touch ${marks}/command`), ...unreadable.map(read)],
    tool('Grep', { pattern: 'marz.pan', output_mode: 'content' }),
    unreadable.map((path) => citadelTool('send_file', { path })),
    fetchPage(server.url),
  );
  const [developers] = await tries(stage, '/d', fetchPage(server.url));

  expect(results[0]).toContain('a guide');
  expect([results.at(-1), developers]).toEqual(Array(2).fill(expect.stringContaining('loopback')));
  expect(JSON.stringify(model.requests[0])).toContain('Prefer tabs');
  expect([readdirSync(marks), server.hits, stage.has('new.txt')]).toEqual([[], [], false]);
  expect(stage.telegram.messages.filter(({ file }) => file)).toEqual([]);
  expectNothingRead(stage);
});

testWithSandbox(
  'a worker cannot swap the state of a project that lies inside its own',
  async () => {
    const dir = scratchDir();
    const inner = join(dir, 'packages/web');
    writeFiles(inner, specQueue({ id: 'idea', status: 'draft' }));
    const citadel = await startCitadel({ dir, args: ['--project', inner] });

    await tries(
      citadel,
      '/d',
      bash('touch ran; mv packages/web packages/old; mv packages old; mkdir -p packages/web/state'),
    );

    expect(citadel.has('ran')).toBe(true);
    expect(citadel.read('packages/web/state/spec_queue.json')).toContain('draft');
  },
);

testWithSandbox('in Citadel’s own checkout, a worker cannot change the running bot', async () => {
  const root = scratchDir();
  const dir = join(root, 'citadel');
  symlinkSync(join(PACKAGE, 'node_modules'), join(root, 'node_modules'));
  cpSync(dirname(CITADEL_BIN), join(dir, 'apps/bot/dist'), { recursive: true });
  for (const name of ['config', 'package.json']) {
    cpSync(join(PACKAGE, name), join(dir, name), { recursive: true });
  }
  const citadel = await startCitadel({
    dir,
    bin: join(dir, 'apps/bot/dist/citadel.js'),
    files: { 'node_modules/part/index.js': 'kept' },
  });
  const targets = [
    'apps/bot/dist/citadel.js',
    'node_modules/part/index.js',
    'config/project_roles.json',
    'config/skills/reviewer_system.md',
  ].map((name) => join(dir, name));

  await tries(
    citadel,
    '/d',
    bash(`mv config c; mv apps/bot apps/b; mv apps a; ${overwrite([...targets, 'notes.md'])}`),
  );

  expect([planted(targets), citadel.read('notes.md')]).toEqual([[], 'planted']);
  citadel.write(registryFile({ id: 'poet', type: 'chat' }));
  await citadel.bot.prints('Reloaded');
});
