//! Runs a job on the executor, with the default checks.

use cuvee_exec::{Fault, Heap, Launch, Module, Permission, Region, RegionList, VariableSpace};

use crate::job::{Job, SCRATCH_WORDS};

/// Zeroed bytes that are aligned as a GPU's allocations are.
struct Allocation(Vec<u8>, std::ops::Range<usize>);

impl Allocation {
    fn new(size: usize) -> Self {
        let bytes = vec![0; size + 256];
        let start = bytes.as_ptr().align_offset(256);
        Self(bytes, start..start + size)
    }

    fn bytes(&mut self) -> &mut [u8] {
        &mut self.0[self.1.clone()]
    }

    fn region(&mut self, permission: Permission) -> Region {
        Region::new(self.bytes().as_mut_ptr() as u64, self.1.len() as u64, permission)
    }
}

pub fn run(job: &Job) -> Result<Vec<u64>, Box<Fault>> {
    let module = Module::parse(job.ptx.as_bytes()).unwrap();
    let (mut input, mut output) =
        (Allocation::new(job.input.len() * 8), Allocation::new(job.output_words * 8));
    input.bytes().copy_from_slice(bytemuck::cast_slice(&job.input));
    let mut variables: Vec<_> =
        module.variables().iter().map(|variable| Allocation::new(variable.size)).collect();
    let mut scratch = Allocation::new(SCRATCH_WORDS * 8);
    let mut regions = vec![input.region(Permission::ReadOnly)];
    regions.extend([&mut output, &mut scratch].map(|it| it.region(Permission::ReadWrite)));
    for (variable, allocation) in module.variables().iter().zip(&mut variables) {
        let constant = variable.space == VariableSpace::Const;
        regions.push(allocation.region(if constant {
            Permission::ReadOnly
        } else {
            Permission::ReadWrite
        }));
    }
    let addresses: Vec<u64> = regions.iter().map(|region| region.start).collect();
    let program = module.link(&addresses[3..]);
    for (index, allocation) in variables.iter_mut().enumerate() {
        let initial = program.initial_bytes(index);
        allocation.bytes()[..initial.len()].copy_from_slice(&initial);
    }
    let params = [addresses[0], addresses[1], addresses[2], 0];
    let heap = Heap::new(8 << 20);
    let launch = Launch {
        dynamic_shared_bytes: job.shared_bytes,
        cooperative: job.cooperative,
        heap: Some(&heap),
        ..Launch::new([job.blocks, 1, 1], [job.threads, 1, 1], bytemuck::cast_slice(&params))
    };
    // SAFETY: the allocations outlive the launch, and nothing else uses them meanwhile.
    let memory = unsafe { RegionList::new(regions) };
    match program.run(module.kernel_index(&job.kernel).unwrap(), &launch, &memory).fault {
        Some(fault) => Err(fault.into()),
        None => Ok(bytemuck::cast_slice(output.bytes()).to_vec()),
    }
}
