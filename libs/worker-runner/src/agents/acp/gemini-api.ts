import type { Tokens } from '../../run';
import type { Env } from '../../settings';
import type { ApiRefusal, ModelApi } from './recipe';

const DEFAULT_URL = 'https://generativelanguage.googleapis.com';
const DAY_MS = 86_400_000;

interface ErrorDetail {
  reason?: string;
  retryDelay?: string;
  violations?: { quotaId?: string; quotaValue?: string; quotaDimensions?: { model?: string } }[];
}

function errorIn(body: string): { message?: string; details?: ErrorDetail[] } {
  try {
    // A stream's error comes in a list.
    const [first] = [JSON.parse(body) as { error?: object }].flat();
    return first?.error ?? {};
  } catch {
    return {};
  }
}

/** Daily quotas begin anew at midnight in California. */
function nextQuotaDay(now: number): number {
  const there = new Date(now).toLocaleTimeString('en-GB', { timeZone: 'America/Los_Angeles' });
  return now + DAY_MS - Date.parse(`1970-01-01T${there}Z`);
}

export function explain({ status, body }: ApiRefusal, now = Date.now()) {
  const { message: detail, details = [] } = errorIn(body);
  if (!detail) return undefined;
  if (details.some(({ reason }) => reason === 'API_KEY_INVALID'))
    return { code: 'bad-key', detail } as const;
  if (/input token count.*exceeds/i.test(detail))
    return { code: 'context-too-long', detail } as const;
  // A quota of nothing, as a free key has for some models, does not come back.
  if (/limit: 0(?![\d.])|\bspend(ing)? cap\b|credits are depleted/i.test(detail)) {
    return { code: 'no-credit', temporary: undefined, resetsAt: undefined, detail } as const;
  }
  if (status !== 429) return { detail };
  const quotas = details.flatMap(({ violations = [] }) => violations);
  // Its delay is then a few seconds, which is not true.
  if (quotas.some(({ quotaId = '' }) => /PerDay|Daily/.test(quotaId))) {
    return { message: "Gemini's daily quota is used up.", resetsAt: nextQuotaDay(now) };
  }
  const seconds = parseFloat(details.find(({ retryDelay }) => retryDelay)?.retryDelay ?? '');
  return seconds ? { detail, resetsAt: now + Math.ceil(seconds * 1000) } : { detail };
}

function tokensIn(end: string): Tokens | undefined {
  const at = end.lastIndexOf('"usageMetadata"');
  if (at < 0) return undefined;
  const count = (name: string) =>
    Number(new RegExp(`"${name}TokenCount":\\s*(\\d+)`).exec(end.slice(at))?.[1] ?? 0);
  const cached = count('cachedContent');
  return {
    input: count('prompt') - cached,
    cached,
    output: count('candidates') + count('thoughts'),
  };
}

export const geminiApi = (env: Env): ModelApi => ({
  url: env.GOOGLE_GEMINI_BASE_URL?.trim() || DEFAULT_URL,
  key: env.GEMINI_API_KEY?.trim(),
  headersFor: (key) => ({ 'x-goog-api-key': key }),
  turns: /^\/v1(beta)?\/models\/[\w.-]+:streamGenerateContent$/,
  asides: /^\/v1(beta)?\/models\/[\w.-]+:(generateContent|countTokens)$/,
  tokensIn,
  explain,
});
