//! What the threads of a block or a warp do together, in blocks of several shapes.

use cuvee::kernel::{
    Block, Definition, Matrix, MatrixMut, Packed, Sequence, Subscript, ThreadGroup,
};
use cuvee::kernel::{Team, Val, Warp};
use cuvee::{Dim3, Result};

use crate::fixtures::{assert_fails, numbers, stream, upload};

/// Blocks of one warp, several, a part of one, and several dimensions.
const BLOCKS: [(u32, u32, u32); 6] =
    [(32, 1, 1), (96, 1, 1), (256, 1, 1), (1, 1, 1), (50, 1, 1), (8, 4, 2)];

/// Runs `body` in blocks of this shape, over two rounds of a loop, and checks each group's results.
///
/// A group is a warp or a block. Each of its threads gives `N` numbers and gets `N`.
fn check_collective<
    G: ThreadGroup + cuvee::kernel::Parameter<OnDevice = G> + 'static,
    const N: usize,
>(
    threads: impl Into<Dim3>,
    group_size: usize,
    body: fn(G, [Val<u32>; N]) -> [Val<u32>; N],
    on_host: impl Fn(&[u32]) -> Vec<u32>,
) -> Result<()> {
    let (stream, threads) = (stream(), threads.into());
    let kernel = Definition::new("collective", threads, move |signature| {
        let group = signature.parameter::<G>("group");
        let x = signature.parameter::<Matrix<[u32; N]>>("x");
        let y = signature.parameter::<MatrixMut<[u32; N]>>("y");
        y.each_row(group).for_each(|(r, row)| {
            row.at(group.rank()).set(body(group, x.at((r, group.rank())).get()));
        });
    });
    let groups = 2 * (threads.x * threads.y * threads.z) as usize / group_size;
    let host = numbers(groups * group_size * N);
    let (x, mut y) = (upload(&stream, &host), upload(&stream, &host));
    let mut packed = Packed::new();
    packed.push::<Matrix<[u32; N]>>(x.cast()?.as_matrix(groups, group_size)?);
    packed.push::<MatrixMut<[u32; N]>>(y.cast_mut()?.as_matrix_mut(groups, group_size)?);
    kernel.launch(stream.grid(1), packed)?;
    let expected: Vec<_> = host.chunks(group_size * N).flat_map(on_host).collect();
    assert_eq!(y.to_vec(&stream)?, expected, "in blocks of {threads:?}");
    Ok(())
}

/// Declares a test of one collective in a warp and in each shape of block.
macro_rules! collectives {
    ($($name:ident: |$group:ident, $items:pat_param| $body:expr, $on_host:expr;)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            check_collective(64, 32, |$group: Warp, $items| $body, $on_host)?;
            BLOCKS.into_iter().try_for_each(|threads @ (x, y, z)| {
                let size = (x * y * z) as usize;
                check_collective(threads, size, |$group: Block, $items| $body, $on_host)
            })
        }
    )*};
}

/// Composes two maps `x -> a * x + b`, which is associative and does not commute.
fn then(first: [Val<u32>; 2], second: [Val<u32>; 2]) -> [Val<u32>; 2] {
    [first[0] * second[0], first[1] * second[0] + second[1]]
}

/// Each prefix of the maps in `pairs` composed after `start`, from the empty one on.
fn composed(start: [u32; 2], pairs: &[u32]) -> Vec<[u32; 2]> {
    let step = |[a, b]: &mut [u32; 2], next: &[u32]| {
        (*a, *b) = (a.wrapping_mul(next[0] | 1), b.wrapping_mul(next[0] | 1).wrapping_add(next[1]));
        Some([*a, *b])
    };
    [start].into_iter().chain(pairs.chunks(2).scan(start, step)).collect()
}

fn firsts<const N: usize>(items: &[u32]) -> impl Iterator<Item = u32> + Clone {
    items.iter().copied().step_by(N)
}

fn sorted(items: &[u32]) -> Vec<u32> {
    let mut items = items.to_vec();
    items.sort_unstable();
    items
}

