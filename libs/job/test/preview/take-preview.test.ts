import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { previewNotes, previewOf, readPictures } from '@citadel/spec-store';
import {
  scratchDir,
  scratchRepository,
  SITE,
  startOwnersServer,
  testWithPreview,
  until,
} from '@citadel/test-kit';
import { finishedJob, runWith, setUp } from '../fixture';

const SLOW = 240_000;
const preview = (more = {}) => ({ command: 'node serve.cjs', port: 3000, ...more });
const size = (png: Buffer) => `${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`;
const long = (end: string) =>
  `<body style="margin:0"><p style="height:3100px;margin:0">Top</p>${end}`;
const SPINNER = `<style>@keyframes turn { to { rotate: 1turn } }</style>
  <h1 style="animation: turn 1s infinite">Still the same</h1><input autofocus>`;

testWithPreview(
  'pages are pictured once they have rendered, where they differ, and once for each tree',
  async () => {
    const late = (text: string) =>
      `<body><script>setTimeout(() => document.body.append('${text} at ' + innerWidth), 1200)</script>`;
    const project = scratchRepository({
      ...SITE,
      'index.html': late('Before'),
      'same.html': SPINNER,
      'long.html': long('Old footer'),
      'broken.html': 'Works',
    });
    const { order, host, steps, evidence, paths } = await finishedJob(
      project.dir,
      {
        'index.html': late('After'),
        'long.html': long('New footer'),
        'broken.html': '<body><script>alert(1); throw new Error("no hunter" + 2)</script>',
      },
      { preview: preview({ paths: ['/', '/same', '/long', '/broken'] }) },
    );

    expect(paths).toEqual(['broken.html', 'index.html', 'long.html']);
    const pictures = await readPictures(order.stateDir, evidence);
    expect(pictures.slice(0, 6).map(({ label, bytes }) => `${label} ${size(bytes)}`)).toEqual([
      '/ · phone, 390 px · before 390x844',
      '/ · phone, 390 px · after 390x844',
      '/ · laptop, 1280 px · before 1280x800',
      '/ · laptop, 1280 px · after 1280x800',
      expect.stringMatching(/^\/long · phone, 390 px · before · from 15\d\d px down 390x1600$/),
      expect.stringMatching(/^\/long · phone, 390 px · after · from 15\d\d px down 390x1600$/),
    ]);
    expect(previewNotes(evidence).map(({ text }) => text)).toEqual([
      'No visible change: /same',
      '/broken stayed blank, and threw Error: no [secret]',
    ]);
    expect(readdirSync(order.dir).filter((name) => name.startsWith('preview'))).toEqual([]);

    const again = await runWith({ ...order, followUp: 'Look again' }, host, {});
    expect(again.evidence.preview.views).toEqual(evidence.preview.views);
    expect(steps().filter((step) => step.startsWith('Taking pictures'))).toHaveLength(2);

    const failing = { ...order, followUp: 'Go on', spec: { ...order.spec, checks: ['false'] } };
    const later = await runWith(failing, host, { 'index.html': 'Later' });
    expect([later.outcome, previewOf(later.evidence)]).toEqual(['checks-failed', undefined]);
    expect(await readPictures(order.stateDir, later.evidence)).toEqual([]);
  },
  SLOW,
);

testWithPreview(
  'a preview gets what setup left at home and only the listed ports, and a base that cannot start is named',
  async () => {
    const [database, unlisted, devServer] = await Promise.all([1, 2, 3].map(startOwnersServer));
    const { dir } = scratchRepository({ 'index.html': 'No server yet' });
    const { order, host } = await setUp(dir, {
      setup: ['touch ~/installed'],
      preview: preview({
        command: `ls ~/installed && node -e 'fetch("http://127.0.0.1:${database.port}/rows")' && node serve.cjs`,
        port: devServer.port,
      }),
    });
    order.developer.settings.confinement = { localPorts: [database.port, devServer.port] };
    const url = `http://localhost:${unlisted.port}/logo.png`;
    const { evidence } = await runWith(order, host, {
      ...SITE,
      'index.html': `<img src="${url}">`,
    });

    expect(evidence.preview.problems).toEqual([
      expect.stringMatching(/^No pictures from before: .*exit code 1: Error: Cannot find module/),
      `/ could not load ${url} (net::ERR_CONNECTION_REFUSED)`,
    ]);
    expect(evidence.preview.views.map(({ change }) => change)).toEqual(['unknown', 'unknown']);
    expect([database.asked, unlisted.asked, devServer.asked]).toEqual([['/rows', '/rows'], [], []]);
  },
  SLOW,
);

testWithPreview('a server that never listens costs the pictures, and not the job', async () => {
  const { dir } = scratchRepository({ answer: '1' });
  const { outcome, evidence } = await finishedJob(
    dir,
    { answer: '2' },
    { preview: preview({ command: 'sleep 600' }), checkTimeoutMs: 1000 },
  );
  expect([outcome, evidence.preview.problems]).toEqual([
    'passed',
    ['No pictures: nothing listened on port 3000'],
  ]);
});

testWithPreview('a stop ends the server and the browser', async () => {
  const mark = randomUUID();
  const { dir } = scratchRepository({ answer: '1' });
  const command = `node -e 'process.title = "up-" + process.argv[1]; setInterval(() => {}, 1e6)' ${mark}`;
  const { order, host, stop } = await setUp(dir, { preview: preview({ command }) });
  const running = () => execFileSync('ps', ['-eww', '-o', 'args'], { encoding: 'utf8' });
  const job = runWith(order, host, { answer: '2' });
  await until(() => running().includes(`up-${mark}`));
  stop.abort();
  expect((await job).outcome).toBe('stopped');
  await until(() => !running().includes(mark));
});

test('outside git there is no base to picture, and the evidence says so', async () => {
  const { evidence } = await finishedJob(scratchDir(), { answer: '2' }, { preview: preview() });
  expect(previewNotes(evidence)).toEqual([
    { kind: 'problem', text: 'No pictures: they need git.' },
  ]);
});
