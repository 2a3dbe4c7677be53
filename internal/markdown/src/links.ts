const MAX_URL_LENGTH = 2048;

/** The address, if Telegram takes it as a link and no login in it hides its host. */
export function webAddress(target: string): URL | undefined {
  if (!/^https?:\/\/[^\s/\\][^\s\\]*$/i.test(target) || !URL.canParse(target)) return undefined;
  const url = new URL(target);
  const isAcceptable =
    /^[a-z\d-]+(\.[a-z\d-]+)+$/.test(url.hostname) &&
    url.port !== '0' &&
    !url.username &&
    !url.password &&
    url.href.length <= MAX_URL_LENGTH;
  return isAcceptable ? url : undefined;
}

/**
 * How a link is shown: its label leads to `url`, and `after` follows as text. One that is no web
 * address, or whose label could mislead, has no `url` and is followed by its target.
 */
export function readLink(label: string, target: string): { url?: string; after?: string } {
  if (!label.trim()) return { after: target };
  if (!target || label === target) return {};
  const url = webAddress(target);
  const asRead = label.normalize('NFKC').replace(/\p{Default_Ignorable_Code_Point}/gu, '');
  if (!url || /:\/\/|www\./i.test(asRead)) return { after: ` (${target})` };
  // `README.md` and `bank.com` look alike, so both get the true host beside them.
  const passesForHost =
    /[\p{L}\d][.。]\p{L}{2}|\d\.\d+\.\d+\.\d/u.test(asRead) && asRead !== url.host;
  return { url: url.href, after: passesForHost ? ` (${url.host})` : undefined };
}
