#include "engine/loop.hpp"

#include <algorithm>

#include "data/array_state.hpp"

namespace scfree::detail {

LoggedArguments::LoggedArguments(const Source& source, std::span<const Argument> arguments)
    : source_(source),
      arguments_(arguments.begin(), arguments.end()),
      bytes_(static_cast<Index>(2 * sizeof *this + 2 * arguments.size_bytes())) {
  for (Argument& argument : arguments_) {
    if (argument.role == Role::reduction) argument.values = nullptr;
    if (argument.role != Role::value && argument.role != Role::table) continue;
    if (ArrayState* array = std::exchange(argument.array, nullptr)) {
      bytes_ += array->has_copy() ? 0 : array->kept_bytes();
      copies_.push_back(array->copy());
      argument.value_count = array->rows() * array->columns();
      argument.columns = array->columns();
    } else {
      const std::span bytes(static_cast<const std::byte*>(argument.values),
                            argument.value_count * argument.type.bytes);
      bytes_ += std::ssize(bytes);
      copies_.push_back(std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end()));
    }
    argument.values = copies_.back()->data();
  }
}

void fetch_tables(Machine& machine, std::span<const Argument> arguments) {
  if (std::ranges::none_of(arguments, &Argument::array)) return;
  machine.ranks().together([&] {
    machine.array_history().run([&] {
      for (const Argument& argument : arguments) {
        if (argument.array != nullptr && &argument.array->machine() == &machine)
          argument.array->fetch_all();
      }
    });
  });
}

}  // namespace scfree::detail
