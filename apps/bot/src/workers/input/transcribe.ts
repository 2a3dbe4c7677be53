import { given } from '../../home/home';
import { leanFetch, reasonOf } from '@citadel/http';
import { Refusal } from '../../refusal';

/** An OpenAI-compatible speech-to-text service. */
export interface Transcription {
  url: string;
  key?: string;
  model: string;
}

const PATH = '/audio/transcriptions';
const SILENCE_MS = 120_000;
const MOST_REDIRECTS = 5;

export function transcriptionFrom(env: NodeJS.ProcessEnv): Transcription | undefined {
  const base = given(env.CITADEL_TRANSCRIBE_URL)?.replace(/\/+$/, '');
  if (!base) return undefined;
  if (!/^https?:\/\//.test(base) || !URL.canParse(base)) {
    throw new Refusal('CITADEL_TRANSCRIBE_URL must be an address such as https://host/v1.');
  }
  return {
    url: base.endsWith(PATH) ? base : base + PATH,
    key: given(env.CITADEL_TRANSCRIBE_KEY),
    model: given(env.CITADEL_TRANSCRIBE_MODEL) ?? 'whisper-1',
  };
}

export async function transcribe(
  { url, key, model }: Transcription,
  audio: { name: string; bytes: Uint8Array },
  signal: AbortSignal,
): Promise<string> {
  const form = new FormData();
  form.set('model', model);
  form.set('file', new Blob([audio.bytes]), audio.name);
  try {
    const response = await postForm(url, key, form, signal);
    if (response.status !== 200) {
      throw new Error(`status ${response.status}, ${response.text().slice(0, 200)}`);
    }
    const { text } = JSON.parse(response.text()) as { text?: unknown };
    if (typeof text !== 'string' || !text.trim()) throw new Error('no words were heard');
    return text.trim();
  } catch (error) {
    throw new Refusal(`The voice message could not be transcribed: ${reasonOf(error)}.`);
  }
}

/** Follows the redirects that keep a request's body, but gives the key to no other origin. */
async function postForm(url: string, key: string | undefined, form: FormData, signal: AbortSignal) {
  const encoded = new Response(form);
  const contentType = encoded.headers.get('content-type') ?? '';
  const body = new Uint8Array(await encoded.arrayBuffer());
  const { origin } = new URL(url);
  let target = new URL(url);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const login = key && target.origin === origin ? { authorization: `Bearer ${key}` } : {};
    const headers = { 'content-type': contentType, 'user-agent': 'citadel', ...login };
    const request = { method: 'POST', headers, body, signal };
    const response = await leanFetch(target.href, request, SILENCE_MS);
    const { location } = response.headers;
    if (!location || ![307, 308].includes(response.status)) return response;
    target = new URL(location, target);
  }
  throw new Error('too many redirects');
}
