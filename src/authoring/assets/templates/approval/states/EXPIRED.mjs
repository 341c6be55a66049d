// ray: next: result
console.log('EXPIRED: nobody answered, so nothing was changed.');
