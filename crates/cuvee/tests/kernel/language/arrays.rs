//! Arrays in registers.

const PRIMES: [u32; 5] = [2, 3, 5, 7, 11];
const STENCIL: [[f32; 2]; 2] = [[0.5, 1.0], [2.0, 4.0]];

agree! {
    fn any_index_reads_and_writes(a: u32, b: u32) -> [u32; 4] {
        let mut counts = [0; 4];
        for i in 0..8 {
            counts[(a >> (2 * i)) as usize % 4] += 1;
        }
        counts[counts[0] as usize % 4] = b;
        counts
    }

    fn constant_tables_take_any_index(a: u32, b: u32) -> [f32; 2] {
        let weight = STENCIL[a as usize % 2][b as usize % 2];
        [weight * STENCIL[1][0], PRIMES[a as usize % PRIMES.len()] as f32]
    }

    fn arrays_nest_and_hold_tuples(a: u32, b: u32) -> [u32; 4] {
        let mut grid = [[(1, 2); 2]; 3];
        let (i, j) = (a as usize % 3, b as usize % 2);
        grid[i][j].1 += 5;
        grid[2][1 - j] = (a, b);
        if a > b {
            grid[j][0].0 = 9;
        }
        [grid[0][0].0, grid[1][j].1, grid[i][1].0, grid[i][j].1]
    }

    fn an_insertion_sort_sorts(a: u32, b: u32) -> [u8; 5] {
        let mut row = [a as u8, (a >> 8) as u8, 77, b as u8, (b >> 8) as u8];
        for i in 1..row.len() {
            let (x, mut j) = (row[i], i);
            while j > 0 && row[j - 1] > x {
                row[j] = row[j - 1];
                j -= 1;
            }
            row[j] = x;
        }
        row
    }

    fn the_methods_of_arrays_work(a: u32, b: u32) -> [u32; 3] {
        let mut row: [u32; 3] = std::array::from_fn(|i| a >> i).map(|x| if x > b { x } else { 0 });
        if a & 1 == 0 {
            row.reverse();
        }
        let first = &mut row[0];
        *first ^= 1;
        row
    }

    #[allow(clippy::useless_vec)]
    fn a_vec_keeps_its_length_while_its_elements_change(a: u32, b: u32) -> u32 {
        let mut row = vec![0; 3];
        if a > 1 {
            row[b as usize % 3] = a;
        }
        row[1]
    }
}
