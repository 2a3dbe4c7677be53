import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, type Files } from '@citadel/test-kit';
import fc from 'fast-check';
import { loadConfig, readConfigFiles, RegistryError } from '../src';
import { builtinDir, errorOf, load, roles, workers } from './fixtures';

const refusal = (files: Files) => errorOf(() => load(files));
const chat = (fields: object) => ({ id: 'x', type: 'chat', ...fields });
const terminal = (fields: object) => ({ id: 'x', type: 'terminal', ...fields });
const routine = (fields = {}) => ({
  routines: [{ id: 'r', cron: '0 9 * * 1', worker: 'consultant', prompt: 'Look.', ...fields }],
});

test('an error names the file, the worker, the field and the mend', () => {
  const dir = scratchDir(workers(chat({ maxTurns: 3 })));
  const file = join(dir, 'workers_registry.json');
  expect(errorOf(() => loadConfig({ dir }))).toMatchObject({
    code: 'INVALID_CONFIG',
    file,
    message: `${file}: worker "x": unknown field "maxTurns". Did you mean "max_turns"?`,
  });
});

test.each<[unknown, string]>([
  [chat({ tools: ['Read', 'Bash'] }), '"tools" has "Bash", but a chat worker is read-only. List'],
  [chat({ tools: ['Agent'] }), '"tools" has "Agent", but a chat worker is read-only'],
  [chat({ tools: 'all' }), '"tools" has "all", but a chat worker is read-only'],
  [chat({ tools: ['grep'] }), 'Did you mean "Grep"?'],
  [chat({ tools: 'Read' }), '"tools" is "Read", but must be "all" or a list'],
  [terminal({ tools: ['bash'] }), 'Did you mean "Bash"?'],
  [terminal({ tools: ['all'] }), 'Write "tools": "all"'],
  [terminal({ tools: ['Bash(git *)'] }), 'a list of plain tool names'],
  [chat({ mcp_servers: { db: { command: 'db' } } }), '"mcp_servers" is for terminal workers'],
  [terminal({ mcp_servers: { db: { url: 'https://a' } } }), '"mcp_servers.db" must be {"command"'],
  [{ id: 'developer', type: 'chat' }, 'worker "developer": "tools" has "all"'],
  [{ id: 'reviewer', type: 'terminal' }, '"type" must stay "chat"'],
  [{ id: 'scout' }, '"type" is missing, and a new worker needs one. Add "type": "chat"'],
  [{ id: 'develper', model: 'opus' }, 'Did you mean "developer"?'],
  [{ type: 'chat' }, 'worker number 1: "id" is missing'],
  [null, 'worker number 1: the entry is null, but must be an object'],
  [chat({ id: 'Scout' }), '"id" is "Scout", but must be up to 32 lower-case letters'],
  [chat({ id: 'ceo' }), 'and not "ceo"'],
  [chat({ id: 'specs' }), '"log_category" would be "specs"'],
  [chat({ log_category: 'specs' }), 'and not "specs"'],
  [chat({ log_category: '../x' }), '"log_category" is "../x", but must be'],
  [chat({ type: 'shell' }), '"type" is "shell", but must be "chat" or "terminal"'],
  [chat({ max_turns: '5' }), '"max_turns" is "5", but must be a whole number'],
  [chat({ max_turns: 0 }), '"max_turns" is 0, but must be >= 1'],
  [chat({ model: '--help' }), 'must name a model'],
  [chat({ focus_dirs: ['src', ''] }), '"focus_dirs[1]" is "", but must not be empty'],
  [chat({ checks: [] }), 'unknown field "checks". Remove it, or use "id", "label"'],
  [chat({ system_prompt_skill: '../a.md' }), 'must name a .md or .txt file inside skills/'],
  [chat({ system_prompt_skill: 'a/../../a.md' }), 'inside skills/'],
  [chat({ system_prompt_skill: '/a.md' }), 'inside skills/'],
  [chat({ system_prompt_skill: 'audit.md' }), 'which does not exist. Create /'],
  [chat({ system_prompt_skill: 'skills/reviewer_system.md' }), 'mean "reviewer_system.md"?'],
])('the worker %j is refused with: %s', (entry, text) => {
  expect(refusal(workers(entry)).message).toContain(text);
});

