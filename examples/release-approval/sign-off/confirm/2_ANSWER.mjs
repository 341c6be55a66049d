// ray: next: result
console.log(JSON.stringify({ answer: process.env.RAYMOND_INPUT, askId: process.env.RAYMOND_ASK_ID }));
