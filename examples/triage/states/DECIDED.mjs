// The answer is one of the ask's options, so it holds no tag.
console.log(`<result>${process.env.RAYMOND_INPUT}</result>`);
