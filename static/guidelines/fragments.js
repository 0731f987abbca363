/** A part of a page, which the server has drawn and escaped. Null if it cannot be had. @param {string} address */
export async function fragment(address) {
  try {
    const response = await fetch(address, { signal: AbortSignal.timeout(30_000) });
    return response.ok && !response.redirected ? await response.text() : null; // a redirect leads to the login page
  } catch {
    return null;
  }
}
