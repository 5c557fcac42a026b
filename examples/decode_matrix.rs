//! Inference on a score matrix of your own: `cargo run --example decode_matrix`.

use arcwise::infer::{ArcScores, ChuLiuEdmonds, Eisner, Local};
use arcwise::ndarray::array;

fn main() -> arcwise::Result<()> {
    // A row for each dependent and a column for each head. Node 0 is the root.
    let words = ["root", "saw", "dogs", "today", "barking"];
    let matrix = array![
        [0.0, 0.0, 0.0, 0.0, 0.0],
        [4.0, 0.0, 1.0, 0.0, 0.0],
        [0.0, 3.0, 0.0, 0.0, 3.5],
        [0.0, 3.0, 0.5, 0.0, 1.0],
        [0.0, 1.0, 4.0, 0.0, 0.0],
    ];
    let scores = ArcScores::new(matrix.view())?;

    println!("local heads, with a cycle: {:?}", &*scores.best(Local)?);
    println!("best projective tree:      {:?}", &*scores.best(Eisner)?);
    let tree = scores.best(ChuLiuEdmonds)?;
    println!("best tree:                 {:?}", &*tree);

    let (marginals, log_z) = scores.marginals(ChuLiuEdmonds)?;
    for (dependent, head) in tree.arcs() {
        let probability = marginals[(dependent, head)];
        println!("  {:>7} <- {:<7} {probability:.2}", words[dependent], words[head]);
    }
    println!("entropy: {:.2} nats", scores.entropy(ChuLiuEdmonds)?);
    for (heads, score) in scores.k_best(ChuLiuEdmonds, 3)? {
        println!("{:?} has probability {:.2}", &*heads, (score - log_z).exp());
    }
    for heads in scores.sample(ChuLiuEdmonds, 2, 1)? {
        println!("a sample: {:?}", &*heads);
    }

    let constrained = scores.keeping(&[None, None, Some(4), None])?;
    println!("with today under barking: {:?}", &*constrained.best(ChuLiuEdmonds)?);
    Ok(())
}
