// What the output of scfree-translate calls: it binds C's pointers to the parameters of a loop.
#pragma once

#include <scfree/translated.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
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

/// A hash of something that all ranks must have alike.
struct Fingerprint {
  std::string name;  ///< For the message.
  std::uint64_t hash;
};

SCFREE_API std::uint64_t hash_of(std::span<const std::byte> bytes, std::uint64_t seed = 0);

/// Throws `InputError` on every rank unless all have the same `fingerprints`. The message names the
/// first that differs, and ends in `advice`. Collective.
SCFREE_API void require_same(const std::vector<Fingerprint>& fingerprints, std::string_view advice);

/// Notes that a function with the clause `own_rows` has been entered, so that a rank which leaves
/// it early cannot join the others' loop from its next call.
SCFREE_API void count_call();

/// Which rows of a loop a rank has.
enum class Distribution {
  replicated,  ///< All. It runs its part of them, and gets the other ranks' results.
  own_rows,
};

/// Where a loop's rows are in an array.
struct Layout {
  Index columns;
  Index first = 0;  ///< The value at which the first starts.
  Index pitch = 0;  ///< If a row is a column of a matrix, how far its values lie apart.
};

/// Values of a row or a table that a loop may read: runs of `width`, which start `step` apart from
/// `first` on, as far as `last`. With a `step` of 0 it is all of those.
struct Footprint {
  Index first = 0;
  Index last = std::numeric_limits<Index>::max();
  Index step = 0;
  Index width = 0;
};

using Footprints = std::initializer_list<Footprint>;

/// One run of a loop. Its functions throw `InputError`, and what they return lasts as long as it.
///
/// Ranks with replicated rows compare what the loop may read, and nothing else: padding, pointers
/// and uninitialized outputs differ between the processes of any program.
class SCFREE_API Loop {
 public:
  /// Does nothing with a `count` below 1, but still meets the other ranks.
  Loop(const char* place, Index count, Distribution distribution);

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

  /// For a parameter that is one number.
  template <class T>
  const T& value(const char* name, T number) {
    if (is_divided_) note(name, hash_of(std::as_bytes(std::span(&number, 1))));
    return keep(number);
  }

  /// For an `In`. Where `memory` is too short for the rows, see `accessed`.
  template <class T>
  Array<T>& rows_in(const Memory& memory, const Layout& layout, Footprints reads = {}) {
    if (memory.array != nullptr) return *static_cast<Array<T>*>(memory.array);
    const Rows place = rows_of(memory, layout, sizeof(T));
    Array<T>& rows = place.is_whole ? view_of<T>(place) : copy_of<T>(place);
    compare(memory.name, rows, rows.columns(), reads);
    return rows;
  }

  /// For an `Out` that every element writes whole.
  template <class T>
  Array<T>& rows_out(const Memory& memory, const Layout& layout) {
    require_values<T>(memory, layout.first, layout.first + count_ * layout.columns - 1);
    return rows_in<T>(memory, layout);
  }

  /// For an `InOut`. What changes in it reaches `memory` after the loop.
  template <class T>
  Array<T>& rows_changed(const Memory& memory, const Layout& layout, Footprints reads = {}) {
    const Rows place = rows_of(memory, layout, sizeof(T));
    Array<T>& rows = copy_of<T>(place);
    changes_.push_back({place, &rows, [&rows] { return std::as_writable_bytes(rows.write()); }});
    compare(memory.name, rows, rows.columns(), reads);
    return rows;
  }

  /// The same without a copy where that can be, if no other argument has any of `memory`.
  template <class T>
  Array<T>& rows_in_place(const Memory& memory, const Layout& layout, Footprints reads = {}) {
    const Rows place = rows_of(memory, layout, sizeof(T));
    return place.is_whole && !is_divided_ ? view_of<T>(place)
                                          : rows_changed<T>(memory, layout, reads);
  }

  /// For an `Out` in which an element marks the values of its row of `rows` that it reads or
  /// writes, or in column 0 that it reads such a table. It has no columns unless the marks are
  /// needed: to find an access beyond the declared length, or to take from other ranks only what
  /// they have written.
  template <class T>
  Array<unsigned char>& accessed(const Array<T>& rows) {
    return marks_for(&rows);
  }

