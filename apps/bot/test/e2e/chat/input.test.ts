import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { heldStep, recording, startCitadel, startFakeTranscription, tool } from '@citadel/test-kit';
import { png, requestWith } from './parts';

const attachedTo = ({ prompt }) => /attached:\n((?:.+\n?)+)/.exec(prompt)[1].trim().split('\n');

test('pictures and albums reach the model as images, and other files under a safe name', async () => {
  const { telegram, model, home } = await startCitadel();
  async function send(text, how) {
    await telegram.ask(text, 'Understood.', how);
    return model.requests.at(-1);
  }

  const photo = await send('/c what is this?', { photo: png() });
  expect(photo.prompt).toMatch(/^what is this\?/);
  expect(photo.images.map(({ mediaType }) => mediaType)).toEqual(['image/png']);

  const before = model.requests.length;
  telegram.say('', { photo: png(3), albumId: 'a' });
  telegram.say('/c compare these', { photo: png(4), albumId: 'a' });
  const album = await send('', { photo: png(5), albumId: 'a' });
  expect([album.images.length, model.requests.length - before]).toEqual([3, 1]);

  for (const bytes of [png(2, 8001), Buffer.concat([png(), Buffer.alloc(4e6)]), 'no picture']) {
    const large = await send('look', { document: { name: 'a.png', mimeType: 'image/png', bytes } });
    expect(large.images).toEqual([]);
    expect(readFileSync(attachedTo(large)[0]).equals(Buffer.from(bytes))).toBe(true);
  }

  const names = {
    '../../.ssh/id; $(x)\n.txt': 'ssh_id_x_.txt',
    '..': 'file',
    'Größe 1.csv': 'Größe_1.csv',
  };
  for (const [name, safe] of Object.entries(names)) {
    const [path] = attachedTo(await send('', { document: { name, bytes: 'text' } }));
    expect([basename(path), path.startsWith(home)]).toEqual([safe, true]);
  }

  const read = (request) => tool('Read', { file_path: attachedTo(request)[0] });
  model.on('read it', read, ({ toolResults }) => `It says: ${toolResults[0].text}`);
  const document = { name: `${'長'.repeat(200)}.log`, bytes: 'disk full' };
  expect((await telegram.ask('read it', 'It says', { document })).text).toContain('disk full');
});

test('what cannot reach a worker is refused with the reason, and an edit runs nothing', async () => {
  const { telegram, model } = await startCitadel();
  const document = { name: 'dump.sql', bytes: 'x', size: 21 * 1024 * 1024 };
  await telegram.ask('/d import', /dump\.sql is over 20 MB/, { document });
  await telegram.ask('', 'cannot read a sticker', { sticker: true });
  await telegram.ask('', 'CITADEL_TRANSCRIBE_URL', { voice: recording('Hello') });

  const lost = { fields: { document: { file_id: 'of-another-bot', file_name: 'plan.pdf' } } };
  await telegram.ask('/c read', /plan\.pdf is gone from Telegram.*Send your message again/, lost);
  telegram.fail('download', { status: 502, html: true });
  await telegram.ask('/c look', 'image.jpg could not be downloaded', { photo: png() });

  const typo = telegram.say('/stats');
  telegram.editMessage(typo, '/d delete it');
  telegram.editMessage(typo, '/d delete it all');
  await telegram.ask('/status', 'Nothing is running');
  const notices = telegram.messages.filter(({ text }) => text.includes('Send it as a new message'));
  expect(notices).toMatchObject([{ replyTo: typo.id, silent: true }]);
  expect(model.requests).toEqual([]);
});

test('a reaction is not taken for an edit, also after a restart', async () => {
  const citadel = await startCitadel();
  const { telegram } = citadel;
  const [liked, mended] = [telegram.say('/help'), telegram.say('/stats')];
  await telegram.ask('/status', 'Nothing is running');
  await citadel.bot.kill();
  await citadel.start();

  telegram.react(liked);
  telegram.editMessage(mended, '/status');
  await telegram.ask('/workers', 'Consultant');
  const notices = telegram.messages.filter(({ text }) => text.includes('An edit changes nothing'));
  expect(notices).toMatchObject([{ replyTo: mended.id }]);
});

