import { heading } from '../cards/heading';
import { specName } from '../cards/spec-card';
import { bold, code, italic, lines, paragraphs, rich, type Text } from '../text/rich';
import { dollars, today, total } from '../text/units';
import type { Handler } from './request';

const MOST = 7;

export const cost: Handler<'cost'> = async (_, { project }) => {
  const { totalUsd, byDay, byWorker, bySpec } = await project.ledger.totals();
  const specs = await project.specs.list();
  const { day, spec } = project.settings.budgetUsd;
  const dearest = (costs: Record<string, number>) =>
    Object.entries(costs).sort(([, a], [, b]) => b - a);
  const days = Object.keys(byDay).sort().reverse();
  const named = (id: string) => {
    const found = specs.find((one) => one.id === id);
    return found ? specName(found) : code(id);
  };
  return {
    text: paragraphs(
      lines(
        heading(project, 'Cost'),
        `Today: ${dollars(total(byDay[today()]))}${day ? ` of ${dollars(day)}` : ''}`,
        `In all: ${dollars(totalUsd)}`,
        spec ? `Budget for each spec: ${dollars(spec)}` : '',
      ),
      table(
        'By day (UTC)',
        days.map((date) => [date, total(byDay[date])]),
      ),
      table('By worker', dearest(byWorker)),
      table('By spec', dearest(bySpec), named),
      italic("Claude Code's figures, at API prices. A subscription is not billed this way."),
    ),
  };
};

function table(title: string, rows: [string, number][], name = (key: string): Text => key) {
  const shown = rows.slice(0, MOST).map(([key, usd]) => rich`${dollars(usd)} · ${name(key)}`);
  return shown.length > 0 && lines(bold(title), ...shown);
}
