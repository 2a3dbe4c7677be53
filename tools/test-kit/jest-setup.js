import { cleanUp } from './scratch';

// Starting three workers takes as long as most tests do. See `startWorkersAhead`.
process.env.CITADEL_START_AHEAD = 'off';

afterEach(cleanUp);
