#include "engine/loop.hpp"

#include <algorithm>

#include "data/array_state.hpp"

namespace scfree::detail {
namespace {

Change change_of(Role role) {
  if (role == Role::out || role == Role::own_out) return Change::whole;
  constexpr std::array updating{Role::in_out, Role::field, Role::own_in_out, Role::add, Role::into};
  return std::ranges::count(updating, role) > 0 ? Change::part : Change::none;
}

/// Data that ranks make together was compared when it was set, so its identity is enough.
Hash digest_of(const Argument& argument, const UserData* data, Context& context) {
  const bool is_read = change_of(argument.role) != Change::whole;
  if (ArrayState* array = argument.array) {
    if (array->is_spread()) return Hash(array->serial());
    Hash digest(array->rows() * array->columns(), array->columns());
    const bool is_usable = &array->context() == &context;
    return digest.add(is_read && is_usable ? array->digest(argument.type, context.cpu) : 0);
  }
  if (data != nullptr) return Hash(data->serial());
  const DeviceType type =
      argument.role == Role::reduction ? argument.operation->total : argument.type;
  const Index compared = is_read && argument.values != nullptr ? argument.value_count : 0;
  return Hash(argument.value_count, argument.columns,
              digest_of(argument.values, compared, type, context.cpu));
}

}  // namespace

Hash Loop::call_signature() const {
  Hash signature = hash_function(source, real);
  for (const Argument& argument : arguments)
    signature.add(argument.role, argument.type.name, argument.type.bytes);

  return signature;
}

std::vector<std::uint64_t> Loop::digests(Context& context) const {
  std::vector<std::uint64_t> all;
  all.reserve(arguments.size() + 1);
  Hash extent(steps);
  domain->describe(extent);
  all.push_back(extent.value());
  for (const Argument& argument : arguments) {
    const Index keys = argument.role == Role::reduction ? argument.value_count : 0;
    all.push_back(domain->compares_arguments()
                      ? digest_of(argument, domain->data_of(argument), context).value()
                      : keys);
  }
  return all;
}

/// Another runtime's data is left for `Domain::bind` to refuse.
std::vector<DataUse> Loop::uses(const Context& context) const {
  std::vector<DataUse> found;
  for (const Argument& argument : arguments) {
    UserData* data = domain->data_of(argument);
    if (data != nullptr && &data->context() == &context)
      found.push_back({data, change_of(argument.role)});
  }
  return found;
}

bool Loop::is_repeatable(int ranks) const {
  return source.kind != FunctionKind::block &&
         std::ranges::all_of(arguments, [&](const Argument& argument) {
           const ArrayState* array = argument.array;
           if (argument.role == Role::in) return array != nullptr && !array->is_unguarded();
           if (!is_output(argument.role)) return true;
           return array != nullptr && !array->borrows() && (array->is_spread() || ranks == 1);
         });
}

Loop Loop::snapshot() const {
  Loop copy = *this;
  copy.owned_bytes = static_cast<Index>(2 * sizeof copy + 2 * std::span(arguments).size_bytes());
  for (Argument& argument : copy.arguments) {
    if (UserData* data = domain->data_of(argument)) copy.owned.push_back(data->shared_from_this());
    if (argument.role == Role::reduction) argument.values = nullptr;
    if (argument.role != Role::value && argument.role != Role::table) continue;
    std::shared_ptr<const std::vector<std::byte>> values;
    if (ArrayState* array = std::exchange(argument.array, nullptr)) {
      copy.owned_bytes += array->has_copy() ? 0 : array->bytes();
      values = array->copy();
      argument.value_count = array->rows() * array->columns();
      argument.columns = array->columns();
    } else {
      const std::span bytes(static_cast<const std::byte*>(argument.values),
                            argument.value_count * argument.type.bytes);
      copy.owned_bytes += std::ssize(bytes);
      values = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
    }
    argument.values = values->data();
    copy.owned.push_back(std::move(values));
  }
  return copy;
}

}  // namespace scfree::detail
