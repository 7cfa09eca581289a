// Emscripten passes on none of Node's environment, and Rust's test runner takes unstable options only with this set.
Module.preRun = [() => (ENV.RUSTC_BOOTSTRAP = "1")];
