import { drive } from './drive';
import { plan } from './plan';
import { type Receipt, score } from './score';

type Options = Record<'messages' | 'kills' | 'faults' | 'seed' | 'deadline', number>;

/** Prints the figures, and says whether nothing was lost or ran twice. */
export async function soakMessages(options: Options): Promise<boolean> {
  const { messages, seed } = options;
  const startedAt = Date.now();
  const seconds = () => Math.round((Date.now() - startedAt) / 1000);
  const run = await drive(plan(options), {
    ...options,
    onProgress(sent, killed) {
      if (sent % 100 === 0) console.error(`${sent} sent, ${killed} kills, ${seconds()} s`);
    },
  });

  const result = score(run.traces);
  const failed = new Set([...result.lost, ...result.runTwice].slice(0, 10));
  for (const trace of run.traces)
    if (failed.has(trace.order.tag)) console.error(JSON.stringify(trace));
  const listed = (tags: string[]) => [tags.length, ...tags.slice(0, 10)].join(' ');
  const repeats = (after: Receipt) => result.repeated.filter((one) => one === after).length;
  const { fromMb, toMb } = run.memory;
  console.log(`${messages} messages, ${run.kills} kills, ${run.faults} Telegram faults, seed ${seed}, ${seconds()} s
lost           ${listed(result.lost)}
run twice      ${listed(result.runTwice)}
repeated       ${result.repeated.length} (${repeats('lost')} after one of ${run.lostAcknowledgements} lost acknowledgements, ${repeats('killed')} after a kill in mid-send, ${repeats('acknowledged')} otherwise)
memory growth  ${(toMb - fromMb).toFixed(1)} MB (${fromMb.toFixed(1)} to ${toMb.toFixed(1)} MB over the last ${run.memory.messages} messages)
resume cards   ${result.interrupted}
retried        ${result.retried} read-only runs (${result.retriedAfterLastWord} after the model's last word)`);
  return result.lost.length + result.runTwice.length === 0;
}
