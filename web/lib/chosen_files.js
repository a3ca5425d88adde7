// Patch files that were chosen in a form, as the API takes them.
const MOST_MIB = 32;

/** @param {File} file @returns {Promise<{name: string, data: string}>} */
function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, data: String(reader.result).replace(/^.*?(,|$)/, "") });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** Refuses what the server would, before any of it is read. @param {File[]} files all of one run */
export function checkFiles(files) {
  if (files.reduce((bytes, { size }) => bytes + size, 0) > MOST_MIB * 2 ** 20)
    throw new Error(`Patches may have ${MOST_MIB} MiB in all.`);
  const empty = files.find(({ size }) => !size);
  if (empty) throw new Error(`The file ${empty.name} is empty.`);
}

/** In the order of their names; undefined for none. @param {File[]} files */
export function encodeFiles(files) {
  if (!files.length) return undefined;
  const { compare } = new Intl.Collator("en", { numeric: true });
  return Promise.all(files.sort((a, b) => compare(a.name, b.name)).map(encoded));
}
