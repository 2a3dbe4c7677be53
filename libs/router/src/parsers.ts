import type { CitadelCommand, CommandOf, Parser } from './command';
import { afterName, distinctIds, idsIn, trim, withoutBackticks, withoutInvisibles } from './typing';

const WORKER = /^[:`"'“‘<\s]*([\p{L}\p{N}_](?:\.?[\p{L}\p{N}_\-\p{Cf}])*)[`"'”’>]?\p{Cf}*(.*)$/su;

/** A command that takes nothing. More text is refused, since it would be lost in silence. */
export function noArguments<const Kind extends string>(kind: Kind): Parser<{ kind: Kind }> {
  return (rest) => (rest ? 'extra' : { kind });
}

/** A command that takes exactly one id. */
export function oneId<const Kind extends string>(kind: Kind): Parser<{ kind: Kind; id: string }> {
  return (rest) => {
    const [id, another] = distinctIds(rest);
    if (!id) return 'incomplete';
    return another ? 'extra' : { kind, id };
  };
}

function optionalId(build: (id?: string) => CitadelCommand): Parser {
  return (rest) => {
    const [id, another] = distinctIds(rest);
    // Without an id `/stop` stops everything, so one that cannot be read must not count as none.
    if (another || (rest && !id)) return 'extra';
    return build(id);
  };
}

export function addressTo(worker: string): Parser {
  return (text) => ({ kind: 'address', worker, text });
}

export const address: Parser = (rest) => {
  const [, worker, tail = ''] = WORKER.exec(rest) ?? [];
  const text = afterName(tail);
  if (!worker || text === undefined) return 'incomplete';
  return { kind: 'address', worker: withoutInvisibles(worker).toLowerCase(), text };
};

export const role = optionalId((id) => ({ kind: 'role', ...(id && { worker: id.toLowerCase() }) }));

export const compact = optionalId((id) => ({
  kind: 'compact',
  ...(id && { worker: id.toLowerCase() }),
}));

export const diff = optionalId((id) => ({ kind: 'diff', ...(id && { id }) }));

export const stop = optionalId((target) => ({ kind: 'stop', ...(target && { target }) }));

/** A model's name may end in a bracket, as `opus[1m]` does, so only spaces and commas part the words. */
export const model: Parser = (rest) => {
  const words = withoutInvisibles(rest).match(/[^\s,`]+/g) ?? [];
  if (words.length > 4) return 'extra';
  return { kind: 'model', words: words.map((word) => word.replace(/\.$/, '')) };
};

export const approve: Parser = (rest) => ({ kind: 'approve', ids: distinctIds(rest) });

export const reject: Parser = (rest) => {
  const first = idsIn(rest).next().value;
  if (!first) return { kind: 'reject' };
  const reason = trim(rest.slice(first.end).replace(/^[\s,;:，、]*(?:[-–—]\s)?/u, ''));
  return { kind: 'reject', id: first.id, ...(reason && { reason }) };
};

export const run: Parser = (rest) => {
  const [, named = rest, tail] = /^(.*?\S)\s+on(?:\s+|$)(.*)$/isu.exec(rest) ?? [];
  // No branch's name ends in a dot.
  const on = tail && withoutInvisibles(tail).replace(/^[`"'“‘]+|[`"'”’.\s]+$/gu, '');
  if (on === '') return 'incomplete';
  if (on && /\s/.test(on)) return 'extra';
  const ids = distinctIds(named);
  const base = on ? { on } : {};
  if (!ids.some((id) => id.toLowerCase() === 'all')) return { kind: 'run', ids, ...base };
  return ids.length === 1 ? { kind: 'run', ids: 'all', ...base } : 'extra';
};

/** A project is named after its folder, so spaces and dots are part of the name. */
export const project: Parser = (rest) => {
  const name = withoutBackticks(withoutInvisibles(rest)).replace(/^["“„](.*)["“”]$/u, '$1');
  return { kind: 'project', ...(name && { name }) };
};

/** Whatever follows, someone who asks for help gets it. */
export const help = (): CommandOf<'help'> => ({ kind: 'help' });

export const start: Parser = (payload) => ({ kind: 'start', ...(payload && { payload }) });
