import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { scratchDir, scratchRepository, until, writeFiles } from '@citadel/test-kit';
import { Redactor } from '../src';

const KEY = 'q7Zp2LmX9vTb4RkW8nYc3HdF';
const OTHER = 'u5Gs1JeA6oPi0VxN7wQz2MbK';
const PEM = ['-----BEGIN PRIVATE KEY-----', KEY + KEY, OTHER + OTHER, '-----END PRIVATE KEY-----'];

function redactorOf(dir: string, skipped: string[] = []) {
  const redactor = new Redactor({});
  redactor.addProject(dir, skipped);
  return redactor;
}
const withEnvFile = (text: string) => redactorOf(scratchDir({ '.env': text }));

test.each([
  [`STRIPE_SECRET_KEY=${KEY}`, KEY],
  [`export GITHUB_PAT="${KEY}" # mine`, KEY],
  [`\uFEFFAPI_TOKEN = '${KEY}'\r\nPORT=80\r\n`, KEY],
  [`API_TOKEN=${KEY} # the old one\nAPI_TOKEN=${OTHER}`, KEY],
  [`# API_TOKEN=${KEY}`, KEY],
  [`NOTE="never closed\nAPI_TOKEN="${KEY}"`, KEY],
  [`api_key: ${KEY}`, KEY],
  [`AWS_SECRET_ACCESS_KEY=/${KEY}/a`, `/${KEY}/a`],
  ['DB_PASS=tulip#77garden', 'tulip#77garden'],
  ['DB_PASSWORD=super-secret-password-1', 'super-secret-password-1'],
  ['DB_PASSWORD=Tulip77!', 'Tulip77!'],
  ['PASSPHRASE="walrus under the bridge"', 'walrus under the bridge'],
  ['SECRET="tulip\\"77\\$garden"', 'tulip"77$garden'],
  ["SECRET='tulip\"77garden'", 'tulip\\"77garden'],
  ['DATABASE_URL=postgres://app:tulip%4077garden@db/app', 'tulip%4077garden'],
  ['DATABASE_URL=postgres://app:tulip%4077garden@db/app', 'tulip@77garden'],
  ['DATABASE_URL=postgres://app:tulip@db.example.test/app', 'app:tulip@'],
  [`REDIS_URL=redis://:${KEY}@localhost`, KEY],
  [`REMOTE=https://${KEY}@git.example.test/a.git`, KEY],
  [`FEED=https://example.test/feed?a=1&access_token=${KEY}&b=2`, KEY],
  [`STORAGE=Server=db;User Id=app;Password=${KEY};`, KEY],
  [`ALERTS=https://hooks.example.test/services/T1/B2/${KEY}`, KEY],
  [`OPENAI=sk-proj-${KEY}`, `sk-proj-${KEY}`],
  [`ACCOUNT='{\n  "type": "service",\n  "client_secret": "${KEY}"\n}'`, KEY],
])('in %j, %j is a secret', (file, secret) => {
  expect(withEnvFile(file).redact(`got ${secret}, sorry`)).toBe('got [secret], sorry');
});

test.each([
  `SIGNING="${PEM.join('\r\n')}"`,
  `SIGNING="${PEM.join('\\n')}"`,
  `PRIVATE_KEY=${PEM.join('\n')}`,
])('a private key is hidden line by line: %j', (file) => {
  const diff = PEM.map((line) => `+${line}`).join('\n');

  expect(withEnvFile(file).redact(diff)).toBe(`+${PEM[0]}\n+[secret]\n+[secret]\n+${PEM[3]}`);
});

test.each([
  'NODE_ENV=development',
  'API_URL=https://api.example.test/v1/orders',
  'TOKEN_URL=https://login.example.test/oauth2/token',
  'TOKEN_HEADER=Authorization',
  'ACCESS_TOKEN_TTL=86400000',
  'API_KEY=your-api-key-here',
  'API_KEY=<paste it from the console>',
  'API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx',
  'ANTHROPIC_API_KEY=sk-ant-api03-your-key-here',
  'API_KEY=${OTHER_VARIABLE}',
  'JWT_SECRET=change-me-in-production',
  'SESSION_SECRET=dev-session-secret-123',
  'DB_PASSWORD=postgres',
  'DATABASE_URL=postgres://postgres:postgres@localhost:5432/app',
  'DATABASE_URL=postgres://shop:devpw@localhost/shop',
  'SORT_KEY=customer_number',
  'GOOGLE_APPLICATION_CREDENTIALS=/etc/shop/account.json',
  `NEXT_PUBLIC_MAPS_KEY=${KEY}`,
  `STRIPE_PRICE_ID=price_${KEY}`,
  '# token: ask somebody from operations',
  '# API_KEY=ask somebody from operations',
])('%j holds no secret', (line) => {
  expect(withEnvFile(line).redact(line)).toBe(line);
});

