import { oneLine, sections } from '@citadel/plain-text';
import type { Message } from '../outbox/message';
import { abridge, ABRIDGED } from '../text/abridge';
import { markdown } from '../text/markdown';
import { italic, lines, paragraphs, styled, type Part } from '../text/rich';
import { count } from '../text/units';
import type { Activity } from '../workers/activity';
import { fileDraft, filePlan, isBlock, isPlan, segmentsOf } from './drafts';
import { reportOf } from './routine-report';
import type { Answer, QueuedRun } from './store';

/** An answer longer than this also comes as a file. */
const LONG_ANSWER = 12_000;
const TOOL_LINES = 25;

/** Turns an answer into its messages: text, and a card in the place of each spec block or plan. */
export async function answerMessages(
  activity: Activity,
  run: QueuedRun,
  given: Answer,
): Promise<Message[]> {
  const { project, heading, about } = activity;
  const answer = run.routine ? reportOf(given) : given;
  if (!answer)
    return run.routine?.asked ? [{ text: lines(heading, 'Nothing to report.'), about }] : [];
  const source = sections(...answer.earlier, answer.text);
  const messages: Message[] = [];
  let lead = toolActivity(answer.toolLines);
  let words: string[] = [];
  let caption = source.length > LONG_ANSWER && 'The same answer, as a file.';
  const flush = (otherwise?: Part) => {
    const whole = markdown(words.join('\n\n'));
    const abridged = abridge(whole);
    if (abridged) caption = ABRIDGED;
    const body = paragraphs(lead, abridged ?? whole);
    const text = body.text.trim() ? body : otherwise;
    if (text) messages.push({ text: lines(heading, text), about });
    [lead, words] = [undefined, []];
  };

  const segments = segmentsOf(answer);
  const blocks = segments.filter(isBlock);
  const together = isPlan(blocks);
  for (const [index, segment] of segments.entries()) {
    if (segment.kind === 'text') words.push(segment.text);
    else if (!together || segment === blocks.at(-1)) {
      flush();
      const card = together
        ? filePlan(project, run, blocks)
        : fileDraft(project, run, segment, index);
      messages.push(await card);
    }
  }
  flush(!messages.length && italic('It finished without an answer.'));

  if (caption) {
    const file = { name: 'answer.md', bytes: Buffer.from(source) };
    messages.push({ text: caption, file, about });
  }
  return messages.map((message, index) => ({ ...message, silent: index > 0 }));
}

function toolActivity(toolLines: string[]): Part {
  const earlier = toolLines.length - TOOL_LINES;
  return styled(
    lines(
      earlier > 0 && `… ${count(earlier, 'earlier step')}`,
      ...toolLines.slice(-TOOL_LINES).map((line) => `› ${oneLine(line, 100)}`),
    ),
    { type: 'expandable_blockquote' },
  );
}