test('a formatted paste reaches the worker as Markdown: after a command, quoted or forwarded', async () => {
  const { telegram, model } = await startCitadel();
  const rich = [
    { type: 'heading', size: 2, text: 'Plan' },
    { type: 'pre', language: 'sh', text: 'npm ci' },
  ];
  async function prompt(text, how) {
    await telegram.ask(text, 'Understood.', how);
    return model.requests.at(-1).prompt;
  }

  const command = { type: 'paragraph', text: '/d' };
  const answer = await telegram.ask('', /Understood|cannot read/, { rich: [command, ...rich] });
  expect(answer.text).toContain('Developer');
  expect(model.requests.at(-1).prompt).toContain('## Plan\n\n```sh\nnpm ci\n```');
  const quoted = /> ## Plan\n> ?\n> ```sh\n> npm ci/;
  expect(await prompt('', { rich, forwardedFrom: 'Docs' })).toMatch(quoted);
  const replyTo = telegram.say('', { rich, from: 666, chat: telegram.groupId });
  expect(await prompt('/c is this right?', { replyTo })).toMatch(quoted);
});

test('a split paste is one message, whatever its pieces start with, but /stop gets through', async () => {
  const { telegram, model } = await startCitadel();
  const pieces = [`/c explain\n${'a'.repeat(4000)}`, `/usr/lib/${'b'.repeat(4000)}`, '/d rm\nend'];
  for (const piece of pieces) telegram.say(piece);
  await telegram.next('Understood.');
  expect(model.requests.map(({ prompt }) => prompt)).toEqual([pieces.join('\n').slice(3)]);

  model.on('xxx', heldStep().step);
  telegram.say('x'.repeat(4000));
  await telegram.ask('/stop', 'Stopped');
  expect(requestWith(model, '/stop')).toBeUndefined();
});

test('a reply carries its quote to the right worker, and never starts the developer by surprise', async () => {
  const citadel = await startCitadel();
  const { telegram, model } = citadel;
  const ordersTo = (worker) =>
    citadel.log(worker).flatMap(({ role, text }) => (role === 'ceo' ? text : []));
  model.on(/^options/, 'Use Redis. Or use SQLite.');
  const own = telegram.say('/w ui-designer options');
  const answer = await telegram.next('Use Redis');
  async function reply(text, how) {
    await telegram.ask('/d', 'Plain messages');
    await telegram.ask(text, 'Understood.', how);
  }

  await reply('why?', { replyTo: answer, quote: 'Or use SQLite.' });
  expect(model.requests.at(-1).prompt).toMatch(/^why\?[^]*replying to this:\n> Or use SQLite\.$/);
  await reply('and also', { replyTo: own });
  await reply('yes, do that', {
    replyTo: telegram.say('An old note', { from: 5, chat: telegram.ownerId }),
  });
  expect(model.requests.at(-1).prompt).toContain('> An old note');
  await telegram.next(/Your reply went to .*Consultant.* start with \/d/);

  expect(ordersTo('ui-designer')).toEqual(['options', 'why?', 'and also']);
  expect(ordersTo('consultant')).toEqual(['yes, do that']);
  expect(ordersTo('developer')).toEqual([]);
});

test('voice is transcribed and shown, and a failure can be tried again', async () => {
  const speech = await startFakeTranscription();
  const env = { ...speech.env, CITADEL_TRANSCRIBE_MODEL: 'small' };
  const { telegram, model } = await startCitadel({ env });
  speech.failOnce();
  const failed = await telegram.ask('/c', 'status 503', { voice: recording('How big is it?') });
  expect(model.requests).toEqual([]);

  telegram.press(failed, 'Try again');
  await telegram.next('You said:\nHow big is it?');
  await telegram.next('Understood.');
  expect(model.requests.map(({ prompt }) => prompt)).toEqual(['How big is it?']);
  expect(speech.requests).toEqual([{ model: 'small', fileName: 'voice.ogg' }]);
});
