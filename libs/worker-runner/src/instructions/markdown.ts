import { parseDocument } from 'yaml';

const FRONT_MATTER = /^---[ \t]*\n([^]*?)^---[ \t]*$/m;
const FIELD = /^([\w-]+):(.*(?:\n(?![\w-]+:).*)*)/gm;
const FENCED = /^[ \t]*(`{3,}|~{3,})[^]*?^[ \t]*\1/gm;
const CODE_SPAN = /`[^`\n]*`/g;
const COMMENT_BLOCK = /^<!--(?:(?!<!--|-->)[^])*-->[ \t]*$\n*/gm;

/** A Markdown file, and what its front matter says. */
export interface Page {
  body: string;
  text(field: string): string | undefined;
  /** A list, or a text with commas. Those within brackets separate nothing. */
  list(field: string): string[] | undefined;
}

export function readPage(text: string): Page {
  const found = text.startsWith('---') ? FRONT_MATTER.exec(text) : null;
  const [head = '', yaml = ''] = found?.index === 0 ? found : [];
  const fields = new Map([...yaml.matchAll(FIELD)].map(([, name, value = '']) => [name, value]));
  const valueOf = (field: string) => parseValue(fields.get(field));
  return {
    body: text.slice(head.length).trim(),
    text(field) {
      const value = valueOf(field);
      return (typeof value === 'string' ? value : fields.get(field))?.trim() || undefined;
    },
    list(field) {
      const value = valueOf(field);
      const items =
        typeof value === 'string' ? value.match(/(?:\{[^{}]*\}|\([^()]*\)|[^,])+/g) : value;
      return Array.isArray(items) ? items.map((item) => String(item).trim()) : undefined;
    },
  };
}

/** People write `paths: *.ts`, or a colon in a description. What is not YAML counts as written. */
function parseValue(written: string | undefined): unknown {
  if (written === undefined) return undefined;
  try {
    const document = parseDocument(`value:${written}`, { schema: 'failsafe' });
    if (document.errors.length === 0) return (document.toJS() as { value: unknown }).value;
  } catch {
    // A pattern that starts with a star is taken for an alias.
  }
  const items = [...written.matchAll(/^[ \t]*- +["']?(.*?)["']?$/gm)].map(([, item]) => item);
  return items.length > 0 ? items : written.trim();
}

/** A comment on lines of its own is for people. One in a code block is an example. */
export const withoutComments = (text: string): string =>
  text.replace(new RegExp(`${FENCED.source}|${COMMENT_BLOCK.source}`, 'gm'), (found) =>
    found.startsWith('<!--') ? '' : found,
  );

/** The paths that a text names as `@path`, outside code. */
export function importsIn(text: string): string[] {
  const prose = text.replace(FENCED, '').replace(CODE_SPAN, '');
  return [...prose.matchAll(/(?<=^|\s)@((?:\\ |[^\s#])+)/g)].map(([, path = '']) =>
    path.replaceAll('\\ ', ' ').replace(/[.,;:!?)]{1,3}$/, ''),
  );
}
