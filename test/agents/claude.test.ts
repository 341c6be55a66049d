import { contract } from './contract.js';

contract('claude');