  /// For a `Table` of one column, which an element reads about `accesses` times.
  template <class T>
  Array<T>& table(const Memory& memory, double accesses, Footprints reads = {}) {
    if (memory.array != nullptr) return weigh(*static_cast<Array<T>*>(memory.array), accesses);
    const std::span<T> values = as_values<T>(all_bytes(memory));
    Array<T>& all =
        keep(values.empty() ? Array<T>(runtime(), 1) : Array<T>::view(runtime(), values));
    // No table may be empty, so the one value stands for none.
    if (values.empty()) copies_.emplace(&all, rows_of(memory, {1}, sizeof(T)));
    compare(memory.name, all, all.rows(), reads);
    return weigh(all, accesses);
  }

  /// For a reduction into the `T` values of `memory`. After the loop, each value whose total is not
  /// `identity` becomes `merge(value, total)`.
  template <class T, class Total, class Merge>
  std::vector<Total>& totals(const Memory& memory, Total identity, Merge merge, double accesses) {
    const std::size_t keys = all_bytes(memory).size() / sizeof(T);
    auto& totals = keep(std::vector<Total>(std::max<std::size_t>(keys, 1), identity));
    if (keys == 0) {
      merges_.emplace(merges_.begin(), [this, &totals, memory, identity] {
        if (totals[0] != identity) require_values<T>(memory, 0, 0);
      });
    }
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

  /// Throws unless all ranks have come here with what they must have alike. It follows the
  /// arguments, and comes before the next two. Collective.
  void agree();
  /// Whether any rank's marks have columns. If not, a function without them will do. Collective.
  bool needs_marks() const;

  /// Runs `function`, and delivers the results.
  template <class Function, class... Arguments>
  void reduce(const Function& function, Arguments&&... arguments) {
    const ReduceOptions options{
        count_, distribution_ == Distribution::own_rows, {accesses_of(&arguments)...}};
    // `agree` has compared what the loop reads, and the rest may differ.
    detail::reduce_elements(runtime(), function, options, false, arguments...);
    deliver();
  }

 private:
  /// Where the rows are in the program's memory, as far as it has them.
  struct Rows {
    Memory memory;
    Layout layout;
    Index size;  ///< Of a value.
    std::span<std::byte> bytes{};
    bool is_short = false;  ///< Whether some are missing.
    bool is_whole = false;  ///< Whether they are all there, one after the other.

    void copy_to(std::span<std::byte> rows) const;
    void copy_from(std::span<const std::byte> rows) const;
  };
  struct Change {
    Rows place;
    const void* array;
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
  Array<T>& view_of(const Rows& place) {
    return keep(Array<T>::view(runtime(), as_values<T>(place.bytes), place.layout.columns));
  }
  template <class T>
  Array<T>& copy_of(const Rows& place) {
    Array<T>& copy = keep(Array<T>(runtime(), count_, std::max<Index>(place.layout.columns, 1)));
    place.copy_to(std::as_writable_bytes(copy.write()));
    copies_.emplace(&copy, place);
    return copy;
  }
  template <class T>
  void compare(const char* name, const Array<T>& array, Index row_length, Footprints reads) {
    if (is_divided_ && reads.size() > 0)
      note(name, hash_of_rows(std::as_bytes(array.read()), row_length, sizeof(T), reads));
  }

  static std::uint64_t hash_of_rows(std::span<const std::byte> rows, Index row_length, Index size,
                                    Footprints reads);
  void note(const char* name, std::uint64_t hash);
  void require_bytes(const Memory& memory, Index first, Index last, Index size) const;
  static std::span<std::byte> all_bytes(const Memory& memory);
  Rows rows_of(const Memory& memory, const Layout& layout, Index size) const;
  Array<unsigned char>& marks_for(const void* rows);
  void require_marks_inside() const;
  void restore_unmarked(const Change& change) const;
  double accesses_of(const void* argument) const;
  void deliver();

  std::string_view place_;
  Index count_;
  Distribution distribution_;
  bool is_divided_;  // Whether other ranks run some of these rows.
  std::vector<Fingerprint> fingerprints_;
  std::map<const void*, Rows> copies_;                        // By their arrays,
  std::map<const void*, const Array<unsigned char>*> marks_;  // and likewise.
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

/// Calls `body` with a loop of `count` elements, which stands at `place` in the source; one thread
/// at a time. Collective.
SCFREE_API void execute(const char* place, Index count, Distribution distribution,
                        const std::function<void(Loop&)>& body);

/// The same, but returns what is thrown.
SCFREE_API Failure attempt(const char* place, Index count, Distribution distribution,
                           const std::function<void(Loop&)>& body);

/// The same, but a failure goes to the error handler. Returns whether there was none.
template <class Body>
bool run(const char* place, Index count, Distribution distribution, const Body& body) {
  const Failure failure = attempt(place, count, distribution, std::cref(body));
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
