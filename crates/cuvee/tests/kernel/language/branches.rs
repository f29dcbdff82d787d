//! `if`, `match`, `&&`, `||`, labelled blocks and `return`.

const LIMIT: u32 = 7;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Double,
    Shift(u32),
}

agree! {
    fn a_reference_in_a_field_is_carried(a: u32, b: u32) -> [u32; 4] {
        let (mut low, mut high, mut row) = (a, b, [a, b]);
        let borrowed = (&mut low, &mut high, &mut row);
        if a > b {
            std::mem::swap(borrowed.0, borrowed.1);
        } else {
            borrowed.2.reverse();
        }
        [low, high, row[0], row[1]]
    }

    fn an_assignment_holds_only_where_its_condition_does(a: u32, b: u32) -> [u32; 2] {
        let (mut x, mut y) = (1, b);
        if a < b {
            x = a;
        } else if a == b {
            y = 3;
        } else {
            (x, y) = (y, x);
        }
        [x, y]
    }

    fn an_if_gives_numbers_tuples_and_arrays(a: u32, b: u32) -> [u32; 3] {
        let (x, y) = if a > 4 { (a, 0) } else { (2, b) };
        let pair = if b > 4 { [x, 1] } else { [0; 2] };
        [pair[0], pair[1], y]
    }

    fn a_variable_can_be_assigned_after_its_let(a: u32, b: u32) -> u32 {
        let (x, y);
        if a > b {
            x = 1;
            y = b;
        } else {
            (x, y) = (a, 2);
        }
        x ^ y
    }

    fn the_right_of_and_and_or_runs_only_when_it_matters(a: u32, b: u32) -> [u32; 3] {
        let mut count = 0;
        let both = a > 3 && { count += 1; b > 3 };
        let either = a > 5 || { count += 10; b > 5 };
        let pure = a != 0 && b / a > 1 || b == 2;
        [count, both as u32 + 2 * either as u32, pure as u32]
    }

    fn the_else_of_several_conditions_sees_their_effects(a: u32, b: u32) -> u32 {
        let mut x = 1;
        if a > 2 && { x *= 3; b > 2 } && { x *= 5; a != b } {
            x *= 7;
        } else {
            x += 1;
        }
        x
    }

    fn a_match_takes_literals_ranges_constants_guards_and_bindings(a: u32, b: u32) -> i32 {
        match a {
            0 => -1,
            1 | 3 if b > 4 => 10,
            LIMIT => 11,
            n @ (2..5 | 8..=9) => n as i32 * 2,
            u32::MAX => 12,
            mut n if n > b => {
                n >>= 8;
                n as i32
            }
            _ => 13,
        }
    }

    fn a_match_takes_bools_tuples_and_negative_numbers(a: u32, b: u32) -> [u32; 2] {
        let first = match (a < b, a as i8) {
            (true, ..0) => 1,
            (true, _) => 2,
            (false, -1) => 3,
            (false, n) => n as u32,
        };
        [first, matches!(b, 2..=4 | 9 if a > 1) as u32]
    }

    fn a_match_on_an_enum_and_if_let_stay_on_the_host(a: u32, b: u32) -> u32 {
        let mut x = a & 0xff;
        for mode in [Mode::Double, Mode::Shift(3)] {
            match mode {
                Mode::Double => x *= 2,
                Mode::Shift(by) => x <<= by,
            }
            if let Mode::Shift(by) = mode && b > by {
                x += 1;
            } else if mode == Mode::Double {
                x += 100;
            }
        }
        x
    }

    fn a_constant_condition_records_only_its_own_arm(a: u32, _b: u32) -> u32 {
        let (row, mut seen) = ([a, 2], Vec::new());
        if LIMIT > 3 {
            seen.push("the host can change here");
        }
        let mut sum = seen.len() as u32;
        for (i, _) in row.iter().enumerate() {
            if i + 1 < row.len() {
                sum ^= row[i + 1];
            }
        }
        sum
    }

    fn return_and_labelled_blocks_leave_from_any_depth(a: u32, b: u32) -> u32 {
        let mut x = 0;
        let y = 'found: {
            if a > 2 {
                x = 5;
                if b > 5 {
                    return a;
                }
                if b > 2 {
                    break 'found 7;
                }
            }
            x += 1;
            b & 15
        };
        x * 100 + y
    }

    #[allow(clippy::needless_return)]
    fn every_arm_may_jump(a: u32, b: u32) -> u32 {
        let x = if a == 1 { return 9 } else { b };
        if a < x { return 1 } else { return x }
    }

    fn a_jump_carries_the_variable_that_is_shadowed_there(a: u32, b: u32) -> u32 {
        let mut x = 0;
        'outer: {
            x += a & 7;
            let mut x = 100;
            if b > 3 {
                x += 1;
                if b > x {
                    break 'outer;
                }
            }
        }
        x
    }

    fn changes_through_a_reference_are_carried(a: u32, b: u32) -> [u32; 2] {
        let (mut x, mut y) = (a, b);
        if a > 4 {
            std::mem::swap(&mut x, &mut y);
        }
        let place = &mut x;
        if b > 4 {
            *place /= 2;
        }
        [x, y]
    }

    fn a_value_can_be_moved_into_an_arm(a: u32, b: u32) -> u32 {
        let (owned, mut sum) = (Vec::from([a, b]).into_iter(), 0);
        if a > 3 {
            for x in owned.rev() {
                sum = sum / 2 + x / 2;
            }
        }
        sum
    }
}
