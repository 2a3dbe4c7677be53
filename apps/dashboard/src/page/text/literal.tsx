import { visible } from '@citadel/plain-text';

/** Text that the owner approves. Markdown could hide a part of it, so only `code` is styled. */
export function Literal({ text }: { text: string }) {
  return (
    <p className="markdown verbatim">
      <WithCode text={text} />
    </p>
  );
}

/** The same within a line. */
export function WithCode({ text }: { text: string }) {
  return visible(text)
    .split(/(?<!`)`([^`\n]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
