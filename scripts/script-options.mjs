/** esbuild's options for a script that imports the source, which loads some packages late by `require()`. */
export const scriptOptions = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
};
