export { RayError } from './language/error.js';
