// On a terminal or into a file, Node writes at once. Into our pipes it would queue, and process.exit would lose the rest.
"use strict";

for (const name of ["stdout", "stderr"]) {
  const { get } = Object.getOwnPropertyDescriptor(process, name);
  Object.defineProperty(process, name, {
    configurable: true,
    enumerable: true,
    get() {
      const value = get.call(process);
      value._handle?.setBlocking?.(true);
      Object.defineProperty(process, name, { value, configurable: true, enumerable: true, writable: true });
      return value;
    },
  });
}
