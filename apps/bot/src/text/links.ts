import { endOf, rewrite } from './rewrite';
import { join, styled, type Entity, type Rich } from './rich';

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

/** A link, unless Telegram would refuse it or its label could mislead. Then the target follows as text. */
export function link(label: Rich, target: string): Rich {
  if (!label.text.trim()) return join([target]);
  if (!target || label.text === target) return label;
  const url = webAddress(target);
  const asRead = label.text.normalize('NFKC').replace(/\p{Default_Ignorable_Code_Point}/gu, '');
  if (!url || /:\/\/|www\./i.test(asRead)) return join([label, ` (${target})`]);
  const linked = styled(label, { type: 'text_link', url: url.href });
  // `README.md` and `bank.com` look alike, so both get the true host beside them.
  const passesForHost =
    /[\p{L}\d][.。]\p{L}{2}|\d\.\d+\.\d+\.\d/u.test(asRead) && asRead !== url.host;
  return join([linked, passesForHost && ` (${url.host})`]);
}

/** Turns links into text, with each target after its label. Those that `keep` accepts stay links. */
export function spellOutLinks(text: Rich, keep: (url: string) => boolean = () => false): Rich {
  const entities: Entity[] = [];
  const changes = [];
  for (const entity of text.entities) {
    const end = endOf(entity);
    if (entity.type !== 'text_link' || keep(entity.url)) entities.push(entity);
    else if (text.text.slice(entity.offset, end) !== entity.url)
      changes.push({ start: end, end, text: ` (${entity.url})` });
  }
  changes.sort((a, b) => a.start - b.start);
  return rewrite({ text: text.text, entities }, changes);
}
