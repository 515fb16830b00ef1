//! The allocator and the reduction kernels, in one process.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use scoll::Kernel;
use scoll::kernel::{Complex, Max, Prod, Sum, Xor};
use sshmem::Allocator;

/// Frees a random block and allocates one of another size, among `live` blocks.
fn allocator(criterion: &mut Criterion) {
    for live in [1000, 100_000, 1_000_000] {
        let mut books = Allocator::new(1 << 40);
        let mut state = 1u64;
        let mut random = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) as usize % limit
        };
        let mut blocks: Vec<usize> = (0..live).filter_map(|_| books.allocate(1 + random(4096), 8)).collect();
        criterion.bench_function(&format!("allocator/{live}"), |bencher| {
            bencher.iter(|| {
                let block = &mut blocks[random(live)];
                books.free(*block);
                *block = books.allocate(1 + random(4096), 8).expect("the heap has room");
            });
        });
    }
}

fn kernels(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernel");
    for (name, kernel) in [
        ("sum f64", Kernel::of::<Sum, f64>()),
        ("max f32", Kernel::of::<Max, f32>()),
        ("xor u8", Kernel::of::<Xor, u8>()),
        ("prod complex f64", Kernel::of::<Prod, Complex<f64>>()),
    ] {
        for len in [8 << 10, 1 << 20] {
            let (mut total, operand) = (vec![0u8; len], vec![0u8; len]);
            let total = total.as_mut_ptr();
            group.throughput(Throughput::Bytes(len as u64)).bench_function(
                BenchmarkId::new(name, len),
                |bencher| {
                    // SAFETY: both arrays are `len` bytes long.
                    bencher.iter(|| unsafe { kernel.apply(black_box(total), total, operand.as_ptr(), len) });
                },
            );
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    allocator(&mut criterion);
    kernels(&mut criterion);
    criterion.final_summary();
}
