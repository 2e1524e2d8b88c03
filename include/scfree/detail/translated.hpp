// What the output of scfree-translate calls: it binds C's pointers to the parameters of a loop.
#pragma once

#include <scfree/translated.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include <scfree/array.hpp>
#include <scfree/detail/export.hpp>
#include <scfree/reduce.hpp>
#include <scfree/runtime.hpp>

namespace scfree::translated {

/// The runtime of every translated function in the process, made at first use with the options in
/// the environment.
SCFREE_API Runtime& runtime();

/// An array or a variable of the original program.
struct Memory {
  template <class T, std::integral Count>
  Memory(const char* its_name, const T* first, Count count)
      : name(its_name),
        begin(static_cast<std::byte*>(const_cast<void*>(static_cast<const void*>(first)))),
        bytes(first == nullptr ? 0 : static_cast<Index>(count) * Index{sizeof(T)}) {}
  /// One that devices keep between loops. It has the shape that its parameter needs.
  template <class T>
  Memory(const char* its_name, Array<T>& kept)
      : name(its_name), begin(nullptr), bytes(0), array(&kept) {}

  const char* name;
  std::byte* begin;
  Index bytes;
  void* array = nullptr;
  Index start = 0;  ///< See `around`, which makes it -1 if it finds nothing.
};

/// The one of `arrays` that `pointer` points into, at the element `start`.
template <class T>
Memory around(const char* name, const T* pointer, std::initializer_list<Memory> arrays) {
  const auto place = reinterpret_cast<Index>(pointer);
  constexpr Index size = sizeof(T);
  Memory found(name, pointer, 0);
  found.start = pointer == nullptr ? 0 : -1;
  for (const Memory& array : arrays) {
    const Index before = place - reinterpret_cast<Index>(array.begin);
    const Index ahead = found.bytes - std::max<Index>(found.start, 0) * size;
    if (pointer == nullptr || before < 0 || array.bytes - before < ahead) continue;
    found = Memory(name, pointer - before / size, before / size + (array.bytes - before) / size);
    found.start = before / size;
  }
  return found;
}

/// One run of a loop. Its functions throw `InputError`, and what they return lasts as long as it.
class SCFREE_API Loop {
 public:
  /// Does nothing with a `count` below 1, but still meets the other ranks.
  explicit Loop(Index count) : count_(std::max<Index>(count, 0)) {}

  /// Throws `problem` if there are elements and `holds` is false.
  void require(bool holds, const char* problem) const;
  /// Likewise unless `memory` has the values from `first` to `last`.
  template <class T>
  void require_values(const Memory& memory, Index first, Index last) const {
    require_bytes(memory, first, last, sizeof(T));
  }
  /// Likewise if one of `written` shares a byte with any other.
  void require_apart(std::initializer_list<Memory> written,
                     std::initializer_list<Memory> read) const;

  /// For an `In`, or an `Out` that is written whole: a row for each element, from the value `first`
  /// on.
  template <class T>
  Array<T>& rows(const Memory& memory, Index columns, Index first = 0) {
    if (memory.array != nullptr) return *static_cast<Array<T>*>(memory.array);
    if (memory.begin != nullptr && columns > 0)
      require_values<T>(memory, first, first + (count_ - 1) * columns);
    return rows_before<T>(memory, columns, first);
  }

  /// The same for rows that the loop changes in part, and need not all have. With a `pitch`, each
  /// is a column of a matrix, whose values lie that far apart.
  template <class T>
  Array<T>& rows_before(const Memory& memory, Index columns, Index first = 0, Index pitch = 0) {
    const Rows place = rows_in(memory, columns, first, pitch, sizeof(T));
    if (place.is_whole) return keep(Array<T>::view(runtime(), as_values<T>(place.bytes), columns));
    Array<T>& copy = blank_rows<T>(columns);
    place.copy_to(std::as_writable_bytes(copy.write()));
    return copy;
  }

  /// For an `Out` that starts as a copy of those. What changes in it reaches `memory` after the
  /// loop.
  template <class T>
  Array<T>& rows_after(const Memory& memory, Index columns, Index first = 0, Index pitch = 0) {
    Array<T>& after = blank_rows<T>(columns);
    changes_.push_back({memory.name, rows_in(memory, columns, first, pitch, sizeof(T)),
                        [&after] { return std::as_writable_bytes(after.write()); }});
    return after;
  }

