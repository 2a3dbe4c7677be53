import type { SDKRateLimitInfo } from '@anthropic-ai/claude-agent-sdk';
import type { LimitWindow, RunFailure } from '../../run';

/** Claude Code also sends every window's figures, which the SDK does not declare. */
type LimitInfo = SDKRateLimitInfo & {
  unifiedWindows?: Record<string, { utilization?: number; resetsAt?: number } | undefined>;
};

/** With `models`, a limit is not for the whole account. */
const LIMITS: Record<string, { name: string; models?: string[] } | undefined> = {
  five_hour: { name: '5-hour limit' },
  seven_day: { name: 'weekly limit' },
  seven_day_opus: { name: 'weekly limit for Opus', models: ['opus'] },
  seven_day_sonnet: { name: 'weekly limit for Sonnet', models: ['sonnet'] },
  seven_day_overage_included: { name: 'weekly limit for this model', models: [] },
};

/** The failure of a run that a subscription's limit has refused, if the reset is named. */
export function limitReached(info: SDKRateLimitInfo | undefined): RunFailure | undefined {
  if (info?.status !== 'rejected' || !info.resetsAt) return undefined;
  const { name, models } = LIMITS[info.rateLimitType ?? ''] ?? { name: 'usage limit' };
  return {
    code: 'rate-limited',
    message: `Claude's ${name} is reached.`,
    temporary: true,
    resetsAt: info.resetsAt * 1000,
    models,
  };
}

/** The failure of a run that an API key's monthly cap has refused. Only its words name the reset. */
export function capReached(detail: string): RunFailure | undefined {
  const [, day, time] = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/.exec(detail) ?? [];
  if (!day || !time) return undefined;
  return {
    code: 'rate-limited',
    message: "The API key's spending limit is reached.",
    temporary: true,
    resetsAt: Date.parse(`${day}T${time}Z`),
  };
}

export function windowsIn(info: LimitInfo): LimitWindow[] {
  const { rateLimitType: kind, status, resetsAt } = info;
  const utilization = status === 'rejected' ? 1 : info.utilization;
  const all = { ...info.unifiedWindows };
  if (kind && utilization !== undefined) all[kind] = { utilization, resetsAt };
  return Object.entries(all).flatMap(([key, { utilization: used, resetsAt: at } = {}]) => {
    const name = LIMITS[key]?.name;
    return name && at && used !== undefined ? { name, used, resetsAt: at * 1000 } : [];
  });
}
