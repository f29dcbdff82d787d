//! Filters a table of sales by one column and groups it by another, as this query would:
//!
//! ```sql
//! SELECT product, SUM(cents), COUNT(*) FROM sales WHERE day >= 90 AND day < 273
//! GROUP BY product ORDER BY product
//! ```
//!
//! `cargo run --release --example group_by [ROWS]`

use std::collections::HashMap;
use std::ops::Range;

use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, Stream};

pub(crate) const SEASON: Range<u16> = 90..273;

/// A table, column by column.
pub(crate) struct Sales {
    pub products: Vec<u32>,
    pub days: Vec<u16>,
    pub cents: Vec<u32>,
}

/// The products that were sold, and for each its takings in cents and its number of sales.
pub(crate) type Report = (Vec<u32>, Vec<[u64; 2]>);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sales = sales(std::env::args().nth(1).map_or(Ok(50_000), |rows| rows.parse())?);
    let stream = Device::new(0)?.new_stream()?;
    let found = report(&stream, &sales, SEASON)?;
    assert!(found == report_on_host(&sales, SEASON), "the host finds other totals");

    let (products, totals) = found;
    for (product, [cents, count]) in products.iter().zip(totals).take(5) {
        println!("product {product:9}: {cents:7} cents from {count:3} sales");
    }
    println!("The host finds the same totals for all {} products.", products.len());
    Ok(())
}

pub(crate) fn report(stream: &Stream, sales: &Sales, season: Range<u16>) -> cuvee::Result<Report> {
    let products = DeviceBuffer::from_slice(stream, &sales.products)?;
    let days = DeviceBuffer::from_slice(stream, &sales.days)?;
    let cents = DeviceBuffer::from_slice(stream, &sales.cents)?;

    let (mut products, mut cents) = days
        .iter()
        .zip(products.iter().zip(&cents))
        .filter(|(day, _)| day.ge(season.start) & day.lt(season.end))
        .map(|(_, sale)| sale)
        .unzip(stream)?;
    products.sort_by_key(stream, &mut cents)?;
    let (products, totals) = products
        .iter()
        .zip(cents.iter().map(|cents| [cents.cast::<u64>(), val(1u64)]))
        .reduce_by_key(stream, |a, b| [a[0] + b[0], a[1] + b[1]])?;
    Ok((products.to_vec(stream)?, totals.to_vec(stream)?))
}

pub(crate) fn report_on_host(sales: &Sales, season: Range<u16>) -> Report {
    let mut totals = HashMap::<u32, [u64; 2]>::new();
    for row in (0..sales.days.len()).filter(|&row| season.contains(&sales.days[row])) {
        let [cents, count] = totals.entry(sales.products[row]).or_default();
        (*cents, *count) = (*cents + u64::from(sales.cents[row]), *count + 1);
    }
    let mut totals = Vec::from_iter(totals);
    totals.sort_unstable();
    totals.into_iter().unzip()
}

/// A year's sales of products with nine-digit codes, some far more popular than others.
pub(crate) fn sales(rows: usize) -> Sales {
    let mut rng = fastrand::Rng::with_seed(3);
    let codes: Vec<_> =
        (0..rows.div_ceil(200)).map(|_| rng.u32(100_000_000..1_000_000_000)).collect();
    let products =
        (0..rows).map(|_| codes[(rng.f64().powi(2) * codes.len() as f64) as usize]).collect();
    let days = (0..rows).map(|_| rng.u16(..365)).collect();
    let cents = (0..rows).map(|_| rng.u32(50..20_000)).collect();
    Sales { products, days, cents }
}
