#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    arcwise_fuzz::text(bytes);
});
