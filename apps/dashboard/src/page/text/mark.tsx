import { CircleAlert, CircleCheck, CircleX, Dot } from 'lucide-react';
import type { Tone } from '../../sheet-api';

const MARKS = { good: CircleCheck, warn: CircleAlert, bad: CircleX, note: Dot };

export function Mark({ tone }: { tone: Tone }) {
  const Icon = MARKS[tone];
  return <Icon className={tone === 'note' ? 'mark faint' : `mark ${tone}`} />;
}
