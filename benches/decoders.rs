//! Inference on random scores: `cargo bench --bench decoders [FILTER]`.
//!
//! Random scores are the hard case. A trained model's best heads are mostly a tree already, and
//! the decoders then return at once.

use arcwise::infer::transition::{ACTIONS, System, parse};
use arcwise::infer::{ChuLiuEdmonds, Decode, Eisner, KBest, Local, Marginalize, Sample, Viterbi};
use arcwise::parts::{Arcs, Chain, Parts};
use criterion::{BenchmarkId, Criterion};
use fastrand::Rng;

/// Measures `work` on many score buffers in turn, so that the CPU cannot learn the branches of one.
fn measure<R>(
    criterion: &mut Criterion,
    (name, words): (&str, usize),
    parts: &impl Parts,
    mut work: impl FnMut(&[f32]) -> R,
) {
    let mut random = Rng::with_seed(1);
    let mut buffer = |_| (0..parts.count()).map(|_| random.f32()).collect();
    let buffers: Vec<Vec<f32>> = (0..2000 / words).map(&mut buffer).collect();
    let mut buffers = buffers.iter().cycle();
    criterion.bench_with_input(BenchmarkId::new(name, words), &(), |bencher, ()| {
        bencher.iter(|| buffers.next().map(|scores| work(scores)));
    });
}

fn structure<P: Parts>(
    criterion: &mut Criterion,
    name: &str,
    layout: impl Fn(usize) -> P,
    inference: impl Decode<P> + Marginalize<P> + KBest<P> + Sample<P>,
) {
    for words in [10, 25, 50, 100, 400] {
        let parts = layout(words);
        let mut marginals = vec![0.0; parts.count()];
        measure(criterion, (&format!("{name}/best"), words), &parts, |scores| {
            inference.best(&parts, scores).unwrap()
        });
        measure(criterion, (&format!("{name}/marginals"), words), &parts, |scores| {
            inference.marginals(&parts, scores, &mut marginals).unwrap()
        });
    }
    let parts = layout(25);
    measure(criterion, (&format!("{name}/10-best"), 25), &parts, |scores| {
        inference.k_best(&parts, scores, 10).unwrap()
    });
    measure(criterion, (&format!("{name}/10-samples"), 25), &parts, |scores| {
        inference.sample(&parts, scores, 10, 1).unwrap()
    });
}

fn transitions(criterion: &mut Criterion) {
    let mut random = Rng::with_seed(1);
    for (system, width) in System::ALL.into_iter().flat_map(|system| [(system, 1), (system, 8)]) {
        criterion.bench_function(&format!("{system:?}/beam-{width}/25"), |bencher| {
            bencher.iter(|| parse(system, 25, width, 1, |_| [(); ACTIONS].map(|()| random.f32())));
        });
    }
}

fn main() {
    let second = std::time::Duration::from_secs(1);
    let criterion = Criterion::default().warm_up_time(second / 4).measurement_time(second);
    let criterion = &mut criterion.configure_from_args();
    structure(criterion, "local", Arcs::new, Local);
    structure(criterion, "mst", Arcs::new, ChuLiuEdmonds);
    structure(criterion, "eisner", Arcs::new, Eisner);
    structure(criterion, "viterbi", |words| Chain::new(words, 17), Viterbi);
    transitions(criterion);
    criterion.final_summary();
}
