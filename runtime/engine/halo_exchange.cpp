#include "engine/halo_exchange.hpp"

#include <algorithm>

namespace scfree::detail {

HaloExchange::~HaloExchange() {
  for (const auto& [device, ticket] : downloads_) device->memory.settle();
  downloads_.clear();
  if (phase_ == Phase::planned) phase_ = Phase::downloading;
  finish();
}

void HaloExchange::start_downloads() {
  phase_ = Phase::downloading;
  for (const auto& [device, array, rows] : plan_.write_backs) {
    if (Mirror* mirror = array->find_mirror(device->memory)) mirror->write_back(rows);
  }
  if (plan_.downloads.empty()) return;
  for (const auto& device : context_->devices.all()) {
    DeviceMemory& memory = device->memory;
    std::vector<Copy> copies;
    for (const HaloPlan::Download& download : plan_.downloads) {
      Mirror* mirror = download.array->find_mirror(memory);
      if (download.device == device.get() && mirror != nullptr)
        mirror->plan_download(download.rows, copies);
    }
    translate_errors(*device, [&] {
      if (!device->copy_overlap()) return memory.copy(Direction::to_host, copies);
      downloads_.emplace_back(device.get(), memory.start(Direction::to_host, copies));
    });
  }
}

void HaloExchange::start_messages() {
  phase_ = Phase::exchanging;
  if (!plan_.receives.empty()) started_ = now();
  for (const auto& [rank, to] : plan_.receives)
    context_->ranks.start_receive(rank, std::span(to.rows.values, to.rows.bytes()));
  for (const auto& [rank, from] : plan_.sends) {
    std::span bytes(from.rows.values, from.rows.bytes());
    if (!from.list.empty()) {
      bytes = packed_.emplace_back(from.list.size() * from.rows.row_bytes);
      copy_rows(from.rows.values, from.list, from.rows.row_bytes, bytes.data());
    }
    context_->ranks.start_send(rank, bytes);
  }
}

void HaloExchange::deliver() {
  phase_ = Phase::arrived;
  Index bytes = 0;
  for (const auto& [rank, to] : plan_.receives) {
    if (to.array != nullptr) to.array->invalidate(to.rows.rows);
    bytes += to.rows.bytes();
  }
  for (const auto& [from, to] : plan_.copies) {
    if (to.array != nullptr) to.array->invalidate(to.rows.rows);
    from.list.empty() ? void(std::copy_n(from.rows.values, to.rows.bytes(), to.rows.values))
                      : copy_rows(from.rows.values, from.list, from.rows.row_bytes, to.rows.values);
  }
  if (bytes > 0) context_->profiler.trace.add_message(plan_.name, started_, bytes);
}

bool HaloExchange::advance() {
  if (phase_ == Phase::planned) start_downloads();
  std::erase_if(downloads_, [](const auto& one) {
    return translate_errors(*one.first, [&] { return one.first->memory.landed(one.second); });
  });
  if (phase_ == Phase::downloading && downloads_.empty()) start_messages();
  const bool has_messages = !plan_.sends.empty() || !plan_.receives.empty();
  if (phase_ == Phase::exchanging && (!has_messages || context_->ranks.delivered())) deliver();
  return phase_ == Phase::arrived;
}

void HaloExchange::finish() {
  for (Backoff backoff(1e-3); !advance();) backoff.wait();
}

}  // namespace scfree::detail