test('a secret that is cut short is hidden, but not another value with the same start', () => {
  const start = 'eyJhbGciOiJIUzI1NiJ9.eyJyb2xlIjoiYWRtaW4ifQ';
  const redactor = withEnvFile(
    `A_KEY=${KEY}\nB_TOKEN=${start}.${OTHER}\nC_PASSWORD=northwind-traders-tulip7`,
  );
  const ordinary = `${start}.another northwind-traders ${KEY.slice(0, 16)}different`;

  expect(redactor.redact(`${KEY.slice(0, 20)} northwind-traders-tul… ${start}.${OTHER}`)).toBe(
    `[secret] [secret]… ${start}.[secret]`,
  );
  expect(redactor.redact(ordinary)).toBe(ordinary);
  expect(redactor.redactUnfinished('It is northwind-traders-tul')).toBe('It is ');
});

test('variables are judged by the same rule', () => {
  const env = { GITHUB_PAT: KEY, ANTHROPIC_MODEL: 'claude-sonnet-4-5', PWD: '/home/owner/shop' };

  expect(new Redactor(env).redact(Object.values(env).join())).toBe(
    '[secret],claude-sonnet-4-5,/home/owner/shop',
  );
});

test('env files count in subfolders and in the repository above, but not in packages or work copies', () => {
  const { dir } = scratchRepository();
  const own = ['.env', 'shop/.env.local', 'shop/deploy/eu/prod.env', 'other/.env'];
  const foreign = ['shop/node_modules/a/.env', 'shop/py/lib/.env', 'shop/work/1/.env'];
  const names = [...own, ...foreign];
  writeFiles(dir, Object.fromEntries(names.map((name, at) => [name, `A_KEY=${at}${KEY}`])));
  writeFiles(dir, { 'shop/py/pyvenv.cfg': '' });
  const { redact } = redactorOf(`${dir}/shop`, [`${dir}/shop/work`]);

  expect(names.filter((_, at) => redact(`${at}${KEY}`) === '[secret]')).toEqual(own);
});

test('what is committed as an example or for tests is no secret, unless it is a real key', () => {
  const { dir } = scratchRepository({
    '.env.example': `APP_KEY=${KEY}`,
    '.env.test': `DB_PASSWORD=tulip-for-the-suite\nPAY_TOKEN=1${OTHER}`,
  });
  writeFiles(dir, {
    '.env': `APP_KEY=${KEY}\nMAIL_TOKEN=2${OTHER}`,
    '.env.example': `APP_KEY=${KEY}\nMAIL_TOKEN=2${OTHER}\nSECRET=ask-the-operations-team`,
  });
  const shared = `${KEY} tulip-for-the-suite ask-the-operations-team`;

  expect(redactorOf(dir).redact(`${shared} 1${OTHER} 2${OTHER}`)).toBe(
    `${shared} [secret] [secret]`,
  );
});

test('a new value is a secret at once, and a removed one stays a secret', async () => {
  const dir = scratchDir({ '.env': `A_KEY=${KEY}` });
  const { redact } = redactorOf(dir);

  writeFiles(dir, { '.env': `A_KEY=${OTHER}`, '.env.local': 'B_PASS=tulip77garden' });
  expect(redact(`${KEY} ${OTHER} tulip77garden`)).toBe('[secret] [secret] [secret]');

  rmSync(`${dir}/.env`);
  writeFiles(dir, { 'new/deep/.env': 'C_PASS=walrus88bridge' });
  await until(() => redact('walrus88bridge') === '[secret]');
  expect(redact(OTHER)).toBe('[secret]');
});

test('a linked file and UTF-16 are read, and a pipe or a broken link holds nothing up', () => {
  const dir = scratchDir({ 'kept/values': `A_KEY=${KEY}` });
  symlinkSync('kept/values', `${dir}/.env`);
  symlinkSync('.env.loop', `${dir}/.env.loop`);
  execFileSync('mkfifo', [`${dir}/.env.pipe`]);
  writeFileSync(`${dir}/windows.env`, `\uFEFFB_KEY=${OTHER}\r\n`, 'utf16le');

  expect(redactorOf(dir).redact(`${KEY} ${OTHER}`)).toBe('[secret] [secret]');
});
