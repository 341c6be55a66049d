// The answer is one of the ask's options, so it is safe to print.
const decision = { answer: process.env.RAYMOND_INPUT, askId: process.env.RAYMOND_ASK_ID };
console.log(`<result>${JSON.stringify(decision)}</result>`);
