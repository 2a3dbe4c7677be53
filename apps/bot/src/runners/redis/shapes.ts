import type {
  Byproducts,
  CheckRequest,
  CommandRun,
  Holdings,
  Parcel,
  ProofReport,
  ProofRequest,
  Report,
  TestResult,
} from '@citadel/job';
import {
  type CheckCause,
  type CheckRun,
  type FailingTest,
  type Fault,
  type FaultTally,
  type Proof,
  PROOF_KINDS,
  type SilencedTest,
  type UnmetPin,
} from '@citadel/spec-store';
import { z } from 'zod';

type Fields<T> = { [Key in keyof Required<T>]: z.ZodType<T[Key]> };

/** The schema of a library's type. It no longer compiles when that type gains a field. */
const shape = <T>(fields: Fields<T>) => z.object(fields) as unknown as z.ZodType<T>;

const text = z.string();
const texts = z.array(text);
const amount = z.number().nonnegative();
const port = z.int().min(1).max(65_535);
const objectName = text.regex(/^([\da-f]{40}|[\da-f]{64})$/);
const innerPath = text.refine((path) => !path.split('/').includes('..'));

const cause = shape<CheckCause>({
  kind: z.enum(['tool', 'package', 'port', 'sandbox', 'timeout', 'no-tests']),
  text,
  line: text.optional(),
  // Read from a command's output, so it may be any number.
  port: amount.optional(),
});

const testResult = shape<TestResult>({
  name: text,
  file: text.optional(),
  status: z.enum(['passed', 'failed', 'skipped']),
});

const runFields: Fields<CommandRun> = {
  command: text,
  run: shape<CheckRun>({
    result: z.enum(['passed', 'failed', 'timed-out', 'could-not-run']),
    exitCode: z.int().optional(),
    output: text,
    durationMs: amount,
    tests: z.object({ passed: amount, failed: amount, skipped: amount }).optional(),
    cause: cause.optional(),
    closedPorts: z.array(port).optional(),
  }),
  report: shape<Report>({
    tests: z.array(testResult),
    runs: amount,
    stoppedEarly: z.boolean(),
  }).optional(),
  complaints: texts.optional(),
  fullOutput: text.optional(),
  unmetPins: z
    .array(shape<UnmetPin>({ tool: text, file: text, wanted: text, used: text.optional() }))
    .optional(),
  trust: z.enum(['cached', 'confirmed', 'flaky']).optional(),
};
const commandRun = shape<CommandRun>(runFields);

const byproducts = shape<Byproducts>({
  made: z.array(innerPath),
  ignored: z.array(innerPath),
  sourceLike: z.array(innerPath),
  changed: z.array(z.object({ path: innerPath, object: objectName })),
});

const named = { name: text, file: text.optional() };
const some = <T>(item: z.ZodType<T>) => z.object({ count: amount, first: z.array(item) });

const proof = shape<Proof>({
  kind: z.enum(PROOF_KINDS),
  verdict: z.enum([
    'proven',
    'untested',
    'silenced',
    'cannot-fail',
    'nothing-fails-without',
    'only-fails-to-load',
    'faults-missed',
    'could-not-tell',
  ]),
  obstacle: text.optional(),
  cannotFail: text.optional(),
  failsWithout: some(
    shape<FailingTest>({ ...named, how: z.enum(['fails', 'does-not-load', 'in-source']) }),
  ).optional(),
  faults: shape<FaultTally>({
    noticed: amount,
    missed: z.array(shape<Fault>({ file: text, line: amount, from: text, to: text })),
    otherLanguages: texts,
  }).optional(),
  silenced: some(
    shape<SilencedTest>({
      ...named,
      how: z.enum(['fails', 'skipped', 'gone', 'not-run', 'edited']),
    }),
  ).optional(),
  durationMs: amount,
});

type Ran = Extract<ProofReport, { outcome: 'ran' }>;

const checkedRuns = z.array(
  shape<Ran['runs'][number]>({ ...runFields, byproducts: byproducts.optional() }),
);

export const reportSchema: z.ZodType<ProofReport> = z.union([
  shape<Ran>({
    outcome: z.literal('ran'),
    runs: checkedRuns,
    proof: proof.optional(),
  }),
  z.object({ outcome: z.literal('setup-failed'), failed: commandRun }),
]);

const requestFields: Fields<CheckRequest> = {
  commit: objectName,
  setup: texts,
  checks: texts,
  timeoutMs: amount,
  listByproductsAfter: texts.optional(),
};

export const parcelSchema = shape<Parcel>({
  request: z.union([
    shape<ProofRequest>({
      ...requestFields,
      base: objectName,
      kind: z.enum(PROOF_KINDS),
      before: z.array(commandRun),
      after: checkedRuns.optional(),
      ownChecks: texts.optional(),
    }),
    // A proof's request with a fault in it must not pass for one without a proof.
    z.strictObject(requestFields),
  ]),
  repository: text.regex(/^\w+$/),
  objectFormat: z.enum(['sha1', 'sha256']),
  prefix: innerPath,
  submodules: z.array(z.object({ path: innerPath.min(1), pinned: objectName })),
  shallow: z.array(objectName),
  confinement: z.object({
    denyRead: z.array(innerPath),
    denyWrite: z.array(innerPath),
    allowedHosts: texts,
  }),
});

export const holdingsSchema = shape<Holdings>({
  commits: z.array(objectName),
  shallow: z.array(objectName),
});
