import { isAbsolute } from 'node:path';
import { Api } from 'node-telegram-bot-api';
import { leanFetch, type HttpRequest } from '@citadel/http';
import { ChatError } from '../chat-error';
import { TelegramRefusal, toChatError } from './failure';
import { readLocalFile } from './local-file';

export interface TelegramAccess {
  token: string;
  /** Another Bot API server. */
  apiRoot?: string;
  /** How long an ordinary call may go unanswered. */
  timeoutMs?: number;
}

/** The Bot API of one bot. It keeps the token to itself, and fails only with a `ChatError`. */
export interface Client {
  botId: string;
  /** How far this machine's clock was ahead of Telegram's at the last poll, in whole minutes. */
  clockAheadMs: () => number;
  call: <T>(request: (api: Api) => Promise<T>) => Promise<T>;
  download: (fileId: string, signal: AbortSignal) => Promise<Uint8Array>;
}

/** The server is silent during a long poll, and while it fetches a file or passes one on. */
const SLOW_CALL = /\/(getUpdates|getFile|sendDocument|sendPhoto)$/;
const SLOW_CALL_MS = 120_000;
const TELEGRAM = 'https://api.telegram.org';
const MINUTE_MS = 60_000;

export function createClient(access: TelegramAccess): Client {
  const token = access.token.trim();
  const botId = botIdOf(token);
  const apiRoot = checkedRoot(access.apiRoot);
  const isSelfHosted = new URL(apiRoot).hostname !== new URL(TELEGRAM).hostname;
  const { timeoutMs = 20_000 } = access;
  let clockAheadMs = 0;
  async function transport(url: string, request: HttpRequest) {
    const response = await leanFetch(url, request, SLOW_CALL.test(url) ? SLOW_CALL_MS : timeoutMs);
    if (url.endsWith('/getUpdates') && response.headers.date) {
      const minutes = Math.round((Date.now() - Date.parse(response.headers.date)) / MINUTE_MS);
      clockAheadMs = minutes * MINUTE_MS || 0;
    }
    return response;
  }
  const api = new Api(token, {
    apiRoot,
    // The client would repeat a send that may have arrived. That decision is the outbox's.
    maxRetries: 0,
    timeoutMs: 0,
    fetch: transport as unknown as typeof fetch,
  });

  async function call<T>(request: (api: Api) => Promise<T>): Promise<T> {
    try {
      return await request(api);
    } catch (error) {
      throw toChatError(error, token);
    }
  }

  async function download(fileId: string, signal: AbortSignal): Promise<Uint8Array> {
    const { file_path: path = '' } = await call(() => api.getFile({ file_id: fileId }, signal));
    if (isSelfHosted && isAbsolute(path)) return readLocalFile(path, token);
    const link = `${apiRoot}/file/bot${token}/${path}`;
    const { status, bytes } = await call(() => transport(link, { signal }));
    if (isSelfHosted && status === 404) {
      throw new ChatError(
        'unavailable',
        'The Bot API server serves no files. Start it with --local',
      );
    }
    if (status !== 200) throw new TelegramRefusal(status, 'the download failed');
    return bytes;
  }

  return { botId, clockAheadMs: () => clockAheadMs, call, download };
}

function botIdOf(token: string): string {
  const id = /^(\d+):[\w-]+$/.exec(token)?.[1];
  if (id) return id;
  throw new ChatError(
    'refused',
    'The bot token is malformed. Copy all of it from @BotFather: digits, a colon, then letters and digits.',
  );
}

function checkedRoot(root = TELEGRAM): string {
  const url = URL.canParse(root) ? new URL(root) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url.href.replace(/\/+$/, '');
  throw new ChatError('refused', 'TELEGRAM_API_ROOT must be an http:// or https:// address.');
}
