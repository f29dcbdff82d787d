//! Prices two options by Monte Carlo, and checks them against their formulas.
//!
//! `cargo run --release --example option_price [PATHS]`

#![forbid(unsafe_code)]

use cuvee::Device;
use cuvee::algorithm::prelude::*;

const SPOT: f32 = 100.0;
const STRIKE: f32 = 105.0;
const RATE: f32 = 0.03;
const VOLATILITY: f32 = 0.25;
/// The price is observed once a week, for a year.
const WEEKS: u32 = 52;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: u64 = std::env::args().nth(1).map_or(Ok(20_000), |paths| paths.parse())?;
    let stream = Device::new(0)?.new_stream()?;
    let (seed, week) = (2027u64, 1.0 / WEEKS as f32);
    let (drift, spread) = ((RATE - VOLATILITY * VOLATILITY / 2.0) * week, VOLATILITY * week.sqrt());

    // Each path has a sequence of its own, and no path is ever stored.
    let payoffs = range(0..paths).map(on_device!(|path| {
        let mut philox = Philox::new(seed, path);
        let (mut growth, mut total) = (0.0f32, 0.0f32);
        for _ in 0..WEEKS / 4 {
            for shock in philox.normals::<f32, 4>() {
                growth += drift + spread * shock;
                total += growth;
            }
        }
        let payoff = |growth: Val<f32>| (SPOT * growth.exp() - STRIKE).max(0.0) as f64;
        [payoff(growth), payoff(total / WEEKS as f32)]
    }));
    let moments = payoffs.map(|both| both.map(|payoff| [payoff, payoff * payoff])).sum(&stream)?;

    // The logarithm of the last price is normal, and so is that of the geometric mean.
    let (weeks, drift, spread) = (f64::from(WEEKS), f64::from(drift), f64::from(spread));
    let mean_variance = spread * spread * (weeks + 1.0) * (2.0 * weeks + 1.0) / (6.0 * weeks);
    let formulas = [
        ("European", expected_payoff(drift * weeks, spread * spread * weeks)),
        ("Asian", expected_payoff(drift * (weeks + 1.0) / 2.0, mean_variance)),
    ];
    let discount = f64::from(-RATE).exp();
    for ((name, exact), sums) in formulas.into_iter().zip(moments) {
        let [mean, square] = sums.map(|sum| sum / paths as f64);
        let error = ((square - mean * mean) / paths as f64).sqrt();
        let [mean, error, exact] = [mean, error, exact].map(|amount| amount * discount);
        println!("{name:8} call: {mean:.4} ± {error:.4}, and {exact:.4} by its formula");
        assert!((mean - exact).abs() < 4.0 * error, "that is more than chance explains");
    }
    Ok(())
}

/// The mean payoff of a call on `SPOT * exp(x)`, for a normal `x`.
fn expected_payoff(mean: f64, variance: f64) -> f64 {
    let (spot, strike, deviation) = (f64::from(SPOT), f64::from(STRIKE), variance.sqrt());
    let below = |z: f64| 0.5 + libm::erf(z / std::f64::consts::SQRT_2) / 2.0;
    let margin = ((spot / strike).ln() + mean) / deviation;
    spot * (mean + variance / 2.0).exp() * below(margin + deviation) - strike * below(margin)
}
