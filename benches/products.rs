//! The matrix library at the small encoder's shapes, and at a large one that shows its ceiling:
//! `cargo bench --bench products`. An element is a multiply-add.

use criterion::{Criterion, Throughput};
use rten_gemm::{GemmExecutor, GemmInT, GemmInputA, GemmInputB, GemmOptions, GemmOutT};
use rten_tensor::Matrix;

/// Rows, inputs and outputs. A batch has about 700 words in about 48 sentences.
const SHAPES: [(&str, [usize; 3]); 6] = [
    ("ceiling", [512, 1024, 512]),
    ("lstm-input", [700, 256, 384]),
    ("lstm-step", [48, 128, 384]),
    ("lstm-step-of-one-sentence", [1, 128, 384]),
    ("head", [700, 256, 128]),
    ("relations", [700, 288, 51]),
];

/// Products of operands that are already in the kernel's layout.
fn products<Left: GemmInT, Right: GemmInT, Sum: GemmOutT>(
    criterion: &mut Criterion,
    name: &str,
    gemm: &GemmExecutor<Left, Right, Sum>,
) {
    let mut group = criterion.benchmark_group(name);
    for (shape, [rows, inputs, outputs]) in SHAPES {
        let (left, right) =
            (vec![Left::one(); rows * inputs], vec![Right::one(); inputs * outputs]);
        let left = gemm.prepack_a(Matrix::from_data([rows, inputs], &left[..]));
        let right = gemm.prepack_b(Matrix::from_data([inputs, outputs], &right[..]));
        let mut sums = vec![Sum::default(); rows * outputs];
        group.throughput(Throughput::Elements((rows * inputs * outputs) as u64));
        group.bench_function(shape, |bencher| {
            bencher.iter(|| {
                let (left, right) = (GemmInputA::Packed(&left), GemmInputB::Packed(&right));
                gemm.gemm(&mut sums, left, right, GemmOptions::default()).unwrap();
            });
        });
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let second = std::time::Duration::from_secs(1);
    let criterion = Criterion::default().warm_up_time(second / 4).measurement_time(second);
    let criterion = &mut criterion.configure_from_args();
    products(criterion, "int8", &GemmExecutor::<u8, i8, i32>::new());
    products(criterion, "f32", &GemmExecutor::<f32>::new());
    criterion.final_summary();
}
