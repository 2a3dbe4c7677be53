import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onCleanUp, scratchDir, writeFiles } from '@citadel/test-kit';
import { openRegistry } from '@citadel/registry';
import { portButtons } from '../src/cards/port-cards';
import { ConfigGate } from '../src/projects/config-gate';
import { addLocalPort } from '../src/projects/local-ports';

const BUILTIN_CONFIG_DIR = fileURLToPath(new URL('../../../config', import.meta.url));
const SETTINGS = 'config/project_roles.json';

async function projectWith(files = {}) {
  const dir = scratchDir(files);
  const config = join(dir, 'config');
  const gate = new ConfigGate(config, { get() {}, set() {} } as any, () => undefined);
  const options = { dir: config, builtinDir: BUILTIN_CONFIG_DIR, filter: gate.filter };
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
  return { project, whileAWorkerWrites, text: () => readFileSync(join(dir, SETTINGS), 'utf8') };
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

test("the dashboard's port is neither offered nor added", async () => {
  const { project } = await projectWith();
  const checks: any = [{ after: { result: 'failed', closedPorts: [7426, 5432] } }];

  expect(portButtons(project, 's1', checks).map(({ label }) => label)).toEqual(['Open port 5432']);
  expect(() => addLocalPort(project, 7426)).toThrow('dashboard');
});
