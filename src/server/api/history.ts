export * from '../../runner/views/schemas/history.js';
