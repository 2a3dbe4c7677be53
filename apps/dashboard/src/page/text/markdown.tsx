import { parseMarkdown, type Block, type Span, type Table } from '@citadel/markdown';
import { readable, visible } from '@citadel/plain-text';
import { memo, type ReactNode } from 'react';
import { Code } from './code';

const STYLES = { bold: 'strong', italic: 'em', strikethrough: 'del' } as const;

/** A worker's text, read as the chat reads it. HTML stays text, and no image is fetched. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const blocks = parseMarkdown(text).flatMap((part) => part.blocks);
  return <div className="markdown">{blocks.map(block)}</div>;
});

function block(one: Block, key: number): ReactNode {
  switch (one.type) {
    case 'paragraph':
    case 'heading':
      // A worker's headings are no part of the page's outline.
      return (
        <p key={key} className={one.type}>
          {one.spans.map(span)}
        </p>
      );
    case 'code':
      return <CodeBlock key={key} {...one} />;
    case 'quote':
      return <blockquote key={key}>{one.blocks.map(block)}</blockquote>;
    case 'list': {
      const List = one.items[0]?.number ? 'ol' : 'ul';
      return (
        <List key={key}>
          {one.items.map(({ number, box, blocks }, index) => (
            <li key={index} value={number} data-box={box}>
              {blocks.map(block)}
            </li>
          ))}
        </List>
      );
    }
    case 'table':
      return <Grid key={key} {...one} />;
    case 'rule':
      return <hr key={key} />;
  }
}

function CodeBlock({ text, language = '', caption }: Extract<Block, { type: 'code' }>) {
  const body = (
    <pre>
      <code>
        <Code text={visible(text)} language={language} />
      </code>
    </pre>
  );
  // The chat shows a card in a spec's place. Here its link follows the message.
  if (language.toLowerCase() === 'spec') {
    return (
      <details className="proposal">
        <summary>The proposed spec, as written</summary>
        {body}
      </details>
    );
  }
  return (
    <>
      {caption && <p className="faint">{readable(caption)}</p>}
      {body}
    </>
  );
}

/** It scrolls sideways where it is too wide, also by the keyboard. */
function Grid({ header, rows, align }: Table) {
  const cells = (Cell: 'th' | 'td', row: Span[][]) =>
    row.map((spans, column) => (
      <Cell key={column} style={{ textAlign: align[column] ?? undefined }}>
        {spans.map(span)}
      </Cell>
    ));
  return (
    <table tabIndex={0}>
      <thead>
        <tr>{cells('th', header)}</tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>{cells('td', row)}</tr>
        ))}
      </tbody>
    </table>
  );
}

function span(one: Span, key: number): ReactNode {
  if (typeof one === 'string') return readable(one);
  if (one.type === 'code') return <code key={key}>{visible(one.text)}</code>;
  if (one.type === 'link' || one.type === 'address') {
    return (
      <a key={key} href={one.url} title={one.url} target="_blank" rel="noreferrer">
        {one.type === 'link' ? one.spans.map(span) : visible(one.text)}
      </a>
    );
  }
  const Style = STYLES[one.type];
  return <Style key={key}>{one.spans.map(span)}</Style>;
}
