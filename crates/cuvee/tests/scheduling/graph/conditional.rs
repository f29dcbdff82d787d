//! Branches and loops that the device decides.

use super::{churn, words};
use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::graph::{Capture, Scratch};
use cuvee::{DeviceBuffer, ErrorKind, Graph, Launch, Library, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `body` as often as `rounds` holds, which it counts down to zero.
fn repeat_for(
    on: &Capture,
    rounds: &mut DeviceBuffer<u32>,
    body: impl FnOnce(&Capture) -> Result<()>,
) -> Result<()> {
    on.while_true(DeviceBuffer::copy_of(on, rounds)?, |inner| {
        body(inner)?;
        kernels().add(inner, rounds, u32::MAX)?;
        Ok(&*rounds)
    })
}

#[test]
fn each_replay_takes_the_branch_that_its_condition_names() -> Outcome {
    let stream = stream();
    let (mut flag, mut taken) = (words(&stream, &[0]), words(&stream, &[0; 4]));
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        capture.if_true(&flag, |body| kernels().add(body, &mut taken[..1], 1))?;
        capture.if_true(false, |body| kernels().add(body, &mut taken, 100))?;
        capture.if_true(true, |_| Ok(()))?;
        let is_large = flag.iter().any(capture.deferred(), |flag| flag.gt(5))?;
        capture.if_else(is_large, |body, is_large| {
            // The first body's change of the input must not let the second run too.
            flag.fill_zero(body)?;
            kernels().add(body, &mut taken[1 + usize::from(is_large)..][..1], 1)
        })?;
        kernels().add(capture, &mut taken[3..], 1)
    })?;
    for (value, expected) in
        [(0, [0, 1, 0, 1]), (9, [1, 1, 1, 2]), (1 << 31, [2, 1, 2, 3]), (2, [3, 2, 2, 4])]
    {
        flag.copy_from_slice(&stream, &[value])?;
        graph.replay(&stream)?;
        assert_eq!(taken.to_vec(&crate::support::stream())?, expected);
    }
    Ok(())
}

#[test]
fn a_loop_runs_as_often_as_each_replay_finds_and_loops_nest() -> Outcome {
    let stream = stream();
    let (mut rounds, mut total) = (words(&stream, &[0]), words(&stream, &[0]));
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        total.fill_zero(capture)?;
        let mut inner_rounds = DeviceBuffer::copy_of(capture, &rounds)?;
        repeat_for(capture, &mut rounds, |outer| {
            repeat_for(outer, &mut DeviceBuffer::copy_of(outer, &inner_rounds)?, |inner| {
                kernels().add(inner, &mut total, 1)
            })?;
            kernels().add(outer, &mut inner_rounds, u32::MAX)
        })
    })?;
    for n in [4, 0, 1, 9] {
        rounds.copy_from_slice(&stream, &[n])?;
        graph.replay(&stream)?;
        assert_eq!(total.to_vec(&stream)?, [n * (n + 1) / 2]);
    }
    Ok(())
}

#[test]
fn a_solver_runs_to_its_end_in_one_replay() -> Outcome {
    let (stream, squares) = (stream(), Vec::from_iter((1..3000).map(f64::from)));
    let target = DeviceBuffer::from_slice(&stream, &squares)?;
    let (mut graph, roots) = Graph::capture(&device(), |capture| {
        let mut x = DeviceBuffer::copy_of(capture, &target)?;
        capture.while_true(true, |body| {
            let next = x.iter().zip(&target).map(|(x, a)| (x + a / x) / 2.0).collect(body)?;
            let moved =
                x.iter().zip(&next).any(body.deferred(), |(x, y)| (x - y).abs().gt(1e-9))?;
            x.copy_from(body, &next).map(|()| moved)
        })?;
        Ok(x)
    })?;
    graph.replay(&stream)?;
    let mut pairs = roots.to_vec(&stream)?.into_iter().zip(squares);
    assert!(pairs.all(|(root, square)| (root - square.sqrt()).abs() < 1e-9));
    Ok(())
}

#[test]
fn a_kernel_can_end_its_own_loop() -> Outcome {
    let ptx = include_bytes!("../../../../../fixtures/count_down.ptx");
    let count_down = Library::from_bytes(ptx)?.kernel::<fn(*mut u32, u64)>("count_down")?;
    let stream = stream();
    let mut counts = words(&stream, &[37, 0]);
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        // SAFETY: it touches two elements.
        capture.while_set(true, |body, handle| unsafe {
            count_down.launch(body, Launch::new(1, 1), (&mut counts, handle))
        })
    })?;
    graph.replay(&stream)?;
    assert_eq!(counts.to_vec(&stream)?, [0, 37]);
    Ok(())
}

