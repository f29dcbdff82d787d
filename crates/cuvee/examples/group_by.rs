//! A query over columns:
//!
//! ```sql
//! SELECT shop, SUM(price * quantity), COUNT(*) FROM sales
//! WHERE day BETWEEN 90 AND 179 AND quantity > 1 GROUP BY shop ORDER BY shop
//! ```
//!
//! `cargo run --release --example group_by [ROWS]`

use std::collections::BTreeMap;

use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, Stream};

const FIRST_DAY: u16 = 90;
const LAST_DAY: u16 = 179;

struct Sales {
    shop: Vec<u16>,
    day: Vec<u16>,
    /// In cents.
    price: Vec<u32>,
    quantity: Vec<u8>,
}

/// The revenue and the number of sales of each shop.
type Report = BTreeMap<u16, [u64; 2]>;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rows = std::env::args().nth(1).map_or(Ok(200_000), |rows| rows.parse())?;
    let sales = Sales::random(rows);

    let stream = Device::new(0)?.new_stream()?;
    let report = query(&stream, &sales)?;
    assert!(report == query_on_host(&sales), "the host gives another report");

    println!("shop     revenue  sales");
    for (shop, [cents, count]) in report.iter().take(5) {
        println!("{shop:4} {:8}.{:02} {count:6}", cents / 100, cents % 100);
    }
    println!("The host gives the same report, of {} shops in {rows} rows.", report.len());
    Ok(())
}

fn query(stream: &Stream, sales: &Sales) -> cuvee::Result<Report> {
    let shop = DeviceBuffer::from_slice(stream, &sales.shop)?;
    let day = DeviceBuffer::from_slice(stream, &sales.day)?;
    let price = DeviceBuffer::from_slice(stream, &sales.price)?;
    let quantity = DeviceBuffer::from_slice(stream, &sales.quantity)?;

    // One pass reads four columns, and writes two of the rows that match.
    let (mut shops, mut amounts) = (shop.iter().zip(&day))
        .zip(price.iter().zip(&quantity))
        .filter(|((_, day), (_, quantity))| day.ge(FIRST_DAY) & day.le(LAST_DAY) & quantity.gt(1))
        .map(|((shop, _), (price, quantity))| (shop, price * quantity.cast::<u32>()))
        .unzip(stream)?;
    shops.sort_by_key(stream, &mut amounts)?;
    let (shops, totals) = (shops.iter())
        .zip(amounts.iter().map(|amount| [amount.cast::<u64>(), val(1u64)]))
        .reduce_by_key(stream, |a, b| [a[0] + b[0], a[1] + b[1]])?;
    Ok(shops.to_vec(stream)?.into_iter().zip(totals.to_vec(stream)?).collect())
}

fn query_on_host(sales: &Sales) -> Report {
    let mut report = Report::new();
    for row in 0..sales.shop.len() {
        if (FIRST_DAY..=LAST_DAY).contains(&sales.day[row]) && sales.quantity[row] > 1 {
            let [revenue, count] = report.entry(sales.shop[row]).or_default();
            *revenue += u64::from(sales.price[row]) * u64::from(sales.quantity[row]);
            *count += 1;
        }
    }
    report
}

impl Sales {
    fn random(rows: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(3);
        Self {
            shop: (0..rows).map(|_| rng.u16(..1000)).collect(),
            day: (0..rows).map(|_| rng.u16(..365)).collect(),
            price: (0..rows).map(|_| rng.u32(99..20_000)).collect(),
            quantity: (0..rows).map(|_| rng.u8(1..10)).collect(),
        }
    }
}
