// ray: next: result
process.stdout.write('drop');
