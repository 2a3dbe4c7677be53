import { recording, startFakeTranscription, startProxy } from '@citadel/test-kit';
import { commandLine } from '../../cli/run';
import { requestWith } from './parts';

test('init, doctor, polling, sending, files and transcription all go through HTTPS_PROXY', async () => {
  const cli = await commandLine();
  const { telegram, model } = cli;
  const speech = await startFakeTranscription();
  const proxy = await startProxy({
    'bots.citadel.test': telegram.url,
    'speech.citadel.test': speech.env.CITADEL_TRANSCRIBE_URL,
  });
  const env = {
    ...speech.env,
    HTTPS_PROXY: proxy.url,
    NO_PROXY: '127.0.0.1',
    NODE_EXTRA_CA_CERTS: proxy.certFile,
    TELEGRAM_API_ROOT: 'https://bots.citadel.test',
    CITADEL_TRANSCRIBE_URL: 'https://speech.citadel.test/v1',
  };

  expect((await cli.run(['init'], env)).output).toContain(`@${telegram.botName}`);
  expect((await cli.run(['doctor'], env)).output).toMatch(/✓ Token.*✓ Updates/s);
  const refused = await cli.run(['doctor'], { ...env, HTTPS_PROXY: `me:hidden@${proxy.host}` });
  expect(refused.output).toMatch(/✗ Token .*login is missing or wrong.*at the proxy 127/);
  expect(refused.output).not.toContain('hidden');

  await cli.start(env);
  await telegram.ask('', 'Understood.', { voice: recording('spoken words') });
  expect(requestWith(model, 'spoken words')).toBeDefined();
  model.on('at length', 'Many words.\n\n'.repeat(1000));
  await telegram.ask('/c at length', ({ file }) => file);

  // Tunnels are reused, so a message pays for no handshake.
  const tunnels = proxy.requests.length;
  for (let round = 0; round < 10; round++) await telegram.ask('/help', 'Commands');
  expect(proxy.requests.length - tunnels).toBeLessThan(5);
});
