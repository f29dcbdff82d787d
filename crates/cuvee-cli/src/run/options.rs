//! The flags of `cuvee run`. Each stands for one of the CPU device's environment variables.

use std::ffi::OsString;

use clap::{Args, value_parser};

#[derive(Args)]
pub struct Options {
    /// Report each finding once and go on, instead of failing the program's next call
    #[arg(long)]
    keep_going: bool,
    /// Look for no races or unwritten reads in this kernel, or allow this unimplemented call
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = name)]
    exempt: Vec<String>,
    /// Also report reads of memory that nothing has written
    #[arg(long)]
    check_unwritten: bool,
    /// Do not look for races
    #[arg(long)]
    no_check_races: bool,
    /// How many devices there are [default: 1]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u16).range(..1000))]
    devices: Option<u16>,
    /// Each device's memory, in bytes or with KiB, MiB or GiB [default: 16GiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory: Option<usize>,
    /// Which PTX loads, and the limits of a multiprocessor [default: 9.0]
    #[arg(long, value_name = "MAJOR.MINOR", value_parser = version)]
    compute_capability: Option<String>,
    /// The number of multiprocessors that the program sees [default: 4]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u16).range(1..=1024))]
    multiprocessors: Option<u16>,
    /// The CUDA version of the driver, which then lacks newer calls [default: 13.0]
    #[arg(long, value_name = "MAJOR.MINOR", value_parser = version)]
    driver_version: Option<String>,
    /// Report no concurrent managed access, as Windows, WSL and Jetson do
    #[arg(long)]
    no_concurrent_managed_access: bool,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

impl Options {
    /// The variables for the flags that were given. The others stay as the environment has them.
    pub fn settings(&self) -> impl Iterator<Item = (String, String)> {
        let switch = |is_given: bool, value: &str| is_given.then(|| value.to_owned());
        let settings = [
            ("KEEP_GOING", switch(self.keep_going, "1")),
            ("EXEMPT", switch(!self.exempt.is_empty(), &self.exempt.join(","))),
            ("CHECK_UNWRITTEN", switch(self.check_unwritten, "1")),
            ("CHECK_RACES", switch(self.no_check_races, "0")),
            ("DEVICES", self.devices.map(|count| count.to_string())),
            ("MEMORY", self.memory.map(|bytes| bytes.to_string())),
            ("COMPUTE_CAPABILITY", self.compute_capability.clone()),
            ("MULTIPROCESSORS", self.multiprocessors.map(|count| count.to_string())),
            ("DRIVER_VERSION", self.driver_version.clone()),
            ("CONCURRENT_MANAGED_ACCESS", switch(self.no_concurrent_managed_access, "0")),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((format!("CUVEE_CPU_{name}"), value?)))
    }
}

fn name(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|name| !name.is_empty()).ok_or("the name is empty")
}

fn version(text: &str) -> Result<String, &'static str> {
    let is_number = |part: &str| part.parse::<u8>().is_ok();
    let parts = text.split_once('.').filter(|(major, minor)| is_number(major) && is_number(minor));
    parts.map(|_| text.to_owned()).ok_or("write two numbers with a dot between them")
}

fn size(text: &str) -> Result<usize, &'static str> {
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let power = ["", "KiB", "MiB", "GiB"].iter().position(|known| known.eq_ignore_ascii_case(unit));
    let bytes = || number.trim().parse::<usize>().ok()?.checked_mul(1 << (10 * power?));
    bytes().ok_or("write a whole number of bytes, or one with KiB, MiB or GiB, such as 512MiB")
}
