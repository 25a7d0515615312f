//! A `no_std` crate: formatting, sorting, trait objects, enums, wide integers, atomics and, at the end, a panic.
#![no_std]
#![no_main]

use core::fmt::{self, Write};
use core::hint::black_box;
use core::sync::atomic::{AtomicU32, Ordering};

extern "C" {
    fn putchar(byte: i32) -> i32;
    fn exit(status: i32) -> !;
}

struct Console;
impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            unsafe { putchar(byte.into()) };
        }
        Ok(())
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    let _ = writeln!(Console, "panic: {}", info.message());
    unsafe { exit(0) }
}

/// The `core` that comes with rustc names this, though nothing unwinds.
#[no_mangle]
extern "C" fn rust_eh_personality() {}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Entry {
    Empty,
    Count(u128),
    Rate { per: f64, tag: char },
}

static DRAWS: AtomicU32 = AtomicU32::new(0);

struct Draw(u64);
impl Iterator for Draw {
    type Item = u64;
    fn next(&mut self) -> Option<u64> {
        DRAWS.fetch_add(1, Ordering::Relaxed);
        self.0 = self.0.rotate_left(23).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ u64::from(self.0.count_ones());
        Some(self.0)
    }
}
impl Drop for Draw {
    fn drop(&mut self) {
        let _ = writeln!(Console, "{} draws, last {:#x}", DRAWS.load(Ordering::SeqCst), self.0);
    }
}

fn entries(source: &mut dyn Iterator<Item = u64>) -> [Entry; 24] {
    core::array::from_fn(|_| match source.next() {
        Some(n) if n % 5 < 2 => Entry::Count(u128::from(n).pow(2) / u128::from(n as u16 | 1)),
        Some(n) if n % 5 < 4 => Entry::Rate { per: n as i32 as f64 / 7.0, tag: char::from(n as u8 | 0x40) },
        _ => Entry::Empty,
    })
}

#[no_mangle]
extern "C" fn main() -> i32 {
    let mut all = entries(black_box(&mut Draw(1)));
    all.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap());
    for (at, entry) in all.iter().enumerate().step_by(2) {
        let _ = writeln!(Console, "{at:>3} {entry:?}");
    }
    let parsed: f32 = black_box("1e-3 2.5 -7e9 größe").split(' ').filter_map(|word| word.parse::<f32>().ok()).sum();
    let _ = writeln!(Console, "{parsed:e} {} {:?}", parsed as i16, black_box(i64::MAX).checked_mul(3));
    (all[black_box(24)] == Entry::Empty).into()
}