#[test]
fn a_body_is_ordered_against_streams_inside_and_around_it() -> Outcome {
    for len in [100, 300_000] {
        let stream = stream();
        let (mut graph, result) = Graph::capture(&device(), |capture| {
            let (before, after) = (capture.new_stream()?, capture.new_stream()?);
            let mut data = DeviceBuffer::<u32>::zeroed(&before, len)?;
            // The body's temporary takes the place of one that another stream is still reading.
            let earlier = DeviceBuffer::from_slice(&before, &vec![5; len])?;
            data.copy_from(&before, &earlier)?;
            drop(earlier);
            repeat_for(capture, &mut words(capture, &[3]), |body| {
                let (side, mut temporary) = (body.new_stream()?, DeviceBuffer::zeroed(body, len)?);
                kernels().add(&side, &mut data[len - 9..], 1)?;
                temporary.copy_from(body, &data)?;
                kernels().add(&side, &mut temporary[len - 9..], 10)?;
                data.copy_from(body, &temporary)
            })?;
            drop(DeviceBuffer::<u32>::zeroed(&after, len)?);
            DeviceBuffer::copy_of(&after, &data[len - 10..])
        })?;
        for _ in 0..2 {
            graph.replay(&stream)?;
            assert_eq!(result.to_vec(&stream)?, [&[5], &[38; 9][..]].concat());
        }
    }
    Ok(())
}

#[test]
fn a_buffer_that_a_loop_reads_and_drops_lasts_for_all_its_rounds() -> Outcome {
    for len in [4, 400_000] {
        let stream = stream();
        let (mut total, outside) = (words(&stream, &[0]), words(&stream, &[100]));
        let (mut graph, ()) = Graph::capture(&device(), |capture| {
            let step = words(capture, &vec![7; len]);
            repeat_for(capture, &mut words(capture, &[3]), |outer| {
                outer.if_true(true, |inner| {
                    total.update_with(inner, step[..1].iter().zip(&outside), |x, (a, b)| {
                        x + a + b
                    })?;
                    drop((step, outside));
                    (0..9).try_for_each(|_| DeviceBuffer::<u32>::zeroed(inner, len).map(drop))
                })?;
                let all: Result<Vec<_>> =
                    (0..9).map(|_| DeviceBuffer::<u32>::zeroed(outer, len)).collect();
                all.map(drop)
            })
        })?;
        churn(&stream);
        graph.replay(&stream)?;
        assert_eq!(total.to_vec(&stream)?, [321]);
    }
    Ok(())
}

#[test]
fn a_buffer_that_only_a_body_has_written_cannot_be_used_after_it() -> Outcome {
    let stream = stream();
    for len in [4, 400_000] {
        let outside = DeviceBuffer::<u32>::uninit(&stream, len)?;
        let (mut graph, escaped) = Graph::capture(&device(), |capture| {
            let (before, mut escaped) = (DeviceBuffer::<u32>::uninit(capture, len)?, Vec::new());
            capture.if_true(false, |body| {
                escaped.extend([outside.into_zeroed(body)?, before.into_filled(body, 1)?]);
                escaped.extend([DeviceBuffer::zeroed(body, len)?, range(0..9u32).collect(body)?]);
                Ok(())
            })?;
            for buffer in &escaped {
                assert_fails(
                    DeviceBuffer::copy_of(capture, buffer),
                    ErrorKind::Capture,
                    &["may not run"],
                );
            }
            Ok(escaped)
        })?;
        graph.replay(&stream)?;
        for buffer in &escaped {
            assert_fails(buffer.to_vec(&stream), ErrorKind::Capture, &["branch or loop"]);
            let (mut other, _) = Graph::capture(&device(), |on| DeviceBuffer::copy_of(on, buffer))?;
            assert_fails(other.replay(&stream), ErrorKind::Capture, &["branch or loop"]);
        }
    }
    Ok(())
}

#[test]
fn a_condition_that_fails_runs_no_body_and_its_error_comes_back() -> Outcome {
    let stream = stream();
    let (table, mut index, mut taken) =
        (words(&stream, &[1, 1, 1]), words(&stream, &[0]), words(&stream, &[0]));
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        let look_up = |on: &Capture, index: &DeviceBuffer<u32>| {
            index.iter().gather(&table).all(on.deferred(), |found| found.eq(1))
        };
        capture.while_true(true, |body| {
            kernels().add(body, &mut index, 1).and_then(|()| look_up(body, &index))
        })?;
        capture.if_else(look_up(capture, &index)?, |body, _| kernels().add(body, &mut taken, 1))
    })?;
    graph.replay(&stream)?;
    assert_fails(index.to_vec(&stream), ErrorKind::InvalidArgument, &["index 3", file!()]);
    assert_eq!([index.to_vec(&stream)?, taken.to_vec(&stream)?], [[3], [0]]);
    Ok(())
}

