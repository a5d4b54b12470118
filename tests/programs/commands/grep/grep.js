const fs = require("fs");

function main(args) {
  let ignoreCase = false;
  let invert = false;
  let numbered = false;
  while (args.length > 0 && args[0].startsWith("-")) {
    const option = args.shift();
    if (option === "-i") {
      ignoreCase = true;
    } else if (option === "-v") {
      invert = true;
    } else if (option === "-n") {
      numbered = true;
    } else {
      return 2;
    }
  }
  if (args.length !== 2) {
    return 2;
  }
  let text;
  try {
    text = fs.readFileSync(args[1], "utf8");
  } catch (error) {
    return 2;
  }

  const word = ignoreCase ? args[0].toLowerCase() : args[0];
  const lines = text.split("\n");
  if (lines[lines.length - 1] === "") {
    lines.pop();
  }
  let printed = 0;
  for (let i = 0; i < lines.length; i++) {
    const line = ignoreCase ? lines[i].toLowerCase() : lines[i];
    const found = line.includes(word);
    if (found !== invert) {
      const prefix = numbered ? (i + 1) + ":" : "";
      console.log(prefix + lines[i]);
      printed++;
    }
  }
  return printed > 0 ? 0 : 1;
}

process.exitCode = main(process.argv.slice(2));
