// Options for jco's bundler.

export default { external: [/^sluice:/] };
