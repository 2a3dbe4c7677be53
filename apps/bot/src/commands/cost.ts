import type { Sums } from '@citadel/jsonl-logger';
import { heading } from '../cards/heading';
import { specName } from '../cards/spec-card';
import { bold, code, italic, lines, paragraphs, rich, type Text } from '../text/rich';
import { dollars, spent, today, total } from '../text/units';
import type { Handler } from './request';

const MOST = 7;

/** Picks one figure from the ledger's sums. */
type Figure = (sums: Sums) => number | undefined;

export const cost: Handler<'cost'> = async (_, { project }) => {
  const { totalUsd, tokens, estimatedUsd, ...rest } = await project.ledger.totals();
  const reported = { ...rest, total: totalUsd };
  const specs = await project.specs.list();
  const { day, spec } = project.settings.budgetUsd;

  const amount = (figure: Figure, sums: Sums | undefined) => (sums && figure(sums)) ?? 0;
  const shown = (figure: Figure) => spent(amount(figure, reported), amount(figure, tokens));
  const counted = (figure: Figure) => amount(figure, reported) + amount(figure, estimatedUsd);
  const ofDay = (date: string) => (sums: Sums) => total(sums.byDay[date]);
  const dearest = (by: 'byWorker' | 'bySpec', name: (key: string) => Text) =>
    Object.keys(reported[by])
      .map((key): [Text, Figure] => [name(key), (sums) => sums[by][key]])
      .sort(([, a], [, b]) => counted(b) - counted(a));
  const table = (title: string, rows: [Text, Figure][]) =>
    rows.length > 0 &&
    lines(bold(title), ...rows.slice(0, MOST).map(([name, of]) => rich`${shown(of)} · ${name}`));
  const named = (id: string) => {
    const found = specs.find((one) => one.id === id);
    return found ? specName(found) : code(id);
  };

  const days = Object.keys(reported.byDay).sort().reverse();
  const ofToday = ofDay(today());
  const asDollars = amount(ofToday, tokens) > 0 ? `, counted as ${dollars(counted(ofToday))}` : '';
  return {
    text: paragraphs(
      lines(
        heading(project, 'Cost'),
        `Today: ${shown(ofToday)}${day ? `${asDollars} of ${dollars(day)}` : ''}`,
        `In all: ${shown((sums) => sums.total)}`,
        spec ? `Budget for each spec: ${dollars(spec)}` : '',
      ),
      table(
        'By day (UTC)',
        days.map((date) => [date, ofDay(date)]),
      ),
      table('By worker', dearest('byWorker', String)),
      table('By spec', dearest('bySpec', named)),
      lines(
        (totalUsd > 0 || !tokens) &&
          italic("Claude Code's figures, at API prices. A subscription is not billed this way."),
        tokens &&
          italic(
            'Tokens are of agents that report no dollars. A budget counts them at the worker\'s "price", or else at that of a large model.',
          ),
      ),
    ),
  };
};
