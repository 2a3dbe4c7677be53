import { messageOf } from '@citadel/plain-text';
import { given } from '../../home/home';
import { Refusal } from '../../refusal';

/** An OpenAI-compatible speech-to-text service. */
export interface Transcription {
  url: string;
  key?: string;
  model: string;
}

const PATH = '/audio/transcriptions';
const TIMEOUT_MS = 120_000;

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
  const body = new FormData();
  body.set('model', model);
  body.set('file', new Blob([audio.bytes]), audio.name);
  try {
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: key ? { authorization: `Bearer ${key}` } : {},
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    if (!response.ok) {
      throw new Error(`status ${response.status}, ${(await response.text()).slice(0, 200)}`);
    }
    const { text } = (await response.json()) as { text?: unknown };
    if (typeof text !== 'string' || !text.trim()) throw new Error('no words were heard');
    return text.trim();
  } catch (error) {
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    throw new Refusal(`The voice message could not be transcribed: ${messageOf(cause)}.`);
  }
}
