mod adopted;
mod arena;
mod borrowed;
mod child;
mod conditional;
mod edges;
mod editable;
mod foreign;
mod misuse;
mod replay;
mod scratch;
mod threads;
mod update;

use cuvee::{DeviceBuffer, Graph, Stream};

fn words(stream: &Stream, values: &[u32]) -> DeviceBuffer<u32> {
    DeviceBuffer::from_slice(stream, values).unwrap()
}

/// Takes and overwrites whatever memory has been given back.
fn churn(stream: &Stream) {
    cuvee::finish_drops();
    let sizes = (0..12).flat_map(|power| [1 << power; 4]);
    let buffers: Vec<_> = sizes.map(|len| words(stream, &vec![0xdead; len])).collect();
    stream.synchronize().unwrap();
    drop(buffers);
}

fn dot_of(graph: &mut Graph) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a graph, dessiné.dot");
    graph.write_dot(&path).unwrap();
    std::fs::read_to_string(path).unwrap()
}

/// Its edges, between nodes that are numbered in the order of their capture.
fn edges_of(graph: &mut Graph) -> Vec<(usize, usize)> {
    let number = |name: &str| {
        let digits =
            name.split_once("node_").unwrap().1.split(|c: char| !c.is_ascii_digit()).next();
        digits.unwrap().parse().unwrap()
    };
    let dot = dot_of(graph);
    let ends = dot.lines().filter_map(|line| line.split_once(" -> "));
    let mut edges: Vec<_> = ends.map(|(from, to)| (number(from), number(to))).collect();
    edges.sort_unstable();
    edges
}
