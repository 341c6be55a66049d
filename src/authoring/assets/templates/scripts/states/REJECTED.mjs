// ray: next: result
console.log('REJECTED');
