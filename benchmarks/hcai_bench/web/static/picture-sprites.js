// Loading the PNG files that pictures name. All the pictures of a page share them.

const MOST_PIXELS = 32e6;
const RETRY_MS = 1000;

/** @type {Map<string, HTMLImageElement>} In the order of their last use. */
const loaded = new Map();
/** @type {Map<string, Promise<HTMLImageElement | undefined>>} */
const loading = new Map();
let pixels = 0;

/**
 * The sprite, if it has arrived.
 * @param {string} name
 */
export function spriteAtHand(name) {
  const image = loaded.get(name);
  if (image) {
    loaded.delete(name);
    loaded.set(name, image);
  }
  return image;
}

/**
 * After a failure it gives nothing, and late enough that the caller may simply ask again.
 * @param {string} name
 */
export function loadSprite(name) {
  const request = loading.get(name) ?? download(name).finally(() => loading.delete(name));
  loading.set(name, request);
  return request;
}

/** @param {string} name */
async function download(name) {
  const image = new Image();
  image.src = `assets/${name}`;
  try {
    await image.decode();
  } catch {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    return undefined;
  }
  loaded.set(name, image);
  pixels += image.width * image.height;
  for (const [oldName, old] of loaded) {
    if (pixels <= MOST_PIXELS) break;
    loaded.delete(oldName);
    pixels -= old.width * old.height;
  }
  return image;
}
