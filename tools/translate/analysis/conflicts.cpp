#include "analysis/conflicts.hpp"

#include <algorithm>
#include <iterator>
#include <span>

namespace scfree::translate {

Updates find_updates(const Block& body) {
  Updates updates;
  for_each_statement(body, [&](const Statement& statement) {
    if (const std::optional<Update> update = as_update(statement)) {
      for (const int site : update->sites) updates.try_emplace(site, *update);
    }
  });
  return updates;
}

std::vector<Accesses> conflict_groups(const Accesses& accesses, Algebra& algebra) {
  std::vector<Accesses> groups;
  for (const Access& access : accesses) {
    const auto is_apart = [&](const Accesses& group) {
      return std::ranges::all_of(group, [&](const Access& other) {
        return (!access.writes && !other.writes) || are_disjoint(access, other, algebra);
      });
    };
    const auto first_met = std::stable_partition(groups.begin(), groups.end(), is_apart);
    Accesses joined;
    for (const Accesses& group : std::span(first_met, groups.end()))
      std::ranges::copy(group, std::back_inserter(joined));
    joined.push_back(access);
    groups.erase(first_met, groups.end());
    groups.push_back(std::move(joined));
  }
  return groups;
}

bool combine_alike(const Update& a, const Update& b) {
  return a.combiner == b.combiner && a.place->type == b.place->type &&
         a.replaces_nan == b.replaces_nan &&
         (a.combiner != Combiner::mark || same(a.value, b.value));
}

bool is_reduction(const Accesses& group, const Updates& updates) {
  return std::ranges::all_of(group, [&](const Access& access) {
    const auto found = updates.find(access.place->site);
    return found != updates.end() && combine_alike(found->second, updates.at(group[0].place->site));
  });
}

void refuse_group(const Accesses& group, const Updates& updates, bool is_scalar) {
  const std::string& name = group.front().place->array->name;
  const auto updates_it = [&](const Access& access) {
    return updates.contains(access.place->site);
  };
  const auto stores = [&](const Access& access) { return access.writes && !updates_it(access); };
  const auto only_reads = [&](const Access& access) {
    return !access.writes && !updates_it(access);
  };
  const auto update = std::ranges::find_if(group, updates_it);
  const auto store = std::ranges::find_if(group, stores);
  const auto reader = std::ranges::find_if(group, only_reads);
  const auto carried = std::ranges::find_if(
      group, [&](const Access& access) { return only_reads(access) && !access.is_fresh; });

  if (store != group.end() && carried != group.end()) {
    refuse(carried->origin,
           "a loop-carried dependence cannot be ruled out: this may read what another iteration "
           "writes to `{}` at line "
           "{}, and that is no reduction by +, *, min, max or a bitwise operator",
           name, store->origin.line);
  }
  if (store != group.end() && update != group.end()) {
    refuse(store->origin, "mixed operators: `{}` is assigned here, and takes a {} at line {}", name,
           name_of(updates.at(update->place->site).combiner), update->origin.line);
  }
  if (store != group.end() && is_scalar) {
    refuse(store->origin,
           "loop-carried dependence: the value that the last iteration assigns to `{}` may be used "
           "after the loop; to find where a minimum is, take the least index that has it in a "
           "second loop",
           name);
  }
  if (store != group.end()) {
    refuse(store->origin,
           "a loop-carried dependence cannot be ruled out: several iterations may write the same "
           "element of `{}`; "
           "give each a row of its own, or if it is a temporary, make it local to the loop",
           name);
  }
  const Update& first = updates.at(update->place->site);
  if (reader != group.end()) {
    refuse(reader->origin,
           "the output `{}` is also read in the loop, where it would lack what other iterations "
           "add by the {} at line {}: a loop-carried dependence",
           name, name_of(first.combiner), update->origin.line);
  }
  const auto other = std::ranges::find_if(group, [&](const Access& access) {
    return !combine_alike(first, updates.at(access.place->site));
  });
  const Combiner second = updates.at(other->place->site).combiner;
  refuse(other->origin, "mixed operators: `{}` takes a {} here, and {} {} at line {}", name,
         name_of(second), second == first.combiner ? "another form of" : "a",
         name_of(first.combiner), update->origin.line);
}

}  // namespace scfree::translate
