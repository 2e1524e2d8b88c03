#include "solvers/coulomb/process_map.hpp"

#include <algorithm>

namespace scfree::coulomb {

void ProcessMap::for_each(Index count, const std::function<void(Index)>& step) {
  for (Index i = 0; i < count; ++i) batcher_.submit([&step, i] { step(i); });
  batcher_.wait();
}

void ProcessMap::for_owned(const std::vector<Box>& boxes,
                           const std::function<void(const Box&)>& step) {
  for (const Box& box : boxes) {
    if (owns(box)) batcher_.submit([&step, &box] { step(box); });
  }
  batcher_.wait();
}

std::vector<Box> ProcessMap::find_from(const std::vector<Box>& boxes,
                                       const std::function<std::vector<Box>(const Box&)>& find) {
  const auto merged = [](const std::vector<std::vector<Box>>& lists) {
    std::vector<Box> all;
    for (const std::vector<Box>& list : lists) all.insert(all.end(), list.begin(), list.end());
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  };
  std::vector<std::vector<Box>> found(boxes.size());
  for_owned(boxes, [&](const Box& box) { found[&box - boxes.data()] = find(box); });
  return merged(cluster_.trade(std::vector(ranks_, merged(found))));
}

std::vector<Parcel> ProcessMap::deliver(std::vector<Parcel> parcels, Index size) const {
  std::vector<std::vector<Box>> boxes(ranks_);
  std::vector<Values> values(ranks_);
  for (Parcel& parcel : parcels) {
    const Values packed = std::move(parcel.values);
    boxes[parcel.rank].push_back(parcel.box);
    values[parcel.rank].insert(values[parcel.rank].end(), packed.begin(), packed.end());
  }
  boxes = cluster_.trade(boxes);
  values = cluster_.trade(values);

  parcels.clear();
  for (int sender = 0; sender < ranks_; ++sender) {
    const Values packed = std::move(values[sender]);
    auto first = packed.begin();
    for (const Box& box : boxes[sender]) {
      parcels.push_back({rank_, box, Values(first, first + size)});
      first += size;
    }
  }
  return parcels;
}

Values ProcessMap::sum(const Values& own) const {
  Values total(own.size());
  for (const Values& part : cluster_.trade(std::vector(ranks_, own)))
    std::ranges::transform(total, part, total.begin(), std::plus{});
  return total;
}

}  // namespace scfree::coulomb
