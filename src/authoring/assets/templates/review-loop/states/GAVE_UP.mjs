// ray: next: result
console.log('NOT PASSED: 3 reviews each found faults.');
