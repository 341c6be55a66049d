// ray: next: { land: LAND, pr: COMMIT }
console.log(process.env.RAYMOND_VAR_FINISH);
