//! What running kernels ask about their device.

use super::*;
use cuvee_exec::Question;

/// The error is the status to give the kernel.
pub fn answer_kernel(context: Id<Context>, question: Question) -> std::result::Result<u64, u32> {
    let driver = &mut lock();
    let answer = driver.contexts.get(context).map(|it| (it.device, it.limits));
    let answer = answer.and_then(|(own, limits)| match question {
        Question::Device => Ok(own as u64),
        Question::DeviceCount => Ok(driver.device_count() as u64),
        Question::Limit(limit) => Ok(limits[kept_limit(limit)?] as u64),
        Question::Attribute { attribute, device } => {
            device_attribute(driver, attribute, device).map(|value| value as u64)
        }
    });
    answer.map_err(|failure| failure.status)
}
