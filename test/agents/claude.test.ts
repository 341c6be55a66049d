import { contract, toolServerContract } from './contract.js';

contract('claude');
toolServerContract('claude');
