// ray: next: result
console.log(`PASSED: ${JSON.parse(process.env.RAYMOND_VAR_REVIEW).findings}`);
