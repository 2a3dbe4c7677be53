/**
 * Where a command may name its bot; the first group is the text before the name. Where `certain`
 * is false, another name is just a word: `@alice /tmp is full`, `/c @types/node is old`.
 */
const PLACES = [
  // @some_bot /status
  { certain: true, pattern: /^()@(\w+bot)[\s,:\p{Cf}]*(?=[/／])/iu },
  { certain: false, pattern: /^()@(\w+)[\s,:\p{Cf}]*(?=[/／])/u },
  // /status@some_bot, /w:id@some_bot
  { certain: true, pattern: /^([/／][\p{L}\p{N}_\p{Cf}]+(?::[\w.-]+)?)@(\w+)(?![\w/])/u },
  // /status @some_bot, /approve id@some_bot
  { certain: false, pattern: /^([/／]\S+(?:\s+[\w-]+(?=@))?)\s*@(\w+)(?=\s|$)/u },
];

/** The text without the name of the bot, or nothing if it is a command for another bot. */
export function withoutMention(text: string, botName?: string): string | undefined {
  const ours = botName?.replace(/^@/, '').toLowerCase();
  for (const { certain, pattern } of PLACES) {
    const [found, before = '', name = ''] = pattern.exec(text) ?? [];
    if (found === undefined) continue;
    if (ours ? name.toLowerCase() === ours : certain) text = before + text.slice(found.length);
    else if (certain) return undefined;
  }
  return text;
}
