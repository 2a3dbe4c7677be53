import { promises as dns } from 'node:dns';
import { jest } from '@jest/globals';
import { onCleanUp } from '@citadel/test-kit';
import { openGate } from '../../src/agents/claude/gate';
import { canRead } from '../../src/sandbox';
import { isPublicAddress, judgeAddresses, judgeUrl } from '../../src/sandbox/host-rules';
import { judge, policyOf, type Action } from '../../src/sandbox/judge';
import { settle } from '../../src/sandbox/permissions';
import { readRegistries } from '../../src/sandbox/registries';
import { actionOf } from '../../src/agents/claude/tools';
import { machine, SECRET } from './setup';

test.each([
  ...['127.0.0.1', '127.9.9.9', '0.0.0.0', '10.1.2.3', '172.16.0.1', '192.168.1.1', '169.254.1.1'],
  ...[
    '100.64.0.1',
    '224.0.0.1',
    '255.255.255.255',
    '::',
    '::1',
    'fe80::1',
    'fd00::1',
    'no address',
  ],
  ...['::ffff:10.0.0.1', '::7f00:1', '64:ff9b::a00:1', '2002:a00:1::'],
])('%s is not a public address', (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test.each(['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8'])(
  '%s is a public address',
  (address) => {
    expect(isPublicAddress(address)).toBe(true);
  },
);

test('a name is refused if any of its addresses is private, or if it has none and there is no proxy', () => {
  expect(judgeAddresses('a.test', ['8.8.8.8'], false).is).toBe('allowed');
  expect(judgeAddresses('a.test', ['8.8.8.8', '10.0.0.1'], true).is).toBe('refused');
  expect(judgeAddresses('a.test', [], false).is).toBe('refused');
  expect(judgeAddresses('a.test', [], true).is).toBe('allowed');
});

test.each([
  ['https://EXAMPLE.test./page', 'allowed'],
  ['https://a.b.docs.test', 'allowed'],
  ['https://port.test:8443', 'allowed'],
  ['https://port.test', 'asked'],
  ['https://docs.test', 'asked'],
  ['https://notdocs.test', 'asked'],
  ['https://example.test.other.test', 'asked'],
  ['https://example.test@other.test', 'asked'],
  ['http://0x7f.1', 'refused'],
  ['http://app.localhost.', 'refused'],
  ['file:///etc/hosts', 'refused'],
  ['example.test', 'refused'],
])('fetching %s is %s', (url, is) => {
  expect(judgeUrl(url, ['example.test', '*.docs.test', 'port.test:8443']).is).toBe(is);
});

test('canRead follows links, and holds each kind of worker to its own rules', () => {
  const { at, cwd, env, link } = machine({
    '@/.env': '',
    'other/a': '',
    'private/a': '',
    'home/.ssh/id': '',
  });
  link('@/key', 'home/.ssh/id');
  link('@/door', 'private');
  link('@/loop', '@/loop');
  const confinement = { denyRead: [at('private')] };
  const paths = [
    'readme.txt',
    '.env',
    '../other/a',
    'key',
    'door/a',
    'door/../home/.ssh/id',
    'loop/../door/a',
    '/proc/self/environ',
  ];
  const readable = (access: 'read-only' | 'write') =>
    paths.filter((path) => canRead(path, { cwd, access, confinement }, env));

  expect(readable('read-only')).toEqual(['readme.txt']);
  expect(readable('write')).toEqual(['readme.txt', '.env', '../other/a']);
});

test('registry hosts come from the configuration of each package manager, and their secrets do not', async () => {
  const { env } = machine({
    'home/.npmrc': `\uFEFFregistry=https://npm.test/\r\n@my:registry=https://scope.test:8443\r\n//npm.test/:_authToken=${SECRET}\r\n_auth = ${SECRET}\r\n; old ${SECRET}\r\ninit-author-url=https://blog.test`,
    'home/.config/pip/pip.conf': `[global]\nindex-url = https://me:${SECRET}@pip.test/simple\nextra-index-url =\n  https://extra.test/simple`,
    'home/.yarnrc.yml': `npmRegistryServer: "https://yarn.test"\nnpmAuthToken: ${SECRET}`,
    'home/.cargo/config.toml': `[source.mirror]\nregistry = "sparse+https://cargo.test/"\n[registry]\ntoken = "${SECRET}"`,
  });

  const registries = await readRegistries({
    ...env,
    GOPROXY: `https://me:${SECRET}@go.test,direct`,
  });

  expect(registries.hosts.filter((host) => host.includes('.test'))).toEqual([
    ...[
      'npm.test',
      'scope.test:8443',
      'pip.test',
      'extra.test',
      'cargo.test',
      'yarn.test',
      'go.test',
    ],
  ]);
  expect(registries.hosts).toContain('pypi.org');
  expect(JSON.stringify(registries)).not.toContain(SECRET);
});

test("only the tools of a worker's own MCP servers are trusted", () => {
  const settings = { cwd: '/', mcpServers: { 'my.db': { command: 'db' } } };

  expect(actionOf('mcp__my_db__query', {}, settings)?.kind).toBe('mcp');
  expect(actionOf('mcp__other__query', {}, settings)?.kind).toBe('other');
});

test('WebFetch is held to the addresses that a name resolves to, and only then looks it up', async () => {
  const { cwd, env } = machine();
  const lookup = jest
    .spyOn(dns, 'lookup')
    .mockImplementation((async (host: string) => [
      { address: host === 'inner.example.test' ? '10.0.0.1' : '8.8.8.8' },
    ]) as any);
  onCleanUp(() => lookup.mockRestore());
  const settings = {
    cwd,
    access: 'write' as const,
    confinement: { allowedHosts: ['*.example.test'] },
  };
  const policy = await policyOf(settings, env, async () => ({ works: true }));
  const permit = (action: Action) =>
    settle(judge(action, policy), async () => ({ deny: 'No.' }), call.signal);
  const { options } = openGate(settings, policy, { env, permit, recordsDir: undefined });
  const call = { signal: new AbortController().signal, toolUseID: '1', requestId: '1' };
  const fetching = (host: string) =>
    options.canUseTool!('WebFetch', { url: `https://${host}` }, call);

  expect(await fetching('outer.example.test')).toMatchObject({ behavior: 'allow' });
  expect(await fetching('inner.example.test')).toMatchObject({ behavior: 'deny' });
  expect(await fetching('other.test')).toMatchObject({ behavior: 'deny' });
  expect(lookup).toHaveBeenCalledTimes(2);
});

test("a package manager's configuration is hidden only when it holds a secret", () => {
  const { at, cwd, env } = machine({
    'home/.cargo/config.toml': '[net]\nretry = 1',
    'home/.npmrc': `_auth=${SECRET}`,
    'home/.pip/pip.conf': `index-url = https://me:${SECRET}@pip.test`,
  });
  const files = ['home/.cargo/config.toml', 'home/.npmrc', 'home/.pip/pip.conf'];

  const readable = files.filter((name) => canRead(at(name), { cwd, access: 'write' }, env));

  expect(readable).toEqual(['home/.cargo/config.toml']);
});
