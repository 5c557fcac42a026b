//! A CRF over features of your own, as in CRFsuite: is a light on or off, by noisy readings?
//!
//!     cargo run --example tag_with_features

use std::ops::ControlFlow;

use arcwise::{Sequence, TagOptions, Tagger, TaggerKind, TaggerTraining};

/// Thirty readings of a light that is seldom switched.
fn readings(random: &mut fastrand::Rng) -> Sequence<'static> {
    let (mut on, mut features, mut labels) = (random.bool(), Vec::new(), Vec::new());
    for _ in 0..30 {
        on ^= random.f32() < 0.1;
        let noise: f32 = (0..3).map(|_| random.f32() - 0.5).sum();
        features.push(vec![("brightness".to_owned(), f32::from(on) + noise)]);
        labels.push(if on { "on" } else { "off" });
    }
    Sequence::from_features(features).labelled(labels)
}

fn main() -> arcwise::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let data: Vec<_> = (0..300).map(|_| readings(&mut random)).collect();
    let (train, test) = data.split_at(200);

    for kind in [TaggerKind::Local, TaggerKind::Crf] {
        let options = TaggerTraining { kind, ..TaggerTraining::default() };
        let tagger =
            Tagger::train_sequences(train, &[], &options, &mut |_| ControlFlow::Continue(()))?;
        let predictions = tagger.predict(test, &TagOptions::default())?;
        let predicted = predictions.iter().flat_map(|prediction| &prediction.labels);
        let gold: Vec<_> = test.iter().flat_map(|sequence| &sequence.labels).collect();
        let right =
            predicted.zip(&gold).filter(|(predicted, gold)| predicted.as_str() == ***gold).count();
        println!("{kind}: {right} of {} readings right", gold.len());
    }
    Ok(())
}
