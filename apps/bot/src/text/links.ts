import { readLink } from '@citadel/markdown';
import { endOf, rewrite } from './rewrite';
import { join, styled, type Entity, type Rich } from './rich';

/** A link, unless Telegram would refuse it or its label could mislead. Then the target follows as text. */
export function link(label: Rich, target: string): Rich {
  const { url, after } = readLink(label.text, target);
  return join([url ? styled(label, { type: 'text_link', url }) : label, after]);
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
