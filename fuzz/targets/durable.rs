#![no_main]

libfuzzer_sys::fuzz_target!(|noise: &[u8]| {
    throng_bench::mutants::durable(noise);
});