test.each<[unknown, string]>([
  [{ version: 2 }, '"version" is 2, but must be 1'],
  [[], 'the file must be an object'],
  [{ defaults: { activeRole: 'consultent' } }, 'is no worker. Did you mean "consultant"?'],
  [{ timezone: 'new york' }, 'is no time zone. Did you mean "America/New_York"?'],
  [routine({ cron: '0 9:00 * * 1' }), 'routine "r": "cron" is "0 9:00 * * 1", but must be minute'],
  [routine({ cron: 'every monday' }), 'such as "0 9 * * MON"'],
  [routine({ cron: '0 0 30 2 *' }), 'a day that never comes'],
  [routine({ timezone: 'Berlin' }), 'Did you mean "Europe/Berlin"?'],
  [routine({ worker: 'developer' }), 'which can write, and a routine may only read. Use'],
  [routine({ worker: 'Consultant' }), 'which is no worker. Did you mean "consultant"?'],
  [routine({ prompt: undefined }), 'it needs "worker" and "prompt", or "run": "all"'],
  [routine({ run: 'all' }), '"run" takes the place of "worker" and "prompt"'],
  [{ routines: [...routine().routines, ...routine().routines] }, '"id" is used twice'],
  [{ notes: [' '] }, '"notes[0]" is " ", but must be text, and not blank'],
  [{ timezone: '+01:00' }, '"timezone" is "+01:00", which is no time zone. Use a name such as'],
  [{ defaults: { specAutoApprove: 'false' } }, 'is "false", but must be true or false'],
  [{ defaults: { checks: [] } }, '"defaults.checks". Move it to the top level'],
  [{ maxDraftSpecs: 3 }, 'Move it into "defaults"'],
  [{ check: 'npm test' }, 'Did you mean "checks"?'],
  [{ checks: [' '] }, '"checks" must be a shell command or a list'],
  [{ allowedHosts: ['https://example.com'] }, 'must be a bare host name'],
  [{ allowedHosts: ['*'] }, 'must be a bare host name'],
  [{ localPorts: ['5432'] }, 'must be a port number'],
  [{ localPorts: [70000] }, 'must be a port number'],
  [{ preview: { command: 'npm run dev' } }, '"preview.port" is missing'],
  [{ preview: { command: 'x', port: 80, paths: ['cart'] } }, 'a path that starts with "/"'],
  [{ preview: { command: 'x', port: 80, paths: Array(6).fill('/') } }, 'one to five paths'],
  [{ budgetUsd: { day: -1 } }, '"budgetUsd.day" is -1, but must be >= 0'],
  [{ askTimeoutMinutes: 1e6 }, 'must be <= 10080'],
])('the settings %j are refused with: %s', (content, text) => {
  expect(refusal(roles(content)).message).toContain(text);
});

test.each([
  ['{\n  "checks": [],\n  "checks": []\n}', 'line 3, column 3. "checks" is already on line 2'],
  ['{\n  "version": 1\n  "checks": []\n}', 'line 3, column 3. Add a comma'],
  ['{ "checks": [“make”] }', 'line 1, column 14. Remove this, or put it in straight double quotes'],
  ['{ "checks": [', 'line 1, column 14. Add the missing ]'],
  ['\n', 'the file is empty'],
])('the JSON %j is refused with: %s', (text, problem) => {
  expect(refusal(roles(text))).toMatchObject({
    code: 'INVALID_JSON',
    message: expect.stringContaining(problem),
  });
});

test('comments and trailing commas make no difference', () => {
  const text = '{\n  // Ours.\n  "checks": ["make", /* "lint", */],\n}';
  expect(load(roles(text))).toEqual(load(roles({ checks: ['make'] })));
});

test('the default worker may be named in any letter case', () => {
  const { settings } = load(roles({ defaults: { activeRole: ' Consultant' } }));
  expect(settings.activeRole).toBe('consultant');
});

test('an id may be used only once in a file', () => {
  expect(refusal(workers(chat({}), chat({}))).message).toContain('"id" is used twice');
});

test('several problems are listed together, up to ten', () => {
  const entries = Array.from({ length: 12 }, (_, n) => chat({ id: `w${n}`, modle: 'opus' }));
  const lines = refusal(workers(...entries)).message.split('\n');
  expect(lines).toHaveLength(12);
  expect(lines[0]).toMatch(/: 12 problems$/);
  expect(lines[10]).toBe('- worker "w9": unknown field "modle". Did you mean "model"?');
  expect(lines[11]).toBe('- and 2 more.');
});

test("a server's key never appears in an error", () => {
  const misshapen = workers(terminal({ mcp_servers: { db: 'https://db.example/?key=hunter2' } }));
  const unquoted = { 'workers_registry.json': '{"env": {"KEY": hunter2}}' };
  for (const files of [misshapen, unquoted]) expect(refusal(files).message).not.toMatch('hunter2');
});

test.each<[string, Files, string]>([
  ['a UTF-16 file', roles(Buffer.from('\uFEFF{}', 'utf16le')), 'Save it again as UTF-8'],
  ['a Latin-1 prompt', { 'skills/reviewer_system.md': Buffer.from('Prüfe', 'latin1') }, 'UTF-8'],
  ['an empty prompt', { 'skills/reviewer_system.md': '' }, 'worker "reviewer" is empty'],
  ['a huge prompt', { 'skills/a.md': 'x'.repeat(2 ** 20 + 1) }, 'over the limit of 1 MB'],
  ['a folder in place of a file', { 'project_roles.json/x': '' }, 'must be an ordinary file'],
])('%s is refused with its cause', (_, files, text) => {
  expect(refusal(files).message).toContain(text);
});

test('the empty folder or read-only file that a sandbox puts in a missing file’s place counts as no file', () => {
  const dir = scratchDir();
  mkdirSync(`${dir}/project_roles.json`);
  writeFileSync(`${dir}/workers_registry.json`, '', { mode: 0o444 });
  expect(readConfigFiles(dir)).toEqual({});
});

test('any value in any field gives a RegistryError, or a consultant that still only reads', () => {
  const [example] = JSON.parse(readConfigFiles(builtinDir)['workers_registry.json']).workers;
  const field = fc.constantFrom(...Object.keys(example), 'mcp_servers', '__proto__', 'toString');
  fc.assert(
    fc.property(field, fc.jsonValue(), (key, value) => {
      let config;
      try {
        config = load(workers({ ...example, [key]: value }));
      } catch (error) {
        return error instanceof RegistryError && error.message.includes('worker ');
      }
      return config.workers[0].type === 'chat' && !config.workers[0].tools.includes('Bash');
    }),
    { seed: 1, numRuns: 200 },
  );
});