  /// For a `Table` of one column, which an element reads about `accesses` times.
  template <class T>
  Array<T>& table(const Memory& memory, double accesses) {
    if (memory.array != nullptr) return weigh(*static_cast<Array<T>*>(memory.array), accesses);
    const std::span<T> values = as_values<T>(all_bytes(memory));
    return weigh(keep(values.empty() ? Array<T>(runtime(), 1) : Array<T>::view(runtime(), values)),
                 accesses);
  }

  /// For a reduction into the `T` values of `memory`. After the loop, each value whose total is not
  /// `identity` becomes `merge(value, total)`.
  template <class T, class Total, class Merge>
  std::vector<Total>& totals(const Memory& memory, Total identity, Merge merge, double accesses) {
    const std::size_t keys = all_bytes(memory).size() / sizeof(T);
    auto& totals = keep(std::vector<Total>(std::max<std::size_t>(keys, 1), identity));
    merges_.emplace_back([&totals, keys, first = memory.begin, identity, merge] {
      for (std::size_t key = 0; key < keys; ++key) {
        if (totals[key] == identity) continue;
        T value;  // Copied as bytes, since `T` may be another name for the program's type.
        std::memcpy(&value, first + key * sizeof(T), sizeof(T));
        value = static_cast<T>(merge(value, totals[key]));
        std::memcpy(first + key * sizeof(T), &value, sizeof(T));
      }
    });
    return weigh(totals, accesses);
  }

  /// For a `Max<int>` to which an element emits 1 to make the loop throw `problem`.
  int& alarm(const char* problem) { return alarms_.try_emplace(problem, 0).first->second; }

  /// Runs `function` on this rank's rows, and delivers the results.
  template <class Function, class... Arguments>
  void reduce(const Function& function, Arguments&&... arguments) {
    const ReduceOptions options{count_, true, {accesses_of(&arguments)...}};
    scfree::reduce(runtime(), function, options, arguments...);
    deliver();
  }

 private:
  /// Where the rows are in the program's memory, as far as it has them.
  struct Rows {
    std::span<std::byte> bytes;
    bool is_whole = false;  ///< Whether they are all there, one after the other.
    Index pitch = 0;
    Index size = 0;  ///< Of a value.

    void copy_to(std::span<std::byte> rows) const;
    void copy_from(std::span<const std::byte> rows) const;
  };
  struct Change {
    const char* name;
    Rows place;
    std::function<std::span<std::byte>()> after;
  };

  template <class T>
  static std::span<T> as_values(std::span<std::byte> bytes) {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <class T>
  T& keep(T object) {
    return *static_cast<T*>(kept_.emplace_back(std::make_shared<T>(std::move(object))).get());
  }
  template <class T>
  T& weigh(T& argument, double accesses) {
    accesses_[&argument] = accesses;
    return argument;
  }
  template <class T>
  Array<T>& blank_rows(Index columns) {
    return keep(Array<T>(runtime(), count_, std::max<Index>(columns, 1)));
  }

  void require_bytes(const Memory& memory, Index first, Index last, Index size) const;
  static std::span<std::byte> all_bytes(const Memory& memory);
  Rows rows_in(const Memory& memory, Index columns, Index first, Index pitch, Index size) const;
  double accesses_of(const void* argument) const;
  void deliver();

  Index count_;
  std::vector<std::shared_ptr<void>> kept_;
  std::map<const void*, double> accesses_;
  std::map<const char*, int> alarms_;
  std::vector<Change> changes_;
  std::vector<std::function<void()>> merges_;
};

/// The cause of a failure, valid until the thread's next one, and the program's handler for it.
struct Failure {
  const char* message = nullptr;
  void (*handler)(const char* message) = nullptr;
};

/// Calls `body` with a loop of `count` elements; one thread at a time. `place` starts the message
/// if it throws. Collective.
SCFREE_API Failure attempt(const char* place, Index count, void (*body)(const void*, Loop&),
                           const void* context);

template <class Body>
Failure attempt(const char* place, Index count, const Body& body) {
  return attempt(
      place, count, [](const void* own, Loop& loop) { (*static_cast<const Body*>(own))(loop); },
      &body);
}

/// The same, but a failure goes to the error handler. Returns whether there was none.
template <class Body>
bool run(const char* place, Index count, const Body& body) {
  const Failure failure = attempt(place, count, body);
  if (failure.message == nullptr) return true;
  // Nothing here has a destructor, so the handler may leave by longjmp.
  if (failure.handler == nullptr) {
    static_cast<void>(std::fprintf(stderr, "scfree: %s\n", failure.message));
    std::exit(1);  // NOLINT(concurrency-mt-unsafe): C has no other way out.
  }
  failure.handler(failure.message);
  return false;
}

}  // namespace scfree::translated
