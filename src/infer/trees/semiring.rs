//! The arithmetics that one recurrence can run in: the best score, or the sum of weights.
//!
//! Sums are first taken in plain `f64`, which is fast and nearly always has the range. When a
//! total comes out too small to trust, they are taken again in [`Wide`].

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::{Simd, SimdBase, f32x16, f64x8};

/// The values that [`Semiring::add_products`] takes at once.
pub(super) const LANES: usize = 16;

/// A way to combine alternatives (`plus`) and the pieces of one alternative (`times`).
pub(super) trait Semiring: Copy {
    /// No alternative at all.
    const ZERO: Self;
    /// The alternative without pieces.
    const ONE: Self;

    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;

    /// `sums += a × b` in each lane. The fast semirings do it in vector registers.
    #[inline(always)]
    fn add_products(_: impl Simd, sums: &mut [Self; LANES], a: &[Self; LANES], b: &[Self; LANES]) {
        for ((sum, &a), &b) in sums.iter_mut().zip(a).zip(b) {
            *sum = sum.plus(a.times(b));
        }
    }
}

/// A semiring of non-negative numbers, the exponentials of scores.
pub(super) trait Weight: Semiring {
    /// The exponential of a score that is not large.
    fn from_score(score: f64) -> Self;
    fn ln(self) -> f64;
    fn to_f64(self) -> f64;
    fn inverse(self) -> Self;
    /// The difference, or zero if `other` is larger.
    fn minus(self, other: Self) -> Self;
    /// Whether a sum of probabilities is far larger than anything that underflow took from it.
    fn is_reliable(self) -> bool;
}

/// The score of the best alternative.
pub(super) type Max = f32;

impl Semiring for Max {
    const ZERO: Self = f32::NEG_INFINITY;
    const ONE: Self = 0.0;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        crate::simd::larger(self, other)
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn add_products(
        simd: impl Simd,
        sums: &mut [Self; LANES],
        a: &[Self; LANES],
        b: &[Self; LANES],
    ) {
        let products = f32x16::from_slice(simd, a) + f32x16::from_slice(simd, b);
        products.max(f32x16::from_slice(simd, sums)).store_slice(sums);
    }
}

impl Semiring for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn add_products(
        simd: impl Simd,
        sums: &mut [Self; LANES],
        a: &[Self; LANES],
        b: &[Self; LANES],
    ) {
        for half in [0, 8] {
            let products =
                f64x8::from_slice(simd, &a[half..][..8]) * f64x8::from_slice(simd, &b[half..][..8]);
            let sums = &mut sums[half..][..8];
            (f64x8::from_slice(simd, sums) + products).store_slice(sums);
        }
    }
}

impl Weight for f64 {
    fn from_score(score: f64) -> Self {
        score.exp()
    }

    fn ln(self) -> f64 {
        f64::ln(self)
    }

    fn to_f64(self) -> f64 {
        self
    }

    fn inverse(self) -> Self {
        self.recip()
    }

    fn minus(self, other: Self) -> Self {
        (self - other).max(0.0)
    }

    fn is_reliable(self) -> bool {
        self > 1e-140
    }
}

/// `mantissa × 2^exponent`: the precision of `f64` with a far greater range. Unlike a logarithm,
/// it is added without calling `exp`, and it loses no digits as it grows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wide {
    /// From 1 up to 2, or 0.
    mantissa: f64,
    /// A whole number.
    exponent: f64,
}

impl Wide {
    /// Scores below this have the weight zero, so that sums of exponents stay exact.
    pub const LOWEST_SCORE: f64 = -1e14;

    /// Normalises a mantissa below 4.
    #[inline(always)]
    fn carried(mantissa: f64, exponent: f64) -> Self {
        let (scale, carry) = if mantissa >= 2.0 { (0.5, 1.0) } else { (1.0, 0.0) };
        Self { mantissa: mantissa * scale, exponent: exponent + carry }
    }

    /// Normalises any mantissa.
    fn new(mantissa: f64, exponent: f64) -> Self {
        if mantissa < f64::MIN_POSITIVE {
            return Self::ZERO;
        }
        let shift = (mantissa.to_bits() >> 52) as f64 - 1023.0;
        Self { mantissa: mantissa * power_of_two(-shift), exponent: exponent + shift }
    }

    /// The mantissa that this number has when it is written with `exponent`.
    #[inline(always)]
    fn at(self, exponent: f64) -> f64 {
        self.mantissa * power_of_two(self.exponent - exponent)
    }
}

/// 2 to a whole power below 1024; 0 for powers below -1022.
#[inline(always)]
fn power_of_two(power: f64) -> f64 {
    // Adding 2⁵² leaves the biased exponent in the low bits.
    const BIAS: f64 = (1u64 << 52) as f64 + 1023.0;
    let power = if power > -1023.0 { power } else { -1023.0 };
    f64::from_bits((power + BIAS).to_bits() << 52)
}

impl Semiring for Wide {
    const ZERO: Self = Self { mantissa: 0.0, exponent: f64::NEG_INFINITY };
    const ONE: Self = Self { mantissa: 1.0, exponent: 0.0 };

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let exponent = if self.exponent > other.exponent { self.exponent } else { other.exponent };
        Self::carried(self.at(exponent) + other.at(exponent), exponent)
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self::carried(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl Weight for Wide {
    fn from_score(score: f64) -> Self {
        if score < Self::LOWEST_SCORE {
            return Self::ZERO;
        }
        let power = score * LOG2_E;
        Self::carried((power - power.floor()).exp2(), power.floor())
    }

    fn ln(self) -> f64 {
        self.mantissa.ln() + self.exponent * LN_2
    }

    fn to_f64(self) -> f64 {
        self.at(0.0)
    }

    fn inverse(self) -> Self {
        Self::new(self.mantissa.recip(), -self.exponent)
    }

    fn minus(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        Self::new(self.at(exponent) - other.at(exponent), exponent)
    }

    fn is_reliable(self) -> bool {
        self.exponent > Self::LOWEST_SCORE
    }
}

/// The sum of the values.
pub(super) fn sum<S: Semiring>(values: &[S]) -> S {
    values.iter().fold(S::ZERO, |total, &value| total.plus(value))
}

/// `target += scale × source`.
#[inline(always)]
pub(super) fn add_scaled<S: Semiring>(target: &mut [S], scale: S, source: &[S]) {
    for (target, &source) in target.iter_mut().zip(source) {
        *target = target.plus(scale.times(source));
    }
}

/// The dot product of two slices of one length, summed in a fixed order that can be vectorised.
#[inline(always)]
pub(super) fn dot<S: Semiring>(a: &[S], b: &[S]) -> S {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [S::ZERO; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            lanes[lane] = lanes[lane].plus(a[lane].times(b[lane]));
        }
    }
    a_rest.iter().zip(b_rest).fold(sum(&lanes), |total, (&a, &b)| total.plus(a.times(b)))
}