collectives! {
    sums_and_extremes_reach_every_thread:
        |group, [x, _, _]| [group.sum(x), group.min(x), group.max(x)],
        |items| {
            let x = || firsts::<3>(items);
            [x().sum(), x().min().unwrap(), x().max().unwrap()].repeat(items.len() / 3)
        };
    a_reduction_keeps_the_order_of_ranks:
        |group, [a, b]| group.reduce([a | 1, b], then),
        |items| composed([1, 0], items).last().unwrap().repeat(items.len() / 2);
    an_inclusive_scan_keeps_the_order_of_ranks:
        |group, [a, b]| group.inclusive_scan([a | 1, b], then),
        |items| composed([1, 0], items)[1..].concat();
    an_exclusive_scan_starts_from_its_initial_value:
        |group, [a, b]| group.exclusive_scan([a | 1, b], [3, 5].map(Val::constant), then),
        |items| composed([3, 5], items)[..items.len() / 2].concat();
    running_sums_leave_out_or_include_the_threads_own:
        |group, [x, _]| [group.exclusive_sum(x), group.inclusive_sum(x)],
        |items| {
            let both = |sum: &mut u32, x| Some([std::mem::replace(sum, *sum + x), *sum]);
            firsts::<2>(items).scan(0, both).flatten().collect()
        };
    votes_count_every_thread:
        |group, [x, _, _]| [group.any(x.lt(9)).cast(), group.all(x.ge(9)).cast(), group.count(x.lt(500))],
        |items| {
            let below = |limit| firsts::<3>(items).filter(|&x| x < limit).count() as u32;
            [(below(9) > 0).into(), (below(9) == 0).into(), below(500)].repeat(items.len() / 3)
        };
    a_broadcast_takes_any_value_from_any_rank:
        |group, [x]| {
            let from = group.broadcast(x, 0).cast::<usize>() % group.size();
            let (is_odd, half) = group.broadcast(((x & 1).eq(1), x / 2), from);
            [half * 2 + is_odd.cast::<u32>()]
        },
        |items| vec![items[items[0] as usize % items.len()]; items.len()];
    a_sort_orders_one_item_a_thread:
        |group, [x]| [group.sort(x, |a, b| a.lt(b))],
        sorted;
    a_sort_orders_several_items_a_thread:
        |group, items| group.sort_items::<_, 4>(items, |a, b| a.lt(b)),
        sorted;
    a_sort_loses_nothing_to_an_order_that_is_not_total:
        |group, items| {
            let shuffled = group.sort_items::<_, 2>(items, |a, b| ((a * 7 + b) % 3).eq(0));
            group.sort_items(shuffled, |a, b| a.lt(b))
        },
        sorted;
}

#[test]
fn shuffles_and_ballots_follow_the_lanes() -> Result<()> {
    let body = |warp: Warp, [x, ..]: [Val<u32>; 6]| {
        let (up, down) = (warp.shuffle_up(x, 3), warp.shuffle_down(x, 2));
        let (mirrored, paired) = (warp.shuffle(x, 31 - warp.lane()), warp.shuffle_xor(x, 5));
        [up, down, mirrored, paired, warp.ballot(x.lt(500)), warp.match_any(x % 4)]
    };
    check_collective((16, 4), 32, body, |items| {
        let x: Vec<_> = firsts::<6>(items).collect();
        let lanes =
            |holds: &dyn Fn(u32) -> bool| (0..32).map(|i| u32::from(holds(x[i])) << i).sum();
        let of_lane = |i: usize| {
            let (up, down) = (x[i.checked_sub(3).unwrap_or(i)], *x.get(i + 2).unwrap_or(&x[i]));
            [up, down, x[31 - i], x[i ^ 5], lanes(&|x| x < 500), lanes(&|y| y % 4 == x[i] % 4)]
        };
        (0..32).flat_map(of_lane).collect()
    })
}

#[test]
fn a_partial_warp_is_refused() {
    let kernel = Definition::new("partial", 48, |signature| {
        signature.parameter::<Warp>("warp").sync();
    });
    assert_fails(kernel.check(), &["48 threads", "multiple of 32", file!()]);
}
