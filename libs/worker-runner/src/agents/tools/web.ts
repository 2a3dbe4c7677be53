import type { IncomingMessage } from 'node:http';
import { openResponse } from '@citadel/http';
import { judgeWhereItLeads } from '../../sandbox/host-rules';
import type { BuiltInHost } from '../agent';
import { count, mustAllow, objectOf, string, type Tool } from './tool';

const MAX_REDIRECTS = 8;
const MAX_BYTES = 5_000_000;
const MAX_TEXT = 50_000;
const LIMIT_MS = 60_000;
const HEADERS = { accept: 'text/markdown, text/html, text/*, */*', 'user-agent': 'Citadel' };

async function textOf(response: IncomingMessage): Promise<string> {
  const type = response.headers['content-type'] ?? 'text/plain';
  if (!/^text\/|json|xml|javascript/.test(type)) throw new Error(`It is ${type}, and not text.`);
  const decoder = new TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1]);
  let text = '';
  for await (const piece of response as AsyncIterable<Buffer>) {
    text += decoder.decode(piece, { stream: true });
    if (text.length > MAX_BYTES) break;
  }
  if (!type.includes('html')) return text;
  const { convert } = await import('html-to-text');
  return convert(text, { wordwrap: false, selectors: [{ selector: 'img', format: 'skip' }] });
}

export function webFetch(
  host: Pick<BuiltInHost, 'env' | 'permit'>,
): Tool<{ url: string; offset?: number }> {
  /** Each address on the way is judged as the first is. */
  async function fetchPage(url: string, withdrawn: AbortSignal, redirects = 0): Promise<string> {
    mustAllow(await host.permit({ kind: 'web', url }, withdrawn));
    mustAllow(await judgeWhereItLeads(url, host.env));
    const signal = AbortSignal.any([withdrawn, AbortSignal.timeout(LIMIT_MS)]);
    const response = await openResponse(
      new URL(url),
      { headers: HEADERS, signal },
      LIMIT_MS,
      host.env,
    );
    const { statusCode: status = 0, headers } = response;
    if (status < 300) return textOf(response).finally(() => response.destroy());
    response.destroy();
    if (status >= 400 || !headers.location) throw new Error(`${url} answered with ${status}.`);
    if (redirects === MAX_REDIRECTS) throw new Error(`${url} redirects too often.`);
    return fetchPage(new URL(headers.location, url).href, withdrawn, redirects + 1);
  }

  return {
    name: 'WebFetch',
    description: 'Gives the text of a public web page.',
    input: objectOf({ url: string() }, { offset: count('The character to begin at.') }),
    async serve({ url, offset = 0 }, { signal }) {
      const page = await fetchPage(url, signal);
      const end = offset + MAX_TEXT;
      const more = page.length > end ? `\n[There is more. Go on at offset ${end}.]` : '';
      return { text: page.slice(offset, end) + more };
    },
  };
}
