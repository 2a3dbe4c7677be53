import { cleanUp } from './scratch';

// Starting three workers takes as long as most tests do. See `startWorkersAhead`.
process.env.CITADEL_START_AHEAD = 'off';
// No test depends on the size of the machine.
process.env.CITADEL_MAX_JOBS = process.env.CITADEL_MAX_CHECKS = '16';

afterEach(cleanUp);
