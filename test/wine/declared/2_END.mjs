// ray: wait: { event: ci }
console.log(process.env.RAYMOND_COMMENT, process.env.RAYMOND_INPUT);
