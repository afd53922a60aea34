//! The adapters that this machine has, and the choice among them.

use super::waiting;
use wgpu::DeviceType;

#[derive(Clone)]
pub struct Adapter(pub(super) wgpu::Adapter);

impl Adapter {
    /// The best first. This loads the drivers.
    pub fn all() -> Vec<Self> {
        let settings = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..settings });
        let found = waiting::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
        let is_able = |adapter: &wgpu::Adapter| wgpu::Limits::defaults().check_limits(&adapter.limits());
        let mut all: Vec<Self> = found.into_iter().filter(is_able).map(Self).collect();
        all.sort_by_key(|adapter| kind_of(adapter.0.get_info().device_type));
        all
    }

    pub fn name(&self) -> String {
        self.0.get_info().name
    }

    /// Its kind, the interface that it is reached by, and its driver.
    pub fn details(&self) -> String {
        let info = self.0.get_info();
        let driver = format!("{} {}", info.driver, info.driver_info);
        format!("{}, {:?}, {}", kind_of(info.device_type).1, info.backend, driver.trim())
            .trim_end_matches([',', ' '])
            .into()
    }

    pub fn is_software(&self) -> bool {
        self.0.get_info().device_type == DeviceType::Cpu
    }
}

/// Its rank, and its name.
fn kind_of(kind: DeviceType) -> (u8, &'static str) {
    match kind {
        DeviceType::DiscreteGpu => (0, "discrete"),
        DeviceType::IntegratedGpu => (1, "integrated"),
        DeviceType::VirtualGpu => (2, "virtual"),
        DeviceType::Other => (3, "of an unknown kind"),
        DeviceType::Cpu => (4, "software"),
    }
}

/// The place among the adapters' names, which are best first, that a user's words pick: a number from 1, or a part of a
/// name. A number that is no place, such as 4090, is a part of a name too.
pub fn choose(names: &[String], wanted: &str) -> Option<usize> {
    let place = wanted.trim().parse::<usize>().ok();
    let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.trim().to_lowercase()));
    match place {
        Some(place @ ..10) => place.checked_sub(1).filter(|place| *place < names.len()),
        _ => by_name(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn software_comes_after_every_real_adapter() {
        for real in [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other] {
            assert!(kind_of(real) < kind_of(DeviceType::Cpu));
        }
    }

    #[test]
    fn an_adapter_is_chosen_by_number_or_by_part_of_its_name() {
        let names = ["NVIDIA GeForce RTX 4090", "Intel(R) UHD Graphics 630", "llvmpipe (LLVM 15.0.6, 256 bits)"]
            .map(String::from);
        let chosen = ["", "2", "4090", "intel", " LLVM ", "0", "4", "radeon"].map(|wanted| choose(&names, wanted));
        assert_eq!(chosen, [Some(0), Some(1), Some(0), Some(1), Some(2), None, None, None]);
    }
}
