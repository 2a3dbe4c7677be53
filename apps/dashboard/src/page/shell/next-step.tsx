import { linkTo, type CardAddress } from '@citadel/bot-status';
import { Check, Copy, Send } from 'lucide-react';
import { useState } from 'react';
import { useStream } from '../data/stream';

interface Props {
  /** The project's name. */
  project: string;
  /** The card that has the buttons for it, in Telegram. */
  card?: CardAddress;
  /** What to type where there is no link, the likeliest first. */
  commands: string[];
  label?: string;
  primary?: boolean;
}

/** What to do next: a link that brings a card up in Telegram, or else commands to copy. */
export function NextStep({ project, card, commands, label = 'Open in Telegram', primary }: Props) {
  const projects = useStream().overview?.projects ?? [];
  const chat = projects.find(({ name }) => name === project)?.chat;
  if (chat && card) {
    return (
      <a
        className={primary ? 'command primary' : 'command'}
        href={linkTo(chat, card)}
        target="_blank"
        rel="noreferrer"
      >
        <Send /> {label}
      </a>
    );
  }
  // A spec is found by its id. Any other command acts on whichever project is active.
  const switchFirst = projects.length > 1 && card?.kind !== 'spec';
  return (
    <span className="commands">
      {switchFirst && (
        <>
          <Command text={`/project ${project}`} /> <span className="faint">then</span>
        </>
      )}
      {commands.map((text, index) => (
        <Command key={text} text={text} primary={primary && index === 0} />
      ))}
    </span>
  );
}

/** A command for the chat, copied by a click. The page itself sends nothing. */
function Command({ text, primary }: { text: string; primary?: boolean }) {
  const [copied, setCopied] = useState(false);

  async function copy(button: HTMLElement) {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      // A tunnel without HTTPS gets no clipboard.
      getSelection()?.selectAllChildren(button);
    }
  }

  return (
    <button
      className={primary ? 'command primary' : 'command'}
      aria-label={`${copied ? 'Copied' : 'Copy'} ${text}`}
      onClick={(event) => void copy(event.currentTarget)}
    >
      <code className="clip">{text}</code>
      {copied ? <Check /> : <Copy />}
    </button>
  );
}
