// ray: next: result
console.log('REJECTED: nothing was changed.');
