//! Joins orders to their customers through a hash table that all threads build at once, and totals
//! the orders by their customers' regions.
//!
//! `cargo run --release --example hash_join [CUSTOMERS]`

#![forbid(unsafe_code)]

use std::collections::HashMap;

use cuvee::kernel::prelude::*;
use cuvee::{Device, DeviceBuffer};

const REGIONS: usize = 16;
const ORDERS_A_CUSTOMER: usize = 4;

/// A slot holds a customer's number in its high half, and the region in its low half.
const EMPTY: u64 = u64::MAX;

/// Where the search for a key starts, in a table whose length is a power of two.
#[device]
fn home(key: u32, len: usize) -> usize {
    ((key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (len - 1)
}

/// Where a thread writes depends on the data, so the table is reached only by atomics.
#[kernel]
fn build(grid: Grid, customers: &[u32], regions: &[u32], table: &mut [u64]) {
    for row in grid.share(0..customers.len()) {
        let entry = (customers[row] as u64) << 32 | regions[row] as u64;
        let mut place = home(customers[row], table.len());
        while table.atomic()[place].compare_exchange(EMPTY, entry) != EMPTY {
            place = (place + 1) & (table.len() - 1);
        }
    }
}

/// Each block totals its own orders first, so that few atomics reach global memory.
#[kernel]
fn probe(
    grid: Grid,
    block: Block,
    buyers: &[u32],
    amounts: &[u32],
    table: &[u64],
    totals: &mut [u64],
) {
    let own_totals = block.shared::<[u64; REGIONS]>();
    for order in grid.share(0..buyers.len()) {
        let mut place = home(buyers[order], table.len());
        while table[place] != EMPTY {
            if table[place] >> 32 == buyers[order] as u64 {
                own_totals.atomic()[table[place] as u32].fetch_add(amounts[order] as u64);
                break;
            }
            place = (place + 1) & (table.len() - 1);
        }
    }
    block.sync();
    for region in block.share(0..REGIONS) {
        totals.atomic()[region].fetch_add(own_totals[region]);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count: u32 = std::env::args().nth(1).map_or(Ok(50_000), |count| count.parse())?;
    let mut rng = fastrand::Rng::with_seed(3);
    // Customers have even numbers, so about half the orders match none.
    let customers: Vec<_> = (0..count).map(|row| 2 * row).collect();
    let regions: Vec<_> = customers.iter().map(|_| rng.u32(..REGIONS as u32)).collect();
    let orders = 0..customers.len() * ORDERS_A_CUSTOMER;
    let (buyers, amounts): (Vec<_>, Vec<_>) =
        orders.map(|_| (rng.u32(..2 * count), rng.u32(..1000))).unzip();

    let stream = Device::new(0)?.new_stream()?;
    let upload = |column: &[u32]| DeviceBuffer::from_slice(&stream, column);
    let slots = (2 * customers.len()).next_power_of_two();
    let mut table = DeviceBuffer::uninit(&stream, slots)?.into_filled(&stream, EMPTY)?;
    let mut totals = DeviceBuffer::zeroed(&stream, REGIONS)?;
    build(&stream, &upload(&customers)?, &upload(&regions)?, &mut table)?;
    probe(&stream, &upload(&buyers)?, &upload(&amounts)?, &table, &mut totals)?;

    let region_of: HashMap<_, _> = customers.iter().zip(&regions).collect();
    let mut expected = [0; REGIONS];
    for (buyer, &amount) in buyers.iter().zip(&amounts) {
        if let Some(&&region) = region_of.get(buyer) {
            expected[region as usize] += u64::from(amount);
        }
    }
    assert_eq!(totals.to_vec(&stream)?, expected);
    println!("{} orders total {expected:?} by region, as on the host", buyers.len());
    Ok(())
}
