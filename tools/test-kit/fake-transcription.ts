import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onCleanUp } from './scratch';
import { sendJson } from './scripted-model/dialect';

const KEY = 'transcription-key-of-the-test-kit';
const error = (message: string) => ({ error: { message } });

/** A recording for the fake transcription service, which hears its bytes as text. */
export const recording = (words: string): Buffer => Buffer.from(words);

/** An OpenAI-compatible speech-to-text service on loopback. `cleanUp` closes it. */
export async function startFakeTranscription() {
  const requests: { model: string; fileName: string }[] = [];
  let failures = 0;

  async function answer(incoming: IncomingMessage): Promise<[status: number, body: object]> {
    const headers = { 'content-type': incoming.headers['content-type'] ?? '' };
    const body = new Response(await buffer(incoming), { headers });
    if (incoming.url !== '/v1/audio/transcriptions') return [404, error('Unknown path')];
    if (incoming.headers.authorization !== `Bearer ${KEY}`) return [401, error('Incorrect key')];
    if (failures-- > 0) return [503, error('The service is busy')];
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- enough for small test uploads
    const form = await body.formData();
    const [file, model] = [form.get('file'), form.get('model')];
    if (!(file instanceof File) || typeof model !== 'string') return [400, error('Missing field')];
    requests.push({ model, fileName: file.name });
    return [200, { text: await file.text() }];
  }

  const server = createServer((incoming, response) => {
    answer(incoming).then(
      ([status, body]) => sendJson(response, status, body),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => server.close().closeAllConnections());

  return {
    requests,
    /** Points Citadel at it. */
    env: {
      CITADEL_TRANSCRIBE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
      CITADEL_TRANSCRIBE_KEY: KEY,
    },
    failOnce: () => void (failures = 1),
  };
}
