export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

export interface Answer {
  status: number;
  /** With names in lower case. */
  headers: Record<string, string | undefined>;
  text: string;
}

/** Sends one request. It must not follow redirects, since the token may not go along. */
export type Transport = (url: string, request: Outgoing) => Promise<Answer>;

const TIMEOUT_MS = 60_000;

export const fetchTransport: Transport = async (url, request) => {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(url, { ...request, redirect: 'manual', signal });
  const headers = Object.fromEntries(response.headers);
  return { status: response.status, headers, text: await response.text() };
};
