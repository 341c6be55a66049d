/** The seed of every property test. `npm run test:properties` sets a new one. */
export const SEED = Number(process.env.SEED || 1);
