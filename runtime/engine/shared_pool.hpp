// Where the rows are, when any worker may claim any of them.
#pragma once

#include <list>
#include <span>
#include <vector>

#include "engine/device_worker.hpp"
#include "schedule/master.hpp"

namespace scfree::detail {

/// Afterwards the only inputs that the host lacks are rows that one of the `working` devices wrote.
void prepare_shared_rows(const DevicePool& devices, std::span<const ReadyDevice> working,
                         std::span<const ArrayUse> uses);

/// Says which rows each device has, and must run. Rows that a device wrote in an earlier pass stay
/// its own, which spares copying them, unless sharing them ends this one sooner.
std::vector<Residency> plan_residency(std::list<DeviceWorker>& workers, const Stage& stage,
                                      double cpu_rate);

/// A staging thread that must wait for a core holds up a whole device, which is worth more than a
/// CPU slot. So they get as many cores as they needed in the last pass.
int cores_for_staging(const std::list<DeviceWorker>& workers);

/// After rows have been updated in place, a device keeps only those that it updated.
void drop_outdated_copies(std::span<const ArrayUse> uses);

}  // namespace scfree::detail