#[test]
fn work_on_the_wrong_side_of_a_body_is_refused() -> Outcome {
    let mut data = words(&stream(), &[0]);
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        let mut escaped = None;
        capture.if_true(true, |body| {
            let words = ["argument of its closure"];
            assert_fails(data.fill_zero(capture), ErrorKind::Capture, &words);
            assert_fails(DeviceBuffer::<u8>::uninit(capture, 1), ErrorKind::Capture, &words);
            assert_fails(capture.new_stream(), ErrorKind::Capture, &words);
            escaped = Some(body.new_stream()?);
            kernels().add(body, &mut data, 1)
        })?;
        assert_fails(data.fill_zero(&escaped.unwrap()), ErrorKind::Capture, &["closure returns"]);
        Ok(())
    })?;
    graph.replay(&stream())?;
    assert_eq!(data.to_vec(&stream())?, [1]);
    Ok(())
}

#[test]
fn an_error_or_a_panic_in_a_body_fails_the_capture_even_if_it_is_ignored() {
    type Mistake = fn(&Capture) -> Result<()>;
    let mistakes: [(Mistake, &str); 7] = [
        (|on| on.while_true(true, |_| Ok(words(&stream(), &[1]))), "body would be empty"),
        (|on| on.if_true(words(on, &[1, 2]), |_| Ok(())), "this has 2"),
        (|on| on.if_true(words(on, &[]), |_| Ok(())), "this has 0"),
        (|on| on.while_true(true, |_| Ok(true)), "never end"),
        (|on| on.if_true(true, |body| body.synchronize()), "in a capture"),
        (|on| on.if_true(true, |body| body.if_true(true, |_| panic!("on purpose"))), "panicked"),
        (|on| on.if_true(true, too_large_a_block), "2048"),
    ];
    fn too_large_a_block(on: &Capture) -> Result<()> {
        // SAFETY: it is refused.
        unsafe {
            kernels().library.kernel::<fn()>("trap_now")?.launch(on, Launch::new(1, 2048), ())
        }
    }
    for (mistake, cause) in mistakes {
        let captured = Graph::capture(&device(), |capture| {
            drop(catch_unwind(AssertUnwindSafe(|| mistake(capture))));
            Ok(())
        });
        let error = captured.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(words(&stream(), &[1]).to_vec(&stream()).unwrap(), [1]);
}

#[test]
fn a_body_that_another_library_spoils_is_an_error_and_no_crash() {
    isolated(|| {
        let driver = cuvee::driver::table().unwrap();
        let spoil_nested_body = |spoil: &dyn Fn(cuvee::sys::CUstream)| {
            let captured = Graph::capture(&device(), |capture| {
                capture.if_true(true, |outer| {
                    outer.if_true(true, |inner| inner.lend(&cuvee::Uses::new(), spoil))
                })
            });
            assert_fails(captured, ErrorKind::Capture, &[]);
            assert_eq!(words(&stream(), &[1]).to_vec(&stream()).unwrap(), [1]);
        };
        // SAFETY: the stream is live.
        spoil_nested_body(&|raw| assert_ne!(unsafe { (driver.cuStreamQuery)(raw) }, 0));
        device().synchronize().unwrap();
        // SAFETY: it takes nothing. It spoils every capture of the context.
        spoil_nested_body(&|_| assert_ne!(unsafe { (driver.cuCtxSynchronize)() }, 0));
    });
}

#[test]
fn a_graph_with_a_loop_is_updated_and_survives_a_smaller_stack() {
    isolated(|| {
        let (stream, scratch) = (stream(), Scratch::new());
        let mut total = words(&stream, &[0]);
        let mut record = |on: &Capture, rounds, amount| {
            repeat_for(on, &mut words(on, &[rounds]), |it| kernels().add(it, &mut total, amount))
        };
        device().set_stack_size(8192).unwrap();
        let (mut graph, ()) =
            Graph::capture_in(&device(), &scratch, |on| record(on, 200, 1)).unwrap();
        graph.replay(&stream).unwrap();
        graph.update(|capture| record(capture, 3, 1000)).unwrap();
        graph.replay(&stream).unwrap();
        device().set_stack_size(1024).unwrap();
        graph.replay(&stream).unwrap();
        drop(graph);
        assert_eq!(total.to_vec(&stream).unwrap(), [6200]);
    });
}

#[test]
fn cpu_only_an_older_driver_names_the_version_and_the_capture_goes_on() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_DRIVER_VERSION", "12.3")], || {
        let captured = Graph::capture(&device(), |capture| {
            let refused = capture.if_true(true, |_| Ok(()));
            assert_fails(refused, ErrorKind::DriverTooOld, &["CUDA 12.4", "12.3"]);
            DeviceBuffer::<u32>::zeroed(capture, 1)
        });
        captured.unwrap().0.replay(&stream()).unwrap();
    });
}
