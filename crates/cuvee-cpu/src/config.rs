//! What the devices and the driver look like.

use std::str::FromStr;
use std::sync::LazyLock;

/// What one CPU device looks like, and what it checks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceConfig {
    /// Bytes of device memory. Only pages that are touched take up the host's memory.
    pub memory: usize,
    /// Decides which PTX loads, and whether clusters can be launched.
    pub compute_capability: (u32, u32),
    /// The count that programs size their grids by. It does not change how many cores run them.
    pub multiprocessors: u32,
    /// Whether the device claims that the host may touch managed memory while kernels run.
    pub concurrent_managed_access: bool,
    /// Whether the device has memory pools and virtual memory, which some virtual GPUs lack.
    pub memory_pools: bool,
    /// Reports conflicting accesses that nothing orders, between streams and within a launch.
    pub check_races: bool,
    /// Reports reads of device memory that nothing has written.
    pub check_unwritten: bool,
    /// Reports each finding once and goes on, where the default is to lose the context. A failed
    /// `assert` and `trap` still lose it.
    pub keep_going: bool,
    /// Kernels in which races and reads of unwritten memory are not looked for. A name is a
    /// kernel's symbol, or a C++ name within it, such as `scale` or `filters::scale`.
    pub exempt: Vec<String>,
}

impl Default for DeviceConfig {
    fn default() -> Self {
        Self {
            memory: (16_u64 << 30).try_into().unwrap_or(usize::MAX),
            compute_capability: (9, 0),
            multiprocessors: 4,
            concurrent_managed_access: true,
            memory_pools: true,
            check_races: true,
            check_unwritten: false,
            keep_going: false,
            exempt: Vec::new(),
        }
    }
}

impl DeviceConfig {
    pub(crate) fn exempts(&self, symbol: &str) -> bool {
        self.exempt.iter().any(|name| crate::check::exemption::names(name, symbol))
    }

    /// The compute capability as PTX targets write it: 90 for 9.0.
    pub(crate) fn architecture(&self) -> u32 {
        self.compute_capability.0 * 10 + self.compute_capability.1
    }
}

const DEFAULT_DRIVER_VERSION: i32 = 13_000;

/// The ordinals from here up belong to [`add_device`](crate::control::add_device).
pub const FIRST_PRIVATE_ORDINAL: i32 = 1000;

/// What the environment asks of this process.
pub struct Settings {
    /// The devices that `CUDA_VISIBLE_DEVICES` leaves, in its order, or none if it repeats one.
    pub visible: Option<Vec<i32>>,
    pub driver_version: Option<i32>,
    pub device: DeviceConfig,
}

/// The settings, or what is wrong with them, which `cuInit` reports.
pub static SETTINGS: LazyLock<Result<Settings, String>> = LazyLock::new(|| {
    let usual = DeviceConfig::default();
    let count = |text: &str| number(text).filter(|n| (0..FIRST_PRIVATE_ORDINAL).contains(n));
    let positive = |text: &str| number(text).filter(|n| (1..=1024).contains(n));
    let driver = read("DRIVER_VERSION", "a version such as 12.4", version)?;
    Ok(Settings {
        visible: visible(read("DEVICES", "a number below 1000", count)?.unwrap_or(1)),
        driver_version: driver.map(|(major, minor)| (major * 1000 + minor * 10) as i32),
        device: DeviceConfig {
            memory: read("MEMORY", "a number of bytes", number)?.unwrap_or(usual.memory),
            compute_capability: read("COMPUTE_CAPABILITY", "a version such as 7.5", version)?
                .unwrap_or(usual.compute_capability),
            multiprocessors: read("MULTIPROCESSORS", "a number from 1 to 1024", positive)?
                .unwrap_or(usual.multiprocessors),
            concurrent_managed_access: switch("CONCURRENT_MANAGED_ACCESS")?
                .unwrap_or(usual.concurrent_managed_access),
            memory_pools: switch("MEMORY_POOLS")?.unwrap_or(usual.memory_pools),
            check_races: switch("CHECK_RACES")?.unwrap_or(usual.check_races),
            check_unwritten: switch("CHECK_UNWRITTEN")?.unwrap_or(usual.check_unwritten),
            keep_going: switch("KEEP_GOING")?.unwrap_or(usual.keep_going),
            exempt: read("EXEMPT", "names between commas", names)?.unwrap_or(usual.exempt),
        },
    })
});

/// As for NVIDIA's driver, each entry is a number or the start of one device's UUID, and the list
/// ends at the first that is neither.
fn visible(devices: i32) -> Option<Vec<i32>> {
    let Some(list) = std::env::var_os("CUDA_VISIBLE_DEVICES") else {
        return Some((0..devices).collect());
    };
    let find = |entry: &str| match entry.trim().strip_prefix("GPU-") {
        Some(start) => {
            let start = start.replace('-', "").to_lowercase();
            let mut matching =
                (0..devices).filter(|&it| format!("{:032x}", uuid(it)).starts_with(&start));
            matching.next().filter(|_| matching.next().is_none())
        }
        None => number(entry.trim()).filter(|index| (0..devices).contains(index)),
    };
    let visible: Vec<_> = list.to_string_lossy().split(',').map_while(find).collect();
    let is_repeated = (0..visible.len()).any(|index| visible[..index].contains(&visible[index]));
    (!is_repeated).then_some(visible)
}

/// The number that a device would have if all were visible.
pub fn physical_number(ordinal: i32) -> i32 {
    let visible = SETTINGS.as_ref().ok().and_then(|settings| settings.visible.as_ref());
    visible.and_then(|visible| visible.get(ordinal as usize)).copied().unwrap_or(ordinal)
}

pub fn uuid(physical_number: i32) -> u128 {
    u128::from_be_bytes(*b"cuvee-cpu\0\0\0\0\0\0\0") + physical_number as u128
}

fn chosen_driver_version() -> Option<i32> {
    SETTINGS.as_ref().ok()?.driver_version
}

pub fn driver_version() -> i32 {
    chosen_driver_version().unwrap_or(DEFAULT_DRIVER_VERSION)
}

/// The newest PTX that loads. Unless a driver's version was asked for, that is whatever any CUDA 13
/// toolkit writes: an instruction that the executor lacks is still an error.
pub fn newest_ptx() -> (u32, u32) {
    let Some(version) = chosen_driver_version().map(i32::cast_unsigned) else { return (9, 99) };
    match (version / 1000, version % 1000 / 10) {
        (12, 6) => (8, 5),
        (12, minor @ 7..) => (8, minor - 1),
        (major, minor) => (major.saturating_sub(4), minor),
    }
}

fn read<T>(
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    let name = format!("CUVEE_CPU_{name}");
    let Some(text) = std::env::var_os(&name).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    let value = parse(text.to_string_lossy().trim());
    value.map(Some).ok_or_else(|| format!("{name} is {text:?}, and must be {expected}"))
}

fn number<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn names(text: &str) -> Option<Vec<String>> {
    text.split(',').map(|name| Some(name.trim().to_owned()).filter(|it| !it.is_empty())).collect()
}

fn version(text: &str) -> Option<(u32, u32)> {
    let (major, minor) = text.split_once('.')?;
    Some((number::<u8>(major)?.into(), number::<u8>(minor)?.into()))
}

fn switch(name: &str) -> Result<Option<bool>, String> {
    read(name, "0 or 1", |text| ["0", "1"].contains(&text).then_some(text == "1"))
}
