import type { Attachment, IncomingMessage } from '../../chat/chat';

/** What came with the owner's own words. None of it is ever read as a command. */
export interface Material {
  attachments: Attachment[];
  forwards: { from: string; text: string }[];
  /** The message, or the part of it, that the owner replied to. */
  quote?: string;
}

/** What the owner sent a worker. */
export interface RunInput extends Material {
  text: string;
  /** The spec whose card it replies to. */
  revises?: string;
}

export const NO_MATERIAL: Material = { attachments: [], forwards: [] };
const LONGEST_QUOTE = 2000;

/** Joins the pieces of one message. */
export function readMessage(parts: readonly IncomingMessage[]): RunInput {
  const replyTo = parts.find((part) => part.replyTo)?.replyTo;
  return {
    text: parts
      .filter(({ forwardedFrom, text }) => forwardedFrom === undefined && text)
      .map(({ text }) => text)
      .join('\n'),
    attachments: parts.flatMap(({ attachments }) => attachments),
    forwards: parts.flatMap(({ forwardedFrom: from, text }) =>
      from === undefined ? [] : { from, text },
    ),
    quote: replyTo?.quote ?? replyTo?.text.slice(0, LONGEST_QUOTE).toWellFormed(),
  };
}

export const isEmpty = ({ text, attachments, forwards }: RunInput): boolean =>
  !text && !attachments.length && !forwards.length;
