import {
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onCleanUp, scratchDir, writeFiles } from '@citadel/test-kit';
import { openRegistry } from '@citadel/registry';
import { portButtons } from '../src/cards/port-cards';
import { ConfigGate } from '../src/projects/config-gate';
import { editConfig, workerEdit } from '../src/projects/edit-config';
import { addLocalPort } from '../src/projects/local-ports';
import { keeping, removing } from '../src/projects/proposal';

const BUILTIN_CONFIG_DIR = fileURLToPath(new URL('../../../config', import.meta.url));
const SETTINGS = 'config/project_roles.json';
const WORKERS = 'config/workers_registry.json';

async function projectWith(files = {}, builtinDir = BUILTIN_CONFIG_DIR) {
  const dir = scratchDir(files);
  const config = join(dir, 'config');
  const gate = new ConfigGate(config, { get() {}, set() {} } as any, () => undefined);
  const options = { dir: config, builtinDir, filter: gate.filter };
  const registry = await openRegistry(options);
  gate.markValid();
  onCleanUp(() => registry.close());
  const project: any = {
    ...{ dir, gate, registry },
    home: { private: scratchDir({ 'dashboard.port': '7426' }) },
    get settings() {
      return registry.current.settings;
    },
  };
  const whileAWorkerWrites = (work: () => void) =>
    gate.whileExposed(
      () => registry.reload(),
      async () => work(),
    );
  const text = (file = SETTINGS) => readFileSync(join(dir, file), 'utf8');
  return { project, whileAWorkerWrites, text };
}

test('a port is added once, and applies at once, also while a worker can write', async () => {
  const { project, whileAWorkerWrites, text } = await projectWith();

  await whileAWorkerWrites(() => [5432, 6379, 5432].forEach((port) => addLocalPort(project, port)));

  expect([project.settings.localPorts, project.gate.held]).toEqual([[5432, 6379], undefined]);
  expect(text()).toBe('{\n  "version": 1,\n  "localPorts": [5432, 6379]\n}\n');
});

test('a file from Windows keeps its mark and its line ends', async () => {
  const { project, whileAWorkerWrites, text } = await projectWith({
    [SETTINGS]: '\uFEFF{\r\n  "version": 1\r\n}',
  });

  await whileAWorkerWrites(() => addLocalPort(project, 5432));

  expect(text()).toBe('\uFEFF{\r\n  "version": 1,\r\n  "localPorts": [5432]\r\n}');
  expect(project.gate.held).toBeUndefined();
});

test("adding a port does not confirm a worker's change", async () => {
  const { project, whileAWorkerWrites } = await projectWith();
  await whileAWorkerWrites(() => writeFiles(project.dir, { [SETTINGS]: '{"checks": []}' }));

  expect(() => addLocalPort(project, 5432)).toThrow('waits for you');
  expect(project.settings.checks).toBeUndefined();
});

test("a worker's entry is edited in place, and a built-in worker gets one", async () => {
  const entry = '{ "id": "reviewer", "effort": "low", "model": "opus" }';
  const before = `{\n\t"workers": [\n\t\t${entry} // strict\n\t]\n}`;
  const { project, text } = await projectWith({ [WORKERS]: before });
  chmodSync(join(project.dir, WORKERS), 0o640);

  editConfig(project, workerEdit('reviewer', { model: 'haiku', effort: undefined }));
  editConfig(project, workerEdit('developer', { effort: 'max' }));

  expect(text(WORKERS)).toBe(
    '{\n\t"workers": [\n\t\t{ "id": "reviewer", "model": "haiku" }, // strict\n' +
      '\t\t{\n\t\t\t"id": "developer",\n\t\t\t"effort": "max"\n\t\t}\n\t]\n}',
  );
  expect(project.registry.worker('developer')).toMatchObject({ model: 'opus', effort: 'max' });
  expect(statSync(join(project.dir, WORKERS)).mode & 0o777).toBe(0o640);
});

test('a hand edit is kept, whether it is saved just before an edit or during it', async () => {
  const { project, text } = await projectWith();
  writeFiles(project.dir, { [SETTINGS]: '{"parallelSpecs": 3}' });
  editConfig(project, keeping({ note: 'A' }));
  expect(text()).toBe('{"parallelSpecs": 3, "notes": ["A"]}');

  const { file, apply } = keeping({ note: 'B' });
  const interrupted = (...args: Parameters<typeof apply>) => {
    writeFiles(project.dir, { [SETTINGS]: '{"parallelSpecs": 4}' });
    return apply(...args);
  };
  expect(() => editConfig(project, { file, apply: interrupted })).toThrow('Try again');
  expect(text()).toBe('{"parallelSpecs": 4}');
  expect(readdirSync(join(project.dir, 'config'))).toEqual([file]);
});

test('a broken configuration is not edited, and no edit breaks one', async () => {
  const { project, text } = await projectWith({ [SETTINGS]: '{}' });
  const routine = { id: 'r', cron: '0 9 * * *', worker: 'developer', prompt: 'Go.' };

  expect(() => editConfig(project, keeping({ routine }))).toThrow('may only read');
  writeFiles(project.dir, { [WORKERS]: '{"workers": [' });
  expect(() => editConfig(project, keeping({ note: 'A' }))).toThrow('invalid JSON at line 1');
  expect(text()).toBe('{}');
});

test("an edit replaces a sandbox's placeholder, and follows a link", async () => {
  const { project, text } = await projectWith({ 'shared.json': '{}' });
  mkdirSync(join(project.dir, WORKERS), { recursive: true });
  symlinkSync('../shared.json', join(project.dir, SETTINGS));

  editConfig(project, workerEdit('developer', { model: 'haiku' }));
  editConfig(project, keeping({ note: 'A' }));

  expect(project.registry.worker('developer').model).toBe('haiku');
  expect(text('shared.json')).toBe('{"notes": ["A"]}');
});

test('a list that comes from the built-in layer loses only what is removed', async () => {
  const builtinDir = scratchDir({ 'project_roles.json': { notes: ['A', 'B'] } });
  cpSync(join(BUILTIN_CONFIG_DIR, 'skills'), join(builtinDir, 'skills'), { recursive: true });
  const { project } = await projectWith({}, builtinDir);

  editConfig(project, removing({ note: 'A' }));

  expect(project.settings.notes).toEqual(['B']);
});

test("the dashboard's port is neither offered nor added", async () => {
  const { project } = await projectWith();
  const checks: any = [{ after: { result: 'failed', closedPorts: [7426, 5432] } }];

  expect(portButtons(project, 's1', checks).map(({ label }) => label)).toEqual(['Open port 5432']);
  expect(() => addLocalPort(project, 7426)).toThrow('dashboard');
});
